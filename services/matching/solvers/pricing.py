"""Pricing, for column generation: scans the whole matrix for the pairs worth adding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from peerage.services.matching.solvers.pairs import no_pairs
from peerage.services.matching.solvers.problem import (
    FORBIDDEN,
    Coverage,
    Prices,
    Problem,
    SparsePrices,
)
from peerage.shared.numerics.arrays import (
    Floats,
    Ints,
    on_all_blocks,
    on_all_cores,
    row_blocks,
    shares_of_blocks,
)

_NOISE = 1e-4  # of the scores' range
_POOLS_PER_CHOICE = 8


class Pricer:
    """Finds the pairs with the highest reduced cost (gain) at given dual prices.

    Memory bandwidth limits the scan, so it works on blocks of rows, in the scores' own precision.
    """

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self._problem = problem
        self.low, self.high = extremes(problem.scores)
        self.score_range = self.high - self.low or 1.0
        # Without noise, tied papers would all propose the same few reviewers.
        width = problem.scores.shape[1]
        noise = (rng.random(2 * width) * self.score_range * _NOISE).astype(problem.scores.dtype)
        self._noises = np.lib.stride_tricks.sliding_window_view(noise, width)

    def tolerance(self, prices: Prices) -> float:
        """Returns the largest rounding error that a computed gain can have."""
        lift = 1 if prices.lift is None else 1 + prices.lift.max()
        size = max(abs(self.low), abs(self.high)) * lift + self._most_negative(prices)
        return float(np.finfo(self._precision(prices)).eps * size)

    def best_for_papers(self, prices: Prices, count: int, floor: float, taken: Ints) -> Ints:
        """Returns each paper's best `count` or so pairs that gain over `floor`, except `taken`."""
        problem = self._problem
        width = problem.scores.shape[1]
        has_seats = problem.remaining(problem.kept)[0] > 0
        bars = np.where(has_seats, prices.papers + floor, np.inf).astype(self._precision(prices))
        rounded = self._rounded(prices)

        def best(rows: slice) -> Ints:
            net = self._net(rows, rounded, taken)
            above = net > bars[rows, None]
            if count < width and np.count_nonzero(above) > count * len(net):
                self._jitter(rows, net)
                above &= net >= _near_the_best(net, count)[:, None]
            return np.asarray(np.flatnonzero(above) + rows.start * width)

        return np.concatenate([no_pairs(), *on_all_blocks(best, problem.scores.shape)])

    def best_for_reviewers(self, prices: Prices, count: int, taken: Ints) -> Ints:
        """Returns each reviewer's best `count` or so pairs, except those `taken`."""
        height, width = shape = self._problem.scores.shape
        count = min(count, height)
        # No reviewer should list a paper that has no open seat.
        has_seats = self._problem.remaining(self._problem.kept)[0] > 0
        paper_prices = np.where(has_seats, prices.papers, np.inf)
        rounded = self._rounded(prices)

        def jittered_gains(rows: slice) -> Floats:
            net = self._net(rows, rounded, taken)
            net -= paper_prices[rows, None].astype(net.dtype)
            return self._jitter(rows, net)

        def pooled(blocks: Sequence[slice]) -> Floats:
            pools = np.full((4 * count, width), -np.inf, self._precision(prices))
            for rows in blocks:
                for row, own in enumerate(jittered_gains(rows), rows.start):
                    pool = pools[row % len(pools)]
                    np.maximum(pool, own, out=pool)
            return pools

        pools = np.max(on_all_cores(pooled, shares_of_blocks(shape)), axis=0)
        bars = np.maximum(np.partition(pools, -count, axis=0)[-count], np.finfo(pools.dtype).min)

        def best(rows: slice) -> Ints:
            return np.asarray(np.flatnonzero(jittered_gains(rows) >= bars) + rows.start * width)

        return np.concatenate(on_all_blocks(best, shape))

    def all_above(self, prices: Prices, floor: float, most: int) -> Ints | None:
        """Returns every unkept pair that gains over `floor`, or None if more than `most` do."""
        width = self._problem.scores.shape[1]
        blocks = []
        size = 0
        for rows, net in self.nets(prices, self._problem.kept):
            bars = prices.papers[rows, None] + floor
            blocks.append(np.flatnonzero(net > bars) + rows.start * width)
            size += len(blocks[-1])
            if size > most:
                return None
        return np.concatenate(blocks)

    def nets(self, prices: Prices, taken: Ints) -> Iterator[tuple[slice, Floats]]:
        """Yields blocks of rows, each with its gains before the paper's price is subtracted.

        Pairs that are `taken` are FORBIDDEN. The duals of clashes are ignored, as they concern only
        pairs that are taken.
        """
        rounded = self._rounded(prices)
        for rows in row_blocks(self._problem.scores.shape):
            yield rows, self._net(rows, rounded, taken)

    def _rounded(self, prices: Prices) -> Prices:
        return replace(prices, reviewers=prices.reviewers.astype(self._precision(prices)))

    def _net(self, rows: slice, prices: Prices, taken: Ints) -> Floats:
        """Returns one block of `nets`, at prices from `_rounded`."""
        scores, reviewers = self._problem.scores, prices.reviewers
        width, precision = scores.shape[1], reviewers.dtype
        if prices.lift is None:
            net: Floats = scores[rows] - reviewers
        else:
            net = scores[rows] * (1 + prices.lift[rows, None]).astype(precision) - reviewers
        for quota in self._problem.quotas:
            if duals := prices.quotas.get(quota.name):
                _charge(net, rows, duals, quota.classes, quota.width)
        if self._problem.coverage and prices.bonuses:
            _reward(net, rows, prices.bonuses, self._problem.coverage)
        start, stop = np.searchsorted(taken, [rows.start * width, rows.stop * width])
        np.put(net, taken[start:stop] - rows.start * width, FORBIDDEN)
        return net

    def _jitter(self, rows: slice, net: Floats) -> Floats:
        net += self._noises[np.arange(rows.start, rows.stop) * 7919 % net.shape[1]]
        return net

    def _precision(self, prices: Prices) -> np.dtype[np.floating]:
        """Returns the dtype to compute gains in: the scores' own, unless prices are large.

        Penalties can produce prices that dwarf the scores and cancel each other.
        """
        size = max(self.score_range, abs(self.low), abs(self.high))
        moderate = self._most_negative(prices) <= 2 * size
        return self._problem.scores.dtype if moderate else np.dtype(np.float64)

    @staticmethod
    def _most_negative(prices: Prices) -> float:
        """Returns how far below 0 the lowest price is."""
        return -float(min(prices.papers.min(initial=0), prices.reviewers.min(initial=0)))


