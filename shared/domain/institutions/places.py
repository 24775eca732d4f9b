"""A place is an institution's name or domain as somebody gave it. This finds places that match.

A place is posted in an index under some keys, and looks for others under related keys. Two places
that are both resolved to an employer are compared by that alone.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA

from peerage.shared.domain.index import Posting, Value
from peerage.shared.domain.institutions import known, shapes
from peerage.shared.domain.institutions.shapes import Fit
from peerage.shared.domain.institutions.words import WHOLE, loose_generic_words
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
        if self.kind == DOMAIN:
            return self.label
        town = "" if self.town in fold(self.label) else self.town.title()
        return ", ".join(filter(None, (self.label, town, self.country)))

    @property
    def name_key(self) -> str:
        if self.kind == DOMAIN:
            return self.label
        return self.exact and f"{self.full_name} {self.country}".strip()

    @property
    def employer_key(self) -> str:
        return self.employer and f"employer {self.employer}"

    @property
    def handles(self) -> set[str]:
        """All that a chair's answer may call the place, or the whole that it is one name of."""
        if not self.exact:
            names = {fold(self.label)}
        elif self.kind == DOMAIN:
            names = {self.label, self.exact}
        else:
            names = {self.name_key, self.full_name, self.exact}
        return names | {self.employer_key} if self.employer else names


class Keys(NamedTuple):
    """One way to write a place, as the keys under which similar ones find it.

    For a resolved place, `place` only stands for the employer, and so for all of its places.
    """

    place: Place
    forms: tuple[str, ...] = ()
    shortenings: tuple[str, ...] = ()
    typos: tuple[str, ...] = ()
    stems: tuple[str, ...] = ()


class Reading(NamedTuple):
    """A place with its keys."""

    place: Place
    keys: tuple[Keys, ...] = ()
    guesses: tuple[str, ...] = ()  # the employers that an unresolved place may be
    is_ambiguous: bool = False  # whether several institutions are known to have this very name

    def postings(self) -> Iterator[Posting]:
        place = self.place
        yield from ((f"is {handle}", place) for handle in place.handles)
        yield from ((f"in {whole}", place) for whole in [place.part_of] if whole)
        yield from ((f"maybe {employer}", place) for employer in self.guesses)
        for value, forms, shortenings, typos, stems in self.keys:
            stem = "host" if value.kind == DOMAIN else "stem"
            yield from ((f"form {form}", value) for form in forms)
            yield from ((f"short {shortening}", value) for shortening in shortenings)
            yield from ((key, value) for key in typos)
            yield from ((f"{stem} {each}", value) for each in stems)


def matches(own: Reading, find: Find, too_vague: Callable[[str], None]) -> dict[Place, bool]:
    """Returns the indexed places that may be this one, each with whether it certainly is.

    `too_vague` is told each short name that fits too many institutions to count.
    """
    place = own.place
    employers = {*own.guesses, place.employer} - {""}
    keys = [f"maybe {each}" for each in employers]
    keys += [f"is {place.exact}"] if place.exact else []
    keys += [f"in {place.employer}"] if place.employer else []
    found = _places(find, keys)
    for each in own.keys:
        for other in _similar(each, find, lambda: too_vague(place.label)):
            if not other.employer:
                found.add(other)
            elif not place.employer:
                employers.add(other.employer)
    employers.update(filter(None, [place.part_of]))
    found.update(_places(find, (f"is employer {each}" for each in employers)))
    return {other: _is_same(place, other) for other in found if _may_be_same(place, other)}


def _places(find: Find, keys: Iterable[str]) -> set[Place]:
    return set(map(Place._make, {value for key in keys for value in find(key)}))


def _similar(own: Keys, find: Find, too_vague: Callable[[], None]) -> Iterator[Place]:
    """Yields the places with a name's other form, an abbreviation, a typo or a fitting domain."""
    place = own.place
    alike = _places(find, {f"form {each}" for each in (*own.forms, *own.shortenings)})
    for form in own.forms:
        longer = _places(find, [f"short {form}"])
        if len({each.employer or each.exact for each in longer}) < _TOO_MANY_MEANINGS:
            alike.update(longer)
        elif place.kind != DOMAIN:
            too_vague()
    for other in alike:
        is_shape = DOMAIN in (place.kind, other.kind)
        if _may_be_alike(place, other) and (not is_shape or fit(place, other, at_least=Fit.WEAK)):
            yield other
    for other in _places(find, own.typos) - alike:
        if _may_be_alike(place, other) and _is_typo_apart(place, other):
            yield other
    stem = "stem" if place.kind == DOMAIN else "host"
    for other in _places(find, (f"{stem} {each}" for each in own.stems)) - alike:
        if _may_be_alike(place, other) and fit(place, other):
            yield other


