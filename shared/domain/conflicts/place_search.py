"""Finds the papers' places that a place may be: by its spelling, by pairings and by answers."""

from peerage.shared.domain.conflicts import pairings, place_answers
from peerage.shared.domain.conflicts.facts import Facts
from peerage.shared.domain.conflicts.place_cells import read_answer
from peerage.shared.domain.index import Posting, Postings, grouped
from peerage.shared.domain.institutions import places
from peerage.shared.domain.institutions.places import NAME, Place, Reading
from peerage.shared.domain.institutions.words import key_of

VAGUE_NAMES = "short names that fit too many institutions"
_LONGEST_BARE = 4  # letters; a word this short may be an acronym, even in small letters


def matches(facts: Facts, own: Reading) -> dict[Place, bool]:
    """Returns the papers' places that may be this one, each with whether it certainly is."""
    equals, same, different = place_answers.followed_from(facts, own)
    found: dict[Place, bool] = {}
    for reading in _paired_with(facts, own):
        alike = facts.shared(_search, reading)
        found |= {place: False for place, is_same in alike.items() if is_same}
    is_resolved = any(reading.place.employer for reading in equals)
    for reading in equals:
        for place, is_same in facts.shared(_search, reading).items():
            # Once an acronym is said to be one institution, it is no guess at another.
            if is_same or reading.place.employer or not (is_resolved and place.employer):
                found[place] = is_same or found.get(place, False)
    for handle in same:
        found |= dict.fromkeys(map(Place._make, facts.find(f"place is {handle}")), True)
    # An answer that tells "Maple College, Teasel" from "Maple College" leaves each equal to itself.
    if different := different - own.place.handles:
        return {place: is_same for place, is_same in found.items() if not different & place.handles}
    return found


def _search(facts: Facts, own: Reading) -> dict[Place, bool]:
    """Returns the papers' places that match one, after any answer about its name's meaning."""
    place = own.place
    found = places.matches(
        own, lambda key: facts.find(f"place {key}"), lambda name: facts.set_aside(VAGUE_NAMES, name)
    )
    if not (namesakes := [other for other in found if place_answers.is_one_name(place, other)]):
        return found
    answers = facts.find(f"name answer {place.exact}")
    is_ambiguous = own.is_ambiguous or _is_shared_acronym(facts, place)
    for other in namesakes:
        if is_ambiguous and not (place.town and place.town == other.town):
            found[other] = False
        if answers and not found[other]:
            if ("same",) in answers:
                found[other] = True
            else:
                del found[other]
    return found


def _is_shared_acronym(facts: Facts, place: Place) -> bool:
    """Returns whether a name is an acronym that fits two of the conference's institutions."""
    if " " in place.exact or not (place.label.isupper() or len(place.exact) <= _LONGEST_BARE):
        return False
    key = key_of((place.exact,))
    meanings = {meaning for [meaning] in facts.find(f"stands for {key}")}
    longer = map(Place._make, facts.find(f"place short {key}"))
    meanings.update(_meaning(each) for each in longer if " " in each.wordings)
    return len(meanings) > 1


def _meaning(place: Place) -> str:
    return place.employer or key_of(tuple(place.wordings.partition("|")[0].split()))


def _paired_with(facts: Facts, own: Reading) -> list[Reading]:
    texts = pairings.partners(facts, own.place)
    if texts and any(facts.find(f"committee host {each}") for each in (own.place.label, *texts)):
        return []
    return [reading for text in texts for reading in read_answer(facts, text)]


def postings_of_paper(_: Facts, reading: Reading) -> Postings:
    return grouped((f"place {key}", value) for key, value in reading.postings())


def postings_of_member(_: Facts, reading: Reading) -> Postings:
    """Returns how a member spells an institution, and what its initials then stand for."""
    own = reading.place
    posted: set[Posting] = set()
    if own.exact and not own.employer:
        posted.add((f"spelled {own.exact}", (own.label,)))
    for place in [keys.place for keys in reading.keys[:1] if own.kind == NAME]:
        if " " in (words := place.wordings.partition("|")[0]):
            initials = key_of(("".join(word[0] for word in words.split()),))
            posted.add((f"stands for {initials}", (_meaning(place),)))
    return grouped(posted)