def _charge(net: Floats, rows: slice, duals: SparsePrices, classes: Ints, width: int) -> None:
    """Subtracts a quota's duals from a block of gains, in place."""
    inside = slice(*np.searchsorted(duals.keys, [rows.start * width, rows.stop * width]))
    if inside.stop > inside.start:
        papers, cells = np.divmod(duals.keys[inside], width)
        table = np.zeros((len(net), width + 1), net.dtype)  # The last column is for no class.
        table[papers - rows.start, cells] = duals.values[inside]
        if width == 1:  # A group's quota. Multiplying is several times faster than indexing.
            net -= table[:, :1] * (classes == 0).astype(net.dtype)
        else:
            net -= table.take(classes, axis=1, mode="wrap")


def _reward(net: Floats, rows: slice, bonuses: SparsePrices, coverage: Coverage) -> None:
    """Adds the duals for covering subjects to a block of gains, in place."""
    limits = [rows.start * coverage.subjects, rows.stop * coverage.subjects]
    inside = slice(*np.searchsorted(bonuses.keys, limits))
    for need, bonus in zip(bonuses.keys[inside], bonuses.values[inside], strict=True):
        paper, subject = divmod(need, coverage.subjects)
        net[paper - rows.start] += coverage.knows[subject] * net.dtype.type(bonus)


