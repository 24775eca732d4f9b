"""A place is an institution's name or domain as somebody gave it. This finds places that match.

A place is posted in an index under some keys, and looks for others under related keys.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import OSA

from peerage.shared.domain.index import Value
from peerage.shared.domain.institutions.affiliations import Institution
from peerage.shared.domain.institutions.directory import Directory
from peerage.shared.domain.institutions.words import GENERIC
from peerage.shared.domain.names import fold

DOMAIN, NAME, UNIT = "domain", "name", "unit"

_SHORTEST_MISTYPED = 5  # letters; in a shorter word, one wrong letter makes a different word
# A short name that fits this many different institutions identifies none.
_TOO_MANY_MEANINGS = 30

Find = Callable[[str], Collection[Value]]


class Place(NamedTuple):
    kind: str  # DOMAIN, NAME, or UNIT for a name that may be a part of another institution
    label: str  # what a chair is shown
    exact: str  # equal for certainly equal names or domains; empty for a vague name
    employer: str = ""  # the id of the institution that the directory resolves it to
    part_of: str = ""
    town: str = ""
    country: str = ""
    wordings: str = ""  # the readings of its name that are searched for typos, joined by "|"

    @property
    def full_name(self) -> str:
        return self.exact if self.exact.endswith(self.town) else f"{self.exact} {self.town}"

    @property
    def in_full(self) -> str:
        """The label with the town and the country, to tell two places of one name apart."""
        town = "" if self.town in fold(self.label) else self.town.title()
        return ", ".join(filter(None, (self.label, town, self.country)))

    @property
    def name_key(self) -> str:
        return self.exact and f"{self.full_name} {self.country}".strip()

    @property
    def employer_key(self) -> str:
        return self.employer and f"employer {self.employer}"

    @property
    def handles(self) -> set[str]:
        """All that a chair's answer may call the place, or the whole that it is one name of."""
        names = (self.name_key, self.full_name, self.exact) if self.exact else ()
        return {fold(self.label), fold(self.in_full), *names, self.employer_key} - {""}


@dataclass(frozen=True, slots=True)
class Reading:
    """A place with its keys."""

    place: Place
    forms: tuple[str, ...] = ()
    shortenings: tuple[str, ...] = ()

    def posted_keys(self) -> Iterator[str]:
        place = self.place
        yield from (f"is {handle}" for handle in place.handles)
        yield from (f"in {whole}" for whole in [place.part_of] if whole)
        yield from (f"form {form}" for form in self.forms)
        yield from (f"short {shortening}" for shortening in self.shortenings)
        yield from _typo_keys(place)


def read_domain(domain: str, directory: Directory) -> Reading:
    employer = directory.at(domain)
    resolved = (employer.id, employer.part_of) if employer else ()
    return Reading(Place(DOMAIN, domain, domain, *resolved))


def read_name(institution: Institution, directory: Directory) -> Reading:
    spelling, employer = institution.spelling, directory.named(institution)
    place = Place(
        UNIT if institution.is_unit else NAME,
        institution.text,
        spelling.exact,
        employer.id if employer else "",
        employer.part_of if employer else "",
        institution.town,
        institution.country,
        "|".join(institution.wordings),
    )
    return Reading(place, spelling.forms, spelling.shortenings)


def matches(own: Reading, find: Find, too_vague: Callable[[str], None]) -> dict[Place, bool]:
    """Returns the indexed places that may be this one, each with whether it certainly is.

    `too_vague` is told each short name that fits too many institutions to count.
    """
    place = own.place
    whole = place.part_of and f"employer {place.part_of}"
    keys = [f"is {each}" for each in (place.exact, place.employer_key, whole) if each]
    keys += [f"in {each}" for each in (place.employer, place.part_of) if each]
    keys += [f"form {each}" for each in (*own.forms, *own.shortenings)]
    candidates = {Place._make(value) for key in keys for value in find(key)}
    for form in own.forms:
        longer = [Place._make(value) for value in find(f"short {form}")]
        if len({each.exact for each in longer}) < _TOO_MANY_MEANINGS:
            candidates.update(longer)
        else:
            too_vague(place.label)
    for key in _typo_keys(place):
        candidates.update(o for o in map(Place._make, find(key)) if _is_typo_apart(place, o))
    return {other: _is_same(place, other) for other in candidates if _may_be_same(place, other)}


def _may_be_same(one: Place, other: Place) -> bool:
    if one.employer and other.employer:
        return (one.part_of or one.employer) == (other.part_of or other.employer)
    return not (one.kind == other.kind == UNIT)  # Many universities have a Vision Lab.


def _is_same(one: Place, other: Place) -> bool:
    if one.employer and other.employer:
        return one.employer == other.employer
    is_equal = one.exact == other.exact or one.full_name == other.full_name
    where = (one.town, other.town), (one.country, other.country)
    return bool(one.exact) and is_equal and not any(a and b and a != b for a, b in where)


def _typo_keys(place: Place) -> list[str]:
    """Returns both ends of a name's distinctive words. One typo leaves one end as it is."""
    keys = []
    for wording in filter(None, place.wordings.split("|")):
        words = wording.split()
        core = "".join(word for word in words if word not in GENERIC and word != "universiti")
        keys += [f"starts {len(words)} {core[:3]}", f"ends {len(words)} {core[-3:]}"]
    return keys


def _is_typo_apart(one: Place, other: Place) -> bool:
    for own in one.wordings.split("|"):
        for theirs in other.wordings.split("|"):
            if OSA.distance(own, theirs, score_cutoff=1) == 1:
                differing = set(own.split()) ^ set(theirs.split())
                if any(len(word) >= _SHORTEST_MISTYPED and word.isalpha() for word in differing):
                    return True
    return False
