"""Finds the people that a name or an address refers to, and says how certain each match is."""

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

# A name that this many members share identifies nobody.
_TOO_MANY_NAMESAKES = 4
# With this many different names in a conference, some belong to several people by chance.
_FEWEST_NAMES_FOR_CHANCE = 200
# In such a conference, a full name proves nothing if this many others are expected to have it. The
# estimate takes given and family names as independent. It is about a tenth of the truth, as both
# depend on the country.
_NAMESAKES_BY_CHANCE = 0.005
_FEWEST_FOR_A_COMMON_WORD = 2  # other names that contain the word
_NO_SPELLING = Spelling("", ())


@dataclass(eq=False, slots=True)
class IndexEntry:
    """The papers and the members that have one identifier, or one exact spelling of a name."""

    name: str
    spelling: Spelling
    papers: list[str] = field(default_factory=list)
    members: list[str] = field(default_factory=list)


Matches = Sequence[tuple[IndexEntry, bool]]  # each with whether it is certainly the same person


class NameRarity:
    """How well a name identifies a person, judging by the other names in the conference."""

    def __init__(self, members: Collection[Spelling], everyone: Iterable[Spelling]) -> None:
        """`members` has one name for each distinct person on the committee."""
        keys = Counter(key for name in members for key in {*name.forms, *name.shortenings})
        self.too_common = {key for key, count in keys.items() if count >= _TOO_MANY_NAMESAKES}
        bearers = Counter(name.exact for name in members if name.exact)
        self._shared = {name for name, count in bearers.items() if count > 1}
        names = {name.exact for name in everyone}
        self._name_count = len(names)
        self._proofs: dict[str, bool] = {}
        self._word_counts = Counter(word for name in names for word in name.split())

    def is_proof(self, exact: str) -> bool:
        """Returns whether two people with exactly this full name are almost certainly one."""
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


class PeopleIndex:
    """An index of papers and members, by their people's addresses, profile ids and names."""

    def __init__(
        self,
        authors: Mapping[str, Sequence[Author]],
        committee: Collection[Member],
        persons: Mapping[str, str],
        common_names: set[str],
    ) -> None:
        """Indexes each paper's authors and the committee.

        `persons` labels each member, and members who are likely one person share a label. A name
        that matches people, but is too common to count, is added to `common_names`.
        """
        self._common_names = common_names
        self._identified: dict[str, IndexEntry] = {}
        self._named: dict[str, IndexEntry] = {}
        self._spellings = SpellingIndex[IndexEntry]()
        self._answers: dict[str, Matches] = {}  # a cache, as one name is on many publications
        for paper, own in authors.items():
            for identifiers, name in own:
                for entry in self._entries(identifiers, name):
                    entry.papers.append(paper)
        for member in committee:
            for entry in self._entries(identifiers_of(member), member.name):
                entry.members.append(member.id)
        names = {persons[m.id]: self._named[m.name].spelling for m in committee if m.name}
        self._rarity = NameRarity(names.values(), (each.spelling for each in self._named.values()))

    def find(self, text: str) -> Matches:
        """Returns the entries that match this address, profile id or name."""
        matches = self._answers.get(text)
        if matches is None:
            if is_identifier(text):
                entry = self._identified.get(identifier_key(text))
                matches = [(entry, True)] if entry else ()
            else:
                matches = self._find_name(text)
            self._answers[text] = matches
        return matches

    def _entries(self, identifiers: Iterable[str], name: str) -> list[IndexEntry]:
        """Returns one person's entries, and creates any that are missing."""
        entries = []
        for identifier in identifiers:
            if (key := identifier_key(identifier)) not in self._identified:
                self._identified[key] = IndexEntry(name or identifier, _NO_SPELLING)
            entries.append(self._identified[key])
        if name:
            if name not in self._named:
                self._named[name] = entry = IndexEntry(name, spelling_of(name))
                self._spellings.add(entry.spelling, entry)
            entries.append(self._named[name])
        return entries

    def _find_name(self, name: str) -> Matches:
        spelling = self._named[name].spelling if name in self._named else spelling_of(name)
        too_common, matches = self._rarity.too_common, {}
        for key, entries in self._spellings.similar(spelling):
            if key in too_common:
                self._common_names.add(name if key in spelling.forms else entries[0].name)
            else:
                for entry in entries:
                    matches[entry] = False
        same = self._spellings.same(spelling)
        if same and spelling.forms[0] not in too_common:
            is_proof = self._rarity.is_proof(spelling.exact)
            for entry in same:
                one, other = entry.spelling.initials, spelling.initials
                matches[entry] = is_proof and (one == other or not one or not other)
        return tuple(matches.items())