def _near_the_best(net: Floats, count: int) -> Floats:
    """Returns for each row a threshold that `count` entries, or a few more, reach.

    Taking the maxima of groups of entries first is much faster than selecting among all entries.
    """
    pools = min(net.shape[1], max(128, _POOLS_PER_CHOICE * count))
    pooled = net[:, : net.shape[1] // pools * pools].reshape(len(net), -1, pools).max(axis=1)
    return np.asarray(np.partition(pooled, -count, axis=1)[:, -count])


def gains(problem: Problem, prices: Prices, pairs: Ints) -> Floats:
    """Returns these pairs' reduced costs in double precision, ignoring the duals of clashes."""
    papers, reviewers = problem.split(pairs)
    gain = problem.scores_of(pairs) * (1 if prices.lift is None else 1 + prices.lift[papers])
    gain -= prices.papers[papers] + prices.reviewers[reviewers]
    for quota in problem.quotas:
        if duals := prices.quotas.get(quota.name):
            gain -= _looked_up(duals, quota.cells(pairs))
    if problem.coverage and prices.bonuses:
        at, needs = problem.coverage.meeting(pairs)
        gain += np.bincount(at, _looked_up(prices.bonuses, needs), len(pairs))
    return gain


def _looked_up(duals: SparsePrices, keys: Ints) -> Floats:
    at = np.searchsorted(duals.keys, keys)
    return np.where(np.append(duals.keys, -2)[at] == keys, np.append(duals.values, 0)[at], 0)


def extremes(scores: Floats) -> tuple[float, float]:
    """Returns the lowest and the highest score of the pairs that are allowed."""

    def of_blocks(blocks: Sequence[slice]) -> tuple[float, float]:
        low, high = np.inf, -np.inf
        for rows in blocks:
            block = scores[rows]
            high = max(high, float(block.max()))
            lower = block[block < low]  # After a few blocks, these are mostly the forbidden pairs.
            low = float(lower[lower > FORBIDDEN].min(initial=low))
        return low, high

    found = on_all_cores(of_blocks, shares_of_blocks(scores.shape))
    low = min((low for low, _ in found), default=np.inf)
    high = max((high for _, high in found), default=-np.inf)
    return (low, high) if high >= low else (0, 0)


def best_sums(problem: Problem) -> Floats:
    """Returns each paper's highest possible sum if no other paper competed: (papers,)."""
    seats, _, spare = problem.remaining(problem.kept)
    # Full reviewers are barred.
    prices = Prices(np.zeros(len(seats)), np.where(spare > 0, 0, np.inf))
    most = max(int(seats.max()), 1)
    pricer = Pricer(problem, np.random.default_rng(0))
    sums = problem.sums(problem.kept)
    for rows, net in pricer.nets(prices, problem.kept):
        count = min(most, net.shape[1])
        best = -np.sort(np.partition(-net, count - 1, axis=1)[:, :count], axis=1)
        wanted = (np.arange(count) < seats[rows, None]) & np.isfinite(best)
        sums[rows] += np.where(wanted, best, 0).sum(axis=1, dtype=np.float64)
    return sums


def clearing_prices(gains: Floats, least: Ints, most: Ints) -> Floats:
    """Returns each row's price nearest 0 at which `least` to `most` of its gains are positive."""
    width = gains.shape[1]
    ranked = np.sort(gains, axis=1)

    def best(rank: Ints) -> Floats:
        value = ranked[np.arange(len(ranked)), width - np.clip(rank, 1, width)]
        return np.where(np.isfinite(value) & (rank <= width), value, 0)

    prices: Floats = np.maximum(best(most), 0)
    return np.where((least > 0) & (best(least) < 0), best(least), prices)
