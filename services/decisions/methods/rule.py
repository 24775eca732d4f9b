"""The rule by which papers are accepted."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from peerage.shared.numerics.arrays import Bools, Floats, Ints

_DECIMALS = 9  # Indexes that differ by less are equal but for rounding.


def places(rate: float, papers: int) -> int:
    """Returns how many papers a rate accepts.

    It works in decimal arithmetic: in binary, 0.29 of 100 is just under 29.
    """
    return math.floor(Decimal(str(rate)) * papers)


@dataclass(frozen=True)
class Rule:
    """The caps on pools of papers, and the chair's overrides.

    The chair's acceptances take their places first. The rest of a pool's go by the index.
    """

    pools: Ints  # (papers,)
    caps: Ints  # (pools,)
    forced: Ints  # (papers,): 1 if the chair accepts it, -1 if it is out, or else 0
    closed: Bools | None = None  # (papers,): rejected early

    def without_chair(self, reviewed: Bools) -> "Rule":
        """Returns the rule with no overrides."""
        is_open = reviewed if self.closed is None else reviewed & ~self.closed
        return replace(self, forced=np.where(is_open, 0, -1))

    def accept(self, merits: Floats) -> Bools:
        """Returns which papers are accepted if the highest values win.

        Papers are on the last axis.
        """
        accepted = np.broadcast_to(self.forced > 0, merits.shape).copy()
        for pool, cap in enumerate(self.caps.tolist()):
            open_papers = np.flatnonzero((self.pools == pool) & (self.forced == 0))
            left = min(cap - int((self.forced[self.pools == pool] > 0).sum()), len(open_papers))
            if left > 0:
                best = np.argpartition(merits[..., open_papers], -left, axis=-1)[..., -left:]
                np.put_along_axis(accepted, open_papers[best], True, axis=-1)
        return accepted

    def rank(self, index: Floats, tie_breakers: list[Floats]) -> "Ranking":
        """Ranks the papers by the index, then by each tie-breaker, then by position.

        NaN comes last.
        """
        keys = [np.nan_to_num(key.round(_DECIMALS), nan=-np.inf) for key in (index, *tie_breakers)]
        order = np.lexsort([-key for key in reversed(keys)])
        accepted = self.accept(-1.0 * np.argsort(order))
        ranked = self.forced == 0
        thresholds = np.full(len(self.caps), np.inf)
        np.minimum.at(thresholds, self.pools[accepted & ranked], keys[0][accepted & ranked])
        level = ranked & (keys[0] == thresholds[self.pools])
        split = np.isin(self.pools, self.pools[level & ~accepted])
        return Ranking(order, accepted, level & split, thresholds)


@dataclass(frozen=True)
class Ranking:
    order: Ints  # papers, from the best
    accepted: Bools
    tied: Bools  # with a paper on the other side of the threshold
    thresholds: Floats  # (pools,); infinite where none was accepted by rank
