"""Telling whom a name or an address stands for, and how surely."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from peerage.shared.domain.conflicts.authors import (
    Author,
    identifier_key,
    identifiers_of,
    is_identifier,
)
from peerage.shared.domain.names import spelling_of
from peerage.shared.domain.people import Member
from peerage.shared.domain.spellings import Spelling, SpellingIndex

# So many members with one name make it tell nobody apart.
_TOO_MANY_NAMESAKES = 4
# Among so many different names, some belong to several people by chance.
_FEWEST_NAMES_FOR_CHANCE = 200
# There a full name is no proof if chance alone would give it to so many others. The estimate takes
# given and family names as independent, and is about a tenth of the truth, as they go by country.
_NAMESAKES_BY_CHANCE = 0.005
_FEWEST_FOR_A_COMMON_WORD = 2  # other names that have it
_NO_SPELLING = Spelling("", ())


@dataclass(eq=False, slots=True)
class Listing:
    """The papers and the members that have one identifier, or one name typed in one way."""

    name: str
    spelling: Spelling
    papers: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)


Matches = Sequence[tuple[Listing, bool]]  # each with whether it is surely the same person


class Rarity:
    """How well a name tells a person apart, going by the names that the conference has."""

    def __init__(self, members: Collection[Spelling], everyone: Iterable[Spelling]) -> None:
        """`members` has a name once for each different person on the committee."""
        keys = Counter(key for name in members for key in {*name.forms, *name.shortenings})
        self.too_common = {key for key, count in keys.items() if count >= _TOO_MANY_NAMESAKES}
        bearers = Counter(name.exact for name in members if name.exact)
        self._shared = {name for name, count in bearers.items() if count > 1}
        names = {name.exact for name in everyone}
        self._name_count = len(names)
        self._proofs: dict[str, bool] = {}
        self._word_counts = Counter(word for name in names for word in name.split())

    def is_proof(self, exact: str) -> bool:
        """Returns whether two people with exactly this full name are all but surely one."""
        if exact not in self._proofs:
            self._proofs[exact] = self._is_rare(exact)
        return self._proofs[exact]

    def _is_rare(self, exact: str) -> bool:
        if not exact or exact in self._shared:
            return False
        if self._name_count < _FEWEST_NAMES_FOR_CHANCE or " " not in exact:
            return True
        rarest, second = sorted([self._word_counts[word] - 1 for word in exact.split()])[:2]
        by_chance = rarest * second / self._name_count
        return rarest < _FEWEST_FOR_A_COMMON_WORD or by_chance < _NAMESAKES_BY_CHANCE


class Directory:
    """The papers and the members, by the addresses, profile ids and names of their people."""

    def __init__(
        self,
        authors: Mapping[str, Sequence[Author]],
        committee: Collection[Member],
        persons: Mapping[str, str],
        common_names: set[str],
    ) -> None:
        """Lists each paper's authors and the committee.

        `persons` has a label for each member, equal for those who are likely to be one person.
        A name that finds people, but is too common to count, is added to `common_names`.
        """
        self._common_names = common_names
        self._identified: dict[str, Listing] = {}
        self._named: dict[str, Listing] = {}
        self._spellings = SpellingIndex[Listing]()
        self._answers: dict[str, Matches] = {}  # A name stands on many publications.
        for paper, own in authors.items():
            for identifiers, name in own:
                for listing in self._listings(identifiers, name):
                    listing.papers.append(paper)
        for member in committee:
            for listing in self._listings(identifiers_of(member), member.name):
                listing.members.append(member.id)
        names = {persons[m.id]: self._named[m.name].spelling for m in committee if m.name}
        self._rarity = Rarity(names.values(), (each.spelling for each in self._named.values()))

    def find(self, text: str) -> Matches:
        """Returns the listings of whoever has this address, profile id or name."""
        matches = self._answers.get(text)
        if matches is None:
            if is_identifier(text):
                listing = self._identified.get(identifier_key(text))
                matches = [(listing, True)] if listing else ()
            else:
                matches = self._find_name(text)
            self._answers[text] = matches
        return matches

    def _listings(self, identifiers: Iterable[str], name: str) -> list[Listing]:
        """Returns the listings of one person, and starts those that are new."""
        listings = []
        for identifier in identifiers:
            if (key := identifier_key(identifier)) not in self._identified:
                self._identified[key] = Listing(name or identifier, _NO_SPELLING)
            listings.append(self._identified[key])
        if name:
            if name not in self._named:
                self._named[name] = listing = Listing(name, spelling_of(name))
                self._spellings.add(listing.spelling, listing)
            listings.append(self._named[name])
        return listings

    def _find_name(self, name: str) -> Matches:
        spelling = self._named[name].spelling if name in self._named else spelling_of(name)
        too_common, matches = self._rarity.too_common, {}
        for key, listings in self._spellings.similar(spelling):
            if key in too_common:
                self._common_names.add(name if key in spelling.forms else listings[0].name)
            else:
                for listing in listings:
                    matches[listing] = False
        same = self._spellings.same(spelling)
        if same and spelling.forms[0] not in too_common:
            is_proof = self._rarity.is_proof(spelling.exact)
            for listing in same:
                one, other = listing.spelling.initials, spelling.initials
                matches[listing] = is_proof and (one == other or not one or not other)
        return tuple(matches.items())
