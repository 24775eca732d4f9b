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
        return {p for table in self.tables for p in pairs if p[1] in table.get(p[0], _NOBODY)}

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


class SortedCauses:
    """Causes, as `Conflicts` joins them. They stay the same when a pair is declared or cleared."""

    def __init__(self, causes: Iterable[Cause]) -> None:
        # By certainty and trait, and then by ground.
        self.layers: dict[tuple[bool, str], dict[int, ByReviewer]] = defaultdict(dict)
        self.suspicions: dict[str, list[Cause]] = defaultdict(list)  # by reviewer
        self.other_entries: dict[str, list[Cause]] = defaultdict(list)  # by the entry that shares
        for cause in causes:
            reviewer, trait, evidence = cause
            ground, text, is_certain, _ = evidence
            if ground == _OTHER_ENTRY:
                self.other_entries[reviewer].append(cause)
                continue
            layer = self.layers[is_certain, trait].setdefault(ground, {})
            if reviewer not in layer or text < layer[reviewer].text:
                layer[reviewer] = evidence
            if not is_certain:
                self.suspicions[reviewer].append(cause)


class Conflicts:
    """The conflicts of some papers. A pair with several reasons gets the most direct one."""

    def __init__(
        self,
        traits: Mapping[str, Collection[str]],
        causes: Iterable[Cause] | SortedCauses,
        declared: Iterable[Sequence[str]] = (),
        cleared: Clearances | None = None,
        policy: Policy = "avoid",
    ) -> None:
        """`traits` is by paper. Each of `declared` is a paper, a reviewer and a reason."""
        self.policy, self._traits, self._cleared = policy, traits, cleared or {}
        causes = causes if isinstance(causes, SortedCauses) else SortedCauses(causes)
        self._layers, self._suspicions = causes.layers, causes.suspicions
        self._other_entries = causes.other_entries
        self._certain = self._joined(is_certain=True)
        self._suspected = self._joined(is_certain=False)
        reasons: dict[str, Evidence] = {}
        for paper, reviewer, reason in declared:
            if reason not in reasons:
                reasons[reason] = Evidence(Ground.DECLARED, reason or "declared", is_certain=True)
            self._certain[paper].setdefault(reviewer, reasons[reason])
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

    def _joined(self, *, is_certain: bool) -> dict[str, ByReviewer]:
        table: dict[str, ByReviewer] = defaultdict(dict)
        for paper, traits in self._traits.items():
            layers = {
                (ground, trait): layer
                for trait in traits
                for ground, layer in self._layers.get((is_certain, trait), {}).items()
            }
            for key in sorted(layers, reverse=True):  # The most direct comes last, and so wins.
                table[paper] |= layers[key]
        return table

    def _share_among_entries(self) -> None:
        """Gives a person's conflicts to all their entries, and suspects a likely duplicate."""
        same: dict[str, list[Cause]] = defaultdict(list)  # by the entry whose conflicts are shared
        alike: dict[str, list[Cause]] = defaultdict(list)
        for own in self._other_entries.values():
            for cause in sorted(own, key=lambda cause: cause.trait):
                (same if cause.evidence.is_certain else alike)[cause.trait].append(cause)
        for table in (self._certain, self._suspected):
            for found in table.values():
                for entry in _among(same, found):
                    for cause in same[entry]:
                        found.setdefault(cause.reviewer, found[entry])
        for paper, found in self._certain.items():
            for entry in _among(alike, found):
                for cause in alike[entry]:
                    self._suspected[paper].setdefault(cause.reviewer, cause.evidence)

    def _drop_settled_suspicions(self) -> None:
        for (paper, reviewer), texts in self._cleared.items():
            if self._suspected.get(paper, _NOBODY).get(reviewer):
                del self._suspected[paper][reviewer]
                if new := [e for e in self.suspicions(paper, reviewer) if not e.is_among(texts)]:
                    self._suspected[paper][reviewer] = new[0]
        for paper, suspected in self._suspected.items():
            for reviewer in suspected.keys() & self._certain.get(paper, _NOBODY).keys():
                del suspected[reviewer]


def _among(entries: Mapping[str, object], found: ByReviewer) -> Collection[str]:
    return sorted(entries.keys() & found.keys())


def _directness(evidence: Evidence) -> tuple[int, str]:
    return evidence.ground, evidence.text
