"""The pairs that are in conflict: papers' traits joined with members' causes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import Any, Literal

import numpy as np

from peerage.shared.domain.conflicts.evidence import (
    Cause,
    Clearances,
    Evidence,
    Ground,
    Policy,
    Question,
)
from peerage.shared.domain.people import PairIds, by_paper
from peerage.shared.numerics.arrays import Ints

ByReviewer = dict[str, Evidence]
Layers = dict[tuple[bool, str], dict[int, ByReviewer]]  # by certainty and trait, then by ground

_NOBODY: ByReviewer = {}
_OTHER_ENTRY = int(Ground.OTHER_ENTRY)


class PairMap(Mapping[PairIds, Evidence]):
    """Evidence by pair. It is kept by paper, as a million pairs of ids would take far more room."""

    def __init__(self, *tables: Mapping[str, ByReviewer]) -> None:
        """No pair may be in two of the tables."""
        self.tables = tables

    def __getitem__(self, pair: PairIds) -> Evidence:
        for table in self.tables:
            if evidence := table.get(pair[0], _NOBODY).get(pair[1]):
                return evidence
        raise KeyError(pair)

    def __contains__(self, pair: Any) -> bool:
        for table in self.tables:  # noqa: SIM110  `any` would take three times as long.
            if pair[1] in table.get(pair[0], _NOBODY):
                return True
        return False

    def __iter__(self) -> Iterator[PairIds]:
        return ((p, reviewer) for table in self.tables for p in table for reviewer in table[p])

    def __len__(self) -> int:
        return sum(len(own) for table in self.tables for own in table.values())

    def among(self, pairs: Collection[PairIds]) -> set[PairIds]:
        """Returns those of some pairs that are in conflict."""
        tables = filter(None, self.tables)
        return {p for table in tables for p in pairs if p[1] in table.get(p[0], _NOBODY)}

    def positions(
        self, row_of: Mapping[str, int], column_of: Mapping[str, int]
    ) -> tuple[Ints, Ints]:
        """Returns the pairs' rows and columns in a matrix, without the pairs that it lacks."""
        own = [(row_of[p], table[p]) for table in self.tables for p in table if p in row_of]
        rows = np.array([row for row, _ in own], np.int64).repeat([len(each) for _, each in own])
        reviewers = chain.from_iterable(each for _, each in own)
        columns = np.fromiter(map(column_of.get, reviewers, repeat(-1)), np.int64, len(rows))
        return rows[columns >= 0], columns[columns >= 0]

    def papers(self) -> set[str]:
        return {paper for table in self.tables for paper in table if table[paper]}

    def count_of(self, paper: str) -> int:
        return sum(len(table.get(paper, _NOBODY)) for table in self.tables)

    def of_paper(self, paper: str) -> ByReviewer:
        return {r: found for table in self.tables for r, found in table.get(paper, _NOBODY).items()}

    @cached_property
    def by_paper(self) -> dict[str, list[str]]:
        """The sorted reviewers of each paper that has any."""
        return {paper: sorted(self.of_paper(paper)) for paper in sorted(self.papers())}


class JoinedCauses:
    """The pairs that causes alone make. They stay the same when a pair is declared or cleared."""

    def __init__(self, traits: Mapping[str, Collection[str]], causes: Iterable[Cause]) -> None:
        """`traits` is by paper."""
        self.traits = traits
        layers: Layers = defaultdict(dict)
        self.suspicions: dict[str, list[Cause]] = defaultdict(list)  # by reviewer
        self.other_entries: dict[str, list[Cause]] = defaultdict(list)  # by the entry that shares
        for cause in causes:
            reviewer, trait, evidence = cause
            ground, text, is_certain, _ = evidence
            if ground == _OTHER_ENTRY:
                self.other_entries[reviewer].append(cause)
                continue
            layer = layers[is_certain, trait].setdefault(ground, {})
            if reviewer not in layer or text < layer[reviewer].text:
                layer[reviewer] = evidence
            if not is_certain:
                self.suspicions[reviewer].append(cause)
        self.certain = _joined(traits, layers, is_certain=True)
        self.suspected = _joined(traits, layers, is_certain=False)


