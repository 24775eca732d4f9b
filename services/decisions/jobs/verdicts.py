"""Turning a ranking into each paper's decision, tier, and reasons for discussion.

A full run and an override's reranking both use this module, so that they cannot differ.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from peerage.services.decisions.methods.procedure import Rankings
from peerage.shared.api.decisions import DISPLACED, PROMOTED, UNDECIDED, StoredOverride
from peerage.shared.domain.people import Paper
from peerage.shared.errors import counted
from peerage.shared.notices import DecisionNotice, Notice
from peerage.shared.numerics.acceptance import EVEN, IN, OUT, Rule
from peerage.shared.numerics.arrays import Bools
from peerage.shared.results import tiers

# The kinds of notice that `Verdicts.notices` gives.
VERDICT_NOTICES = (
    *(DecisionNotice.OVERRIDE_DISPLACES, DecisionNotice.OVERRIDE_MAKES_ROOM),
    *(DecisionNotice.TIER_UNKNOWN, DecisionNotice.TIER_OVERFULL, DecisionNotice.TIER_EMPTY),
    *(DecisionNotice.CAP_NOT_REACHED, DecisionNotice.LEFT_UNDECIDED),
)


@dataclass(frozen=True)
class Verdicts:
    papers: Sequence[Paper]
    reviewed: Bools  # (papers,)
    rule: Rule
    rankings: Rankings
    overrides: Mapping[str, StoredOverride]
    shares: Mapping[str, float]  # each tier's share of the accepted papers
    awaited: Mapping[str, int]  # by paper: the reviews of a second phase that are missing
    rejected: Mapping[str, str]  # by paper: how its reviews reject it

    @cached_property
    def tiers(self) -> tiers.Tiers:
        ids = [paper.id for paper in self.papers]
        return tiers.of_papers(ids, self.rankings.deciding, self.overrides, self.shares)

    def columns(self, at: int, review_reasons: Sequence[str]) -> dict[str, Any]:
        """Returns a paper's decision, tier and reasons for discussion, including `review_reasons`.

        A paper that has an override, or was rejected early, has no reasons.
        """
        paper = self.papers[at]
        override = self.overrides.get(paper.id)
        decision = "accept" if self.rankings.deciding.accepted[at] else "reject"
        reasons: list[str] = []
        next_step = None
        if not (override or paper.is_closed):
            if question := self._question(at):
                decision, reasons, next_step = UNDECIDED, [question[0]], question[1]
            reasons += self._of_place.get(at, ())
            reasons += self._of_tier(paper.id) if decision == "accept" else ()
            reasons += review_reasons
            reasons += self._of_overrides.get(at, ())
        return {
            "decision": decision,
            "tier": self.tiers.given.get(paper.id) if decision == "accept" else None,
            "discuss": bool(reasons),
            "reasons": reasons,
            "next_step": next_step,
            "override": override.note if override else None,
        }

    def notices(self) -> Iterator[Notice]:
        for at, paper in enumerate(self.papers):
            if question := self._question(at):
                yield DecisionNotice.LEFT_UNDECIDED(paper.id, reason=question[0], step=question[1])
        yield from self._places_left_empty()
        yield from self._places_taken()
        yield from tiers.notices(self.tiers, self.overrides, self.shares)

    def _question(self, at: int) -> tuple[str, str] | None:
        """Returns why only the chair can decide a paper, and the step that settles it."""
        if self.papers[at].id in self.overrides or self.papers[at].is_closed:
            return None
        if not self.reviewed[at]:
            return (
                "has no reviews",
                "Add a review and decide again, or accept or reject it yourself",
            )
        if missing := self.awaited.get(self.papers[at].id):
            return (
                f"was given more reviewers, and waits for {counted(missing, 'review')}",
                "Decide again when its reviews are in, or accept or reject it yourself",
            )
        if self.rankings.deciding.status[at] == EVEN:
            return (
                "ties at the threshold, even after calibration",
                "Change how many are accepted, or accept or reject the tied papers yourself",
            )
        return None

    @cached_property
    def _of_place(self) -> dict[int, list[str]]:
        """By paper: the reasons for discussion that come from its place in the ranking."""
        ranking, calibrated = self.rankings.deciding, self.rankings.calibrated.status
        own = ranking.status
        reasons = _by_paper(
            {
                "ties at the threshold, and its calibrated estimate decides": ranking.tied
                & (own != EVEN),
                "calibration would reject it": (own == IN) & (calibrated == OUT),
                "calibration would accept it": (own == OUT) & (calibrated == IN),
            }
        )
        for at in np.flatnonzero(self.rankings.passed_over).tolist():
            reasons[at].append(
                f"ranks high enough for a place, but {self.rejected[self.papers[at].id]}"
            )
        return reasons

    def _of_tier(self, paper: str) -> list[str]:
        if tier := self.tiers.missed.get(paper):
            return [f"ties for the tier {tier}, even after calibration, so has the lower tier"]
        if tier := self.tiers.tied_for.get(paper):
            return [f"ties for the tier {tier}, and its calibrated estimate decides"]
        return []

    @cached_property
    def _of_overrides(self) -> dict[int, list[str]]:
        """By paper: the reason for discussion if overrides have moved it across the threshold."""
        moved = self.rankings.deciding.status - self.rankings.without_chair.status
        return _by_paper({DISPLACED: moved < 0, PROMOTED: moved > 0})

    def _places_left_empty(self) -> Iterator[Notice]:
        empty = int(self.rule.caps.sum() - self.rankings.deciding.accepted.sum())
        if empty and self.rankings.passed_over.any():
            yield DecisionNotice.CAP_NOT_REACHED(count=empty)

    def _places_taken(self) -> Iterator[Notice]:
        """Yields which paper each override displaces or makes room for.

        The latest override is matched with the paper that was furthest from the threshold.
        """
        ranking, pools, overrides = self.rankings.deciding, self.rule.pools, self.overrides
        moves = ranking.status - self.rankings.without_chair.status
        changed = [at for at in ranking.order.tolist() if moves[at]]
        for pool, is_accepting in product(set(pools[changed].tolist()), (True, False)):
            own = [(self.papers[at].id, moves[at] > 0) for at in changed if pools[at] == pool]
            causes = [p for p, rose in own if p in overrides and rose == is_accepting]
            moved = [p for p, rose in own if p not in overrides and rose != is_accepting]
            causes.sort(key=lambda paper: overrides[paper].created_at, reverse=True)
            for cause, paper in zip(causes, moved if is_accepting else moved[::-1], strict=False):
                if is_accepting:
                    yield DecisionNotice.OVERRIDE_DISPLACES(papers=(cause, paper))
                else:
                    yield DecisionNotice.OVERRIDE_MAKES_ROOM(papers=(cause, paper))


def _by_paper(papers_by_reason: Mapping[str, Bools]) -> defaultdict[int, list[str]]:
    reasons = defaultdict(list)
    for reason, papers in papers_by_reason.items():
        for at in np.flatnonzero(papers).tolist():
            reasons[at].append(reason)
    return reasons
