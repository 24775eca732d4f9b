"""The evidence for a conflict of interest, and a conference's conflicts as a whole."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from peerage.shared.domain.people import Member, PairIds, by_paper
from peerage.shared.notices import Notice

Certainty = Literal["certain", "suspected"]
# What an assignment does with a suspected pair.
Policy = Literal["avoid", "block", "warn"]
# For each pair that the chair has cleared, the texts of the suspicions that the clearance covers.
# None covers every suspicion.
Clearances = Mapping[PairIds, Collection[str] | None]


class Evidence(NamedTuple):
    """Why a pair is in conflict. Many pairs share an instance, as there can be a million pairs."""

    is_certain: bool
    text: str  # the declared reason, or a sentence whose missing subject is the reviewer
    is_declared: bool = False
    is_of_authorship: bool = False  # The reviewer may have written the paper.

    def sentence(self, reviewer: Member) -> str:
        return self.text if self.is_declared else f"{reviewer.name or reviewer.id} {self.text}"


def is_cleared(cleared: Clearances, pair: PairIds, evidence: Evidence) -> bool:
    covered = cleared.get(pair, ())
    return covered is None or evidence.text in covered


class EvidenceTable:
    """The evidence found so far. Each pair keeps its first certain and first suspected reason."""

    def __init__(self, cleared: Collection[PairIds] = ()) -> None:
        self.certain: dict[PairIds, Evidence] = {}
        self.suspected: dict[PairIds, Evidence] = {}
        # ignored values, by their kind
        self.set_aside: defaultdict[str, set[str]] = defaultdict(set)
        # Every suspicion against each cleared pair, as its clearance may cover only some of them.
        self.against_cleared: dict[PairIds, list[Evidence]] = {pair: [] for pair in cleared}
        self.cleared_by_paper = by_paper(cleared)

    def add(self, paper: str, reviewers: Iterable[str], evidence: Evidence) -> None:
        pairs = self.certain if evidence.is_certain else self.suspected
        for reviewer in reviewers:
            pairs.setdefault((paper, reviewer), evidence)
            if paper in self.cleared_by_paper:
                self.note((paper, reviewer), evidence)

    def note(self, pair: PairIds, evidence: Evidence) -> None:
        if pair in self.against_cleared and not evidence.is_certain:
            self.against_cleared[pair] = [*self.against_cleared[pair], evidence]

    def is_settled(self, papers: Iterable[str], reviewer: str) -> bool:
        """Returns whether a reviewer is certainly in conflict with all of these papers already."""
        for paper in papers:  # noqa: SIM110 (A generator would take twice as long.)
            if (paper, reviewer) not in self.certain:
                return False
        return True

    def add_papers(self, papers: Iterable[str], reviewer: str, evidence: Evidence) -> None:
        pairs = self.certain if evidence.is_certain else self.suspected
        for paper in papers:
            pairs.setdefault((paper, reviewer), evidence)
            if paper in self.cleared_by_paper:
                self.note((paper, reviewer), evidence)

    def add_each(self, paper: str, evidence_by_reviewer: Mapping[str, Evidence]) -> None:
        for reviewer, evidence in evidence_by_reviewer.items():
            pairs = self.certain if evidence.is_certain else self.suspected
            pairs.setdefault((paper, reviewer), evidence)


@dataclass(frozen=True)
class Conflicts:
    certain: dict[PairIds, Evidence]
    suspected: dict[PairIds, Evidence]  # without those that the chair has cleared
    policy: Policy
    notices: list[Notice]  # which values were ignored, and what could not be checked
    of_withdrawn: Collection[PairIds] = ()  # the certain and suspected pairs of withdrawn papers
    against_cleared: Mapping[PairIds, list[Evidence]] = field(default_factory=dict)

    @cached_property
    def barred(self) -> dict[PairIds, Evidence]:
        """The pairs that are never assigned, swapped in or exported."""
        return self.certain | self.suspected if self.policy == "block" else self.certain

    @property
    def avoided(self) -> dict[PairIds, Evidence]:
        """The pairs that are assigned only if no complete assignment exists without them."""
        return self.suspected if self.policy == "avoid" else {}

    @cached_property
    def probable_authors(self) -> set[PairIds]:
        """The avoided pairs of possible authors, never assigned even to fill an open seat."""
        return {pair for pair, evidence in self.avoided.items() if evidence.is_of_authorship}

    @cached_property
    def kept_apart(self) -> dict[PairIds, Evidence]:
        """The pairs that are left out wherever reviewers are suggested."""
        return self.certain if self.policy == "warn" else self.certain | self.suspected

    @cached_property
    def barred_by_paper(self) -> dict[str, list[str]]:
        return by_paper(self.barred)

    @cached_property
    def avoided_by_paper(self) -> dict[str, list[str]]:
        return by_paper(self.avoided)
