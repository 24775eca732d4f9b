"""An index of institutions that matches their spellings, abbreviations and typos."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Generic, TypeVar

from rapidfuzz.distance import OSA

from peerage.shared.domain.institutions import Institution
from peerage.shared.domain.spellings import SpellingIndex

Value = TypeVar("Value")

_SHORTEST_MISTYPED = 5  # letters; in a shorter word, one wrong letter makes a different word
_LONGEST_MISTYPED = 120  # characters of a whole name
# A short name that fits this many different institutions identifies none.
_TOO_MANY_MEANINGS = 30


class InstitutionIndex(Generic[Value]):
    """Values, such as members, by institution. Add them all before the first `find`."""

    def __init__(self, vague_names: set[str]) -> None:
        """A short name that fits too many institutions to count is added to `vague_names`."""
        self._vague_names = vague_names
        self._values: dict[Institution, list[Value]] = {}
        self._spellings = SpellingIndex[Institution]()
        self._meanings: defaultdict[str, set[str]] = defaultdict(set)  # by a shortening
        self._by_wording: defaultdict[str, list[Institution]] = defaultdict(list)
        self._wordings: defaultdict[str, list[str]] = defaultdict(list)  # by `_typo_keys`
        self._near: dict[str, list[str]] = {}

    def add(self, institution: Institution, value: Value) -> None:
        if institution not in self._values:
            self._values[institution] = []
            self._add_spelling(institution)
        self._values[institution].append(value)

    def find(self, wanted: Institution) -> Iterator[tuple[Institution, bool, list[Value]]]:
        """Yields each institution that may be `wanted`, whether it certainly is, and its values."""
        if not self._values:
            return
        candidates = list(self._spellings.same(wanted.spelling))
        for key, similar in self._spellings.similar(wanted.spelling):
            if len(self._meanings.get(key, ())) < _TOO_MANY_MEANINGS:
                candidates += similar
            elif key in wanted.spelling.forms:
                self._vague_names.add(wanted.text)
            else:
                self._vague_names.add(similar[0].text)
        for wording in wanted.wordings:
            for near in self._one_typo_from(wording):
                candidates += self._by_wording[near]
        exact, full_name = wanted.spelling.exact, wanted.full_name
        is_clear = bool(exact) and not self._is_ambiguous(wanted)
        for own in dict.fromkeys(candidates):
            if not (own.is_unit and wanted.is_unit):  # Many universities have a Vision Lab.
                is_same = is_clear and (own.spelling.exact == exact or own.full_name == full_name)
                yield own, is_same and not own.differs_in_place(wanted), self._values[own]

    def _add_spelling(self, institution: Institution) -> None:
        self._spellings.add(institution.spelling, institution)
        for shortening in institution.spelling.shortenings:
            self._meanings[shortening].add(institution.spelling.exact)
        for wording in institution.wordings:
            if wording not in self._by_wording:
                for key in _typo_keys(wording):
                    self._wordings[key].append(wording)
            self._by_wording[wording].append(institution)

    def _is_ambiguous(self, institution: Institution) -> bool:
        """Returns whether a name is the acronym of several institutions in the index."""
        if " " in (acronym := institution.spelling.exact):
            return False
        names = self._meanings.get(institution.spelling.forms[0], ())
        meanings = [name for name in names if "".join(w[0] for w in name.split()) == acronym]
        return any(OSA.distance(meanings[0], other, score_cutoff=2) > 2 for other in meanings[1:])

    def _one_typo_from(self, wording: str) -> list[str]:
        if wording not in self._near:
            sharing = {near for key in _typo_keys(wording) for near in self._wordings.get(key, ())}
            self._near[wording] = sorted(n for n in sharing if OSA.distance(wording, n) == 1)
        return self._near[wording]


def _typo_keys(wording: str) -> list[str]:
    """Returns a name, and the name less each letter. Names one typo apart share such a key."""
    keys, start = [wording], 0
    for word in wording.split() if len(wording) <= _LONGEST_MISTYPED else ():
        if len(word) >= _SHORTEST_MISTYPED and word.isalpha():
            keys += [wording[:at] + wording[at + 1 :] for at in range(start, start + len(word))]
        start += len(word) + 1
    return keys
