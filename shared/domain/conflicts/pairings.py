"""Links names to domains through the people who give both, for those who give only one.

Somebody's address may be from an earlier job. So a link needs more witnesses, the better the name
or the domain is accounted for otherwise.
"""

from collections import defaultdict
from collections.abc import Sequence

from peerage.shared.domain.conflicts.facts import Facts
from peerage.shared.domain.index import hash_of
from peerage.shared.domain.institutions import places
from peerage.shared.domain.institutions.places import NAME, Place, Reading

# Witnesses are hashed into this many classes. Once a link has them all, a further paper changes
# no posting, and so makes no work for the members at that place.
_WITNESS_CLASSES = 8
_MOST_SINGLE_LINKS = 5  # A domain with more names, each from one witness, is a shared mail host.
_WEIGHT_OF_A_FIT = 2  # witnesses; for a domain whose letters fit the name
_WEIGHT_OF_THE_DIRECTORY = 3  # witnesses; for what a name or a domain is resolved to


def post(facts: Facts, names: Sequence[Reading], domains: Sequence[Reading], witness: str) -> None:
    """Posts the one institution and the one domain that somebody gave."""
    named = {_key(place): place for place, *_ in names if place.kind == NAME and place.exact}
    at = {_key(place): place for place, *_ in domains}
    if len(named) == len(at) == 1:
        [name], [domain] = named.values(), at.values()
        if not (name.employer and domain.employer):
            fits = ["fit"] if name.wordings and places.fit(name, domain) else []
            for sign in (str(hash_of(witness) % _WITNESS_CLASSES), *fits):
                facts.post(f"paired {_key(name)}", (_key(domain), domain.label, sign))
                facts.post(f"paired {_key(domain)}", (_key(name), name.label, sign))


def partners(facts: Facts, own: Place) -> list[str]:
    """Returns the domains that go with a name, or the names that go with a domain."""
    weights, best = facts.shared(_links, _key(own))
    trusted = set()
    for key, weight in weights.items():
        their_weights, their_best = facts.shared(_links, key)
        is_among_best = 2 * weight > best, 2 * weight > their_best
        is_one_of_few = max(len(weights), len(their_weights)) <= _MOST_SINGLE_LINKS
        if any(is_among_best) if weight > 1 else all(is_among_best) and is_one_of_few:
            trusted.add(key)
    return sorted({text for key, text, _ in facts.find(f"paired {_key(own)}") if key in trusted})


def _links(facts: Facts, key: str) -> tuple[dict[str, int], int]:
    """Returns the weight of each of a place's links, and that of its best account."""
    signs = defaultdict(set)
    for other, _, sign in facts.find(f"paired {key}"):
        signs[other].add(sign)
    weights = {k: len(own) + (_WEIGHT_OF_A_FIT - 1) * ("fit" in own) for k, own in signs.items()}
    resolved = _WEIGHT_OF_THE_DIRECTORY if key.startswith("employer ") else 0
    return weights, max([resolved, *weights.values()])


def _key(place: Place) -> str:
    return place.employer_key or place.exact