class Conflicts:
    """The conflicts of some papers. A pair with several reasons gets the most direct one."""

    def __init__(
        self,
        joined: JoinedCauses,
        declared: Iterable[Sequence[str]] = (),
        cleared: Clearances | None = None,
        policy: Policy = "avoid",
    ) -> None:
        """Each of `declared` is a paper, a reviewer and a reason."""
        self.policy, self._traits, self._cleared = policy, joined.traits, cleared or {}
        self._suspicions, self._other_entries = joined.suspicions, joined.other_entries
        self._certain, self._suspected = _Table(joined.certain), _Table(joined.suspected)
        reasons: dict[str, Evidence] = {}
        for paper, reviewer, reason in declared:
            if reason not in reasons:
                reasons[reason] = Evidence(Ground.DECLARED, reason or "declared", is_certain=True)
            self._certain.own(paper).setdefault(reviewer, reasons[reason])
        self._share_among_entries()
        self._drop_settled_suspicions()
        self.certain, self.suspected = PairMap(self._certain), PairMap(self._suspected)
        self.found = PairMap(self._certain, self._suspected)

    @property
    def barred(self) -> PairMap:
        """The pairs that are never assigned, swapped in or exported."""
        return self.found if self.policy == "block" else self.certain

    @property
    def avoided(self) -> PairMap:
        """The pairs that are assigned only if no complete assignment exists without them."""
        return self.suspected if self.policy == "avoid" else PairMap()

    @property
    def kept_apart(self) -> PairMap:
        """The pairs that are left out wherever reviewers are suggested."""
        return self.certain if self.policy == "warn" else self.found

    @cached_property
    def probable_authors(self) -> set[PairIds]:
        """The avoided pairs of possible authors, never assigned even to fill an open seat."""
        return {
            (paper, reviewer)
            for table in self.avoided.tables
            for paper, own in table.items()
            for reviewer, evidence in own.items()
            if evidence.ground == Ground.AUTHOR
        }

    def certainty(self, pair: PairIds) -> Literal["certain", "suspected"] | None:
        """Returns how sure a pair's conflict is, or None if it has none."""
        if pair in self.certain:
            return "certain"
        return "suspected" if pair in self.suspected else None

    def suspicions(self, paper: str, reviewer: str) -> list[Evidence]:
        """Returns every suspicion against a pair, whether it is cleared or not."""
        shared = self._other_entries.get(reviewer, ())
        entries = [reviewer, *(cause.trait for cause in shared if cause.evidence.is_certain)]
        traits, certain = self._traits.get(paper, ()), self._certain.get(paper, _NOBODY)
        own = [
            c.evidence for r in entries for c in self._suspicions.get(r, ()) if c.trait in traits
        ]
        own += [c.evidence for c in shared if not c.evidence.is_certain and c.trait in certain]
        return sorted(own, key=_directness)

    def questions(self) -> Iterator[tuple[Question, dict[str, set[str]]]]:
        """Yields each open question, with the reviewers that it leaves suspected, by paper."""
        causes: dict[Question, list[Cause]] = defaultdict(list)
        for cause in chain.from_iterable(self._suspicions.values()):
            if question := cause.evidence.question:
                causes[question].append(cause)
        for question, its in causes.items():
            if pairs := self._still_suspected(its):
                yield question, pairs

    def _still_suspected(self, causes: Iterable[Cause]) -> dict[str, set[str]]:
        suspects = defaultdict(set)
        for cause in causes:
            suspects[cause.trait].add(cause.reviewer)
        pairs: dict[str, set[str]] = defaultdict(set)
        for trait, reviewers in suspects.items():
            for paper in self._papers_by_trait.get(trait, ()):
                if still := self._suspected.get(paper, _NOBODY).keys() & reviewers:
                    pairs[paper] |= still
        return pairs

    @cached_property
    def _papers_by_trait(self) -> dict[str, list[str]]:
        return by_paper((trait, paper) for paper, own in self._traits.items() for trait in own)

    def _share_among_entries(self) -> None:
        """Gives a person's conflicts to all their entries, and suspects a likely duplicate."""
        same: dict[str, list[Cause]] = defaultdict(list)  # by the entry whose conflicts are shared
        alike: dict[str, list[Cause]] = defaultdict(list)
        for own in self._other_entries.values():
            for cause in sorted(own, key=lambda cause: cause.trait):
                (same if cause.evidence.is_certain else alike)[cause.trait].append(cause)
        for table in (self._certain, self._suspected):
            for paper, found in table.items() if same else ():
                for entry in _among(same, found):
                    for cause in same[entry]:
                        table.own(paper).setdefault(cause.reviewer, found[entry])
        for paper, found in self._certain.items() if alike else ():
            for entry in _among(alike, found):
                for cause in alike[entry]:
                    self._suspected.own(paper).setdefault(cause.reviewer, cause.evidence)

    def _drop_settled_suspicions(self) -> None:
        for (paper, reviewer), texts in self._cleared.items():
            if self._suspected.get(paper, _NOBODY).get(reviewer):
                del self._suspected.own(paper)[reviewer]
                if new := [e for e in self.suspicions(paper, reviewer) if not e.is_among(texts)]:
                    self._suspected[paper][reviewer] = new[0]
        for paper, suspected in self._suspected.items():
            for reviewer in suspected.keys() & self._certain.get(paper, _NOBODY).keys():
                del self._suspected.own(paper)[reviewer]


class _Table(dict[str, ByReviewer]):
    """Evidence by paper. It shares each paper's evidence with a cached table until that changes."""

    def __init__(self, shared: Mapping[str, ByReviewer]) -> None:
        super().__init__(shared)
        self._shared = shared

    def own(self, paper: str) -> ByReviewer:
        """Returns a paper's evidence, to be changed."""
        if (found := self.get(paper)) is self._shared.get(paper):
            self[paper] = dict(found or ())
        return self[paper]


def _joined(
    traits: Mapping[str, Collection[str]], layers: Layers, *, is_certain: bool
) -> dict[str, ByReviewer]:
    table: dict[str, ByReviewer] = defaultdict(dict)
    for paper, own in traits.items():
        matching = {
            (ground, trait): layer
            for trait in own
            for ground, layer in layers.get((is_certain, trait), {}).items()
        }
        for key in sorted(matching, reverse=True):  # The most direct comes last, and so wins.
            table[paper] |= matching[key]
    return table


def _among(entries: Mapping[str, object], found: ByReviewer) -> Collection[str]:
    return sorted(entries.keys() & found.keys())


def _directness(evidence: Evidence) -> tuple[int, str]:
    return evidence.ground, evidence.text
