"""The acceptance rule: ranks papers, and accepts the best up to each pool's cap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from peerage.shared.numerics.arrays import Bools, Floats, Ints

# A paper is EVEN if it is tied with others, and there are places for only some of them.
OUT, EVEN, IN = range(3)

_ROUNDING = 1e-7  # Scores, from 0 to 100, that differ by less than this count as equal.


def places(rate: float, papers: int) -> int:
    """Returns how many papers an acceptance rate accepts.

    It uses decimal arithmetic, as in binary 0.29 of 100 is just under 29.
    """
    return math.floor(Decimal(str(rate)) * papers)


@dataclass(frozen=True)
class Rule:
    """The cap on acceptances in each pool of papers, and the chair's overrides.

    The chair's acceptances take their places first. A pool's other places go by the score index.
    """

    pools: Ints  # (papers,): each paper's pool
    caps: Ints  # (pools,)
    forced: Ints  # (papers,): 1 if the chair accepts the paper, -1 if it is ruled out, else 0
    eligible: Bools | None = None  # (papers,): whether it competes without overrides; default all

    def without_chair(self) -> "Rule":
        """Returns the rule with no overrides."""
        eligible = np.ones(len(self.pools), bool) if self.eligible is None else self.eligible
        return replace(self, forced=np.where(eligible, 0, -1))

    def accept(self, merits: Floats) -> Bools:
        """Returns which papers are accepted if the highest merits win, along the last axis."""
        accepted = np.broadcast_to(self.forced > 0, merits.shape).copy()
        for pool, cap in enumerate(self.caps.tolist()):
            open_papers = np.flatnonzero((self.pools == pool) & (self.forced == 0))
            left = min(cap - int((self.forced[self.pools == pool] > 0).sum()), len(open_papers))
            if left > 0:
                best = np.argpartition(merits[..., open_papers], -left, axis=-1)[..., -left:]
                np.put_along_axis(accepted, open_papers[best], True, axis=-1)
        return accepted

    def rank(self, index: Floats, tie_breakers: Sequence[Floats] = ()) -> "Ranking":
        """Ranks the papers by the index, and then by each tie-breaker. NaN comes last."""
        index_levels = levels = _refined(np.zeros(len(index), int), index)
        for key in tie_breakers:
            levels = _refined(levels, key)
        order = np.argsort(levels, kind="stable")
        accepted = self.accept(-1.0 * np.argsort(order))
        by_rank = accepted & (self.forced == 0)
        thresholds = np.full(len(self.caps), np.inf)
        np.minimum.at(thresholds, self.pools[by_rank], index[by_rank].round(9))
        status = np.where(self._is_split(levels, accepted), EVEN, np.where(accepted, IN, OUT))
        tied = self._is_split(index_levels, accepted)
        return Ranking(order, levels, index_levels, accepted, status, tied, thresholds)

    def _is_split(self, levels: Ints, accepted: Bools) -> Bools:
        """Returns the papers whose level, within their pool, is only partly accepted."""
        groups, ranked = levels * len(self.caps) + self.pools, self.forced == 0
        split = np.intersect1d(groups[ranked & accepted], groups[ranked & ~accepted])
        return np.asarray(ranked & np.isin(groups, split))


@dataclass(frozen=True)
class Ranking:
    """Each paper's rank and result. Only `order` and `accepted` break exact ties, by position."""

    order: Ints  # papers, from the best
    levels: Ints  # (papers,): dense ranks from 0, shared by papers that tie on every key
    index_levels: Ints  # (papers,): dense ranks by the index alone
    accepted: Bools  # (papers,)
    status: Ints  # (papers,): OUT, EVEN or IN
    tied: Bools  # (papers,): its index equals that of a paper on the other side of the threshold
    thresholds: Floats  # (pools,): the lowest index accepted by rank; infinite if there is none


def _refined(levels: Ints, key: Floats) -> Ints:
    """Breaks the ties in dense ranks by a key, highest first, and returns new dense ranks."""
    key = np.nan_to_num(key, nan=-1e9)
    order = np.lexsort((-key, levels))
    starts = (np.diff(levels[order]) > 0) | (np.diff(key[order]) < -_ROUNDING)
    refined = np.zeros_like(levels)
    refined[order[1:]] = starts.cumsum()
    return refined
