"""Reviewers' bids as a source of scores, without the bids that `min_positive_bids` discounts."""

from functools import cached_property
from itertools import chain, repeat

import numpy as np

from peerage.services.matching.formulation.roles import Formulation
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain import scales
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.numerics.arrays import Floats, Ints
from peerage.shared.numerics.columns import Column


class Bids:
    """The bids of one role's members. A bid is positive if it is worth more than no bid."""

    def __init__(self, formulation: Formulation, settings: MatchingSettings) -> None:
        self._formulation = formulation
        self._least = settings.min_positive_bids if formulation.role == "reviewer" else 0
        values = settings.bid_values
        self._absent = values.get(scales.NO_BID, scales.BIDS.weight(scales.NO_BID))
        scale = scales.Scale(
            {**scales.BIDS.labels, **dict.fromkeys(scales.ABSENT_BIDS, self._absent), **values}
        )
        self._pairs, bids = _numbered(formulation)
        self._values = np.array([scale.weight(bid) for bid in bids.distinct], float)[bids.codes]
        is_given = bids.where(lambda bid: bid not in scales.ABSENT_BIDS)
        # The numbers of the pairs with a positive bid, including bids that are ignored.
        self.positive: Ints = self._pairs[self._values > self._absent]
        # The numbers of the pairs whose reviewer is unwilling.
        self.refusals: Ints = self._pairs[is_given & (self._values <= 0)]

    def rows(self, block: slice) -> Floats:
        """Returns the bids' values for a block of papers: (papers, members)."""
        width = self._formulation.shape[1]
        scores = np.full((block.stop - block.start, width), self._absent, np.float32)
        inside = slice(*self._pairs.searchsorted([block.start * width, block.stop * width]))
        scores.put(self._pairs[inside] - block.start * width, self._counted_values[inside])
        return scores

    @cached_property
    def ignored(self) -> Ints:
        """The columns of the reviewers with some positive bids, but under `min_positive_bids`."""
        formulation = self._formulation
        if not self._least:
            return np.empty(0, int)
        barred = formulation.numbers_of(formulation.snapshot.conflicts.barred)
        grantable = np.setdiff1d(self.positive, barred, assume_unique=True)
        counts = np.bincount(grantable % formulation.shape[1])
        return np.flatnonzero((counts > 0) & (counts < self._least))

    @cached_property
    def _counted_values(self) -> Floats:
        """The bids' values, where an ignored reviewer's positive bids are worth as much as none."""
        is_ignored = np.isin(self._pairs % self._formulation.shape[1], self.ignored)
        return np.where(is_ignored, self._values.clip(max=self._absent), self._values)


def _numbered(formulation: Formulation) -> tuple[Ints, Column[ScaleValue]]:
    """Returns the sorted numbers of the pairs that have a bid, and each pair's bid."""
    by_row = [formulation.snapshot.bids.get(paper, {}) for paper in formulation.row_of]
    rows = np.arange(len(by_row)).repeat([len(own) for own in by_row])
    bidders = chain.from_iterable(by_row)
    columns = np.fromiter(map(formulation.column_of.get, bidders, repeat(-1)), np.int64, len(rows))
    pairs = rows * formulation.shape[1] + columns
    order = np.flatnonzero(columns >= 0)
    order = order[np.argsort(pairs[order])]
    bids = Column.of(chain.from_iterable(own.values() for own in by_row))
    return pairs[order], bids.take(order)