def _may_be_alike(one: Place, other: Place) -> bool:
    if one.employer and other.employer:
        return False
    if one.employer or other.employer or DOMAIN in (one.kind, other.kind):
        return known.are_in_one_country(one.country, other.country)
    return True


def fit(one: Place, other: Place, at_least: Fit = Fit.NONE) -> Fit:
    """Returns how well a domain's letters fit a name, or another domain with the same label."""
    domain, name = (one, other) if one.kind == DOMAIN else (other, one)
    label, is_academic = shapes.label_of(domain.label), shapes.is_academic(domain.label)
    if name.kind == DOMAIN:
        is_alike = domain.label.partition(".")[0] == name.label.partition(".")[0]
        is_alike = is_alike and is_academic == shapes.is_academic(name.label)
        return Fit.WEAK if is_alike and len(label) > (2 if is_academic else 4) else Fit.NONE
    if not domain.exact:  # It stands for an employer, whose names have keys of their own.
        return Fit.NONE
    is_university = not WHOLE.isdisjoint(name.exact.split() or name.label.lower().split())
    if name.kind == UNIT or (is_university and shapes.is_commercial(domain.label)):
        return Fit.NONE
    found = max(at_least, shapes.fit(label, name.wordings.partition("|")[0]))
    if found != Fit.WEAK or not (domain.employer or name.employer):
        return found
    # Of a resolved name, mere initials are more likely another institution's domain.
    if len(label) < 3:
        return Fit.NONE
    country = domain.country or ("US" if is_academic else "")
    return found if domain.employer or country == name.country else Fit.NONE


def _may_be_same(one: Place, other: Place) -> bool:
    if one.employer and other.employer:
        wholes = one.part_of, other.part_of
        is_one_domain = one.kind == other.kind == DOMAIN and one.exact == other.exact
        return (
            is_one_domain or one.employer in (other.employer, *wholes) or other.employer in wholes
        )
    return not (one.kind == other.kind == UNIT)  # Many universities have a Vision Lab.


def _is_same(one: Place, other: Place) -> bool:
    if one.kind == other.kind == DOMAIN and one.exact == other.exact:
        return True
    if DOMAIN in (one.kind, other.kind) and fold(one.label) == fold(other.label):
        return True  # A company may be called "Vetch.AI".
    if one.employer or other.employer:
        return one.employer == other.employer
    is_equal = one.exact == other.exact or one.full_name == other.full_name
    where = (one.town, other.town), (one.country, other.country)
    return bool(one.exact) and is_equal and not any(a and b and a != b for a, b in where)


def typo_keys(wordings: Iterable[str]) -> tuple[str, ...]:
    """Returns both halves of a name's distinctive words. One typo leaves one half as it is."""
    keys = []
    generic = loose_generic_words()
    for wording in wordings:
        words = wording.split()
        core = "".join([word for word in words if word not in generic])
        # A number is never taken for mistyped, so names with other numbers need no comparing.
        shape = " ".join([str(len(words)), *filter(str.isdigit, words)])
        for length in (len(core), len(core) + 1):  # A typo may add a letter.
            half = max(3, (length - 1) // 2)
            keys += [f"starts {shape} {core[:half]}", f"ends {shape} {core[-half:]}"]
    return tuple(dict.fromkeys(keys))


def _is_typo_apart(one: Place, other: Place) -> bool:
    for own in one.wordings.split("|"):
        for theirs in other.wordings.split("|"):
            if OSA.distance(own, theirs, score_cutoff=1) == 1:
                differing = set(own.split()) ^ set(theirs.split())
                if any(len(word) >= _SHORTEST_MISTYPED and word.isalpha() for word in differing):
                    return True
    return False
