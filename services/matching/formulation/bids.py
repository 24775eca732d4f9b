"""Reviewers' bids as a source of scores, without the bids that `min_positive_bids` discounts."""

from collections import Counter
from functools import cache, cached_property

import numpy as np

from peerage.services.matching.formulation.roles import Formulation
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain import scales
from peerage.shared.numerics.arrays import Floats, Ints


class Bids:
    """The bids of one role's members. A bid is positive if it is worth more than no bid."""

    def __init__(self, formulation: Formulation, settings: MatchingSettings) -> None:
        self._formulation = formulation
        self._least = settings.min_positive_bids if formulation.role == "reviewer" else 0
        values = settings.bid_values
        self._absent = values.get(scales.NO_BID, scales.BIDS.weight(scales.NO_BID))
        self._scale = scales.Scale(
            {**scales.BIDS.labels, **dict.fromkeys(scales.ABSENT_BIDS, self._absent), **values}
        )
        self._placed = cache(self._place)

    def rows(self, block: slice) -> Floats:
        """Returns the bids' values for a block of papers: (papers, members)."""
        shape = block.stop - block.start, len(self._formulation.members)
        scores = np.full(shape, self._absent, np.float32)
        for row in range(block.start, block.stop):
            columns, weights = self._placed(row)
            scores[row - block.start, columns] = weights
        return scores

    def is_positive(self, paper: str, reviewer: str) -> bool:
        bid = self._formulation.snapshot.bids.get(paper, {}).get(reviewer)
        return bid is not None and self._scale.weight(bid) > self._absent

    @cached_property
    def positive(self) -> Ints:
        """The numbers of the pairs with a positive bid, including bids that are ignored."""
        by_paper = self._formulation.snapshot.bids
        return self._formulation.pair_numbers(
            (paper, reviewer)
            for paper, own in by_paper.items()
            for reviewer, bid in own.items()
            if self._scale.weight(bid) > self._absent
        )

    @cached_property
    def refusals(self) -> Ints:
        """The numbers of the pairs whose reviewer is unwilling: the bid is worth 0 or less."""
        by_paper = self._formulation.snapshot.bids
        is_refusal = cache(
            lambda bid: bid not in scales.ABSENT_BIDS and self._scale.weight(bid) <= 0
        )
        return self._formulation.pair_numbers(
            (paper, reviewer)
            for paper in self._formulation.row_of
            for reviewer, bid in by_paper.get(paper, {}).items()
            if is_refusal(bid)
        )

    @cached_property
    def ignored(self) -> set[str]:
        """The reviewers who made some positive bids, but fewer than `min_positive_bids`."""
        named = self._formulation.pair_ids(self.positive) if self._least else []
        barred = self._formulation.snapshot.conflicts.barred  # These bids can never be granted.
        counts = Counter(reviewer for paper, reviewer in named if (paper, reviewer) not in barred)
        return {reviewer for reviewer, count in counts.items() if count < self._least}

    def _place(self, row: int) -> tuple[Ints, Floats]:
        """Returns the columns and the values of one paper's bids, without the ignored ones."""
        paper, column_of = self._formulation.papers[row].id, self._formulation.column_of
        own = {
            column_of[reviewer]: self._scale.weight(bid)
            for reviewer, bid in self._formulation.snapshot.bids.get(paper, {}).items()
            if reviewer in column_of
            and not (reviewer in self.ignored and self.is_positive(paper, reviewer))
        }
        return np.fromiter(own, int), np.fromiter(own.values(), float)
