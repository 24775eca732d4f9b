"""Going through the whole matrix for the few pairs that a sparse model should have."""

from collections.abc import Iterator

import numpy as np

from peerage.services.matching.solvers.coverage import Coverage
from peerage.services.matching.solvers.pairs import no_pairs
from peerage.services.matching.solvers.problem import FORBIDDEN, Prices, Problem, Tolls
from peerage.shared.numerics.arrays import Floats, Ints, row_blocks

_NOISE = 1e-4  # of the scores' range
_POOLS_PER_CHOICE = 8


class Scan:
    """Finds the pairs that gain most at given prices.

    It works in the scores' own precision, a block at a time, as it is bound by memory's speed.
    """

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self._problem = problem
        self.low, self.high = extremes(problem.scores)
        self.reach = self.high - self.low or 1.0  # the scores' range
        # Without noise, tied papers would all propose the same few reviewers.
        width = problem.scores.shape[1]
        noise = (rng.random(2 * width) * self.reach * _NOISE).astype(problem.scores.dtype)
        self._noises = np.lib.stride_tricks.sliding_window_view(noise, width)

    def tolerance(self, prices: Prices) -> float:
        """Returns how wrong rounding can make a gain."""
        lift = 1 if prices.lift is None else 1 + prices.lift.max()
        size = max(abs(self.low), abs(self.high)) * lift + self._deepest(prices)
        return float(np.finfo(self._precision(prices)).eps * size)

    def best_for_papers(self, prices: Prices, count: int, floor: float, taken: Ints) -> Ints:
        """Returns about `count` best pairs a paper, of those not `taken` that gain over `floor`."""
        problem = self._problem
        width = problem.scores.shape[1]
        has_seats = problem.remaining(problem.kept)[0] > 0
        bars = np.where(has_seats, prices.papers + floor, np.inf).astype(self._precision(prices))
        blocks = [no_pairs()]
        for rows, net in self.nets(prices, taken):
            above = net > bars[rows, None]
            if count < width and np.count_nonzero(above) > count * len(net):
                self._jitter(rows, net)
                above &= net >= _near_the_best(net, count)[:, None]
            blocks.append(np.flatnonzero(above) + rows.start * width)
        return np.concatenate(blocks)

    def best_for_reviewers(self, prices: Prices, count: int, taken: Ints) -> Ints:
        """Returns about `count` of each reviewer's best pairs that are not `taken`."""
        height, width = self._problem.scores.shape
        count = min(count, height)
        pools = np.full((4 * count, width), -np.inf, self._precision(prices))
        for rows, gains in self._jittered_gains(prices, taken):
            for row in range(rows.start, rows.stop):
                pool = pools[row % len(pools)]
                np.maximum(pool, gains[row - rows.start], out=pool)
        bars = np.maximum(np.partition(pools, -count, axis=0)[-count], np.finfo(pools.dtype).min)
        return np.concatenate(
            [
                np.flatnonzero(gains >= bars) + rows.start * width
                for rows, gains in self._jittered_gains(prices, taken)
            ]
        )

    def all_above(self, prices: Prices, floor: float, most: int) -> Ints | None:
        """Returns every pair that is not kept and gains over `floor`, or None if over `most` do."""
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
        """Yields blocks of rows, with their gains before the paper's price.

        Tolls on couples are left out, as couples are only ever of pairs that are taken.
        """
        scores = self._problem.scores
        width = scores.shape[1]
        precision = self._precision(prices)
        reviewers = prices.reviewers.astype(precision)
        for rows in row_blocks(scores.shape):
            if prices.lift is None:
                net = scores[rows] - reviewers
            else:
                net = scores[rows] * (1 + prices.lift[rows, None]).astype(precision) - reviewers
            for quota in self._problem.quotas:
                if tolls := prices.quotas.get(quota.name):
                    _charge(net, rows, tolls, quota.classes, quota.width)
            if self._problem.coverage and prices.bonuses:
                _reward(net, rows, prices.bonuses, self._problem.coverage)
            start, stop = np.searchsorted(taken, [rows.start * width, rows.stop * width])
            np.put(net, taken[start:stop] - rows.start * width, FORBIDDEN)
            yield rows, net

    def _jittered_gains(self, prices: Prices, taken: Ints) -> Iterator[tuple[slice, Floats]]:
        # A paper without a seat to fill is of no use to anybody.
        has_seats = self._problem.remaining(self._problem.kept)[0] > 0
        paper_prices = np.where(has_seats, prices.papers, np.inf)
        for rows, net in self.nets(prices, taken):
            net -= paper_prices[rows, None].astype(net.dtype)
            yield rows, self._jitter(rows, net)

    def _jitter(self, rows: slice, net: Floats) -> Floats:
        net += self._noises[np.arange(rows.start, rows.stop) * 7919 % net.shape[1]]
        return net

    def _precision(self, prices: Prices) -> np.dtype[np.floating]:
        """Returns the type to compute gains in: the scores' own, unless the prices are large.

        Penalties can make prices that cancel each other and dwarf the scores.
        """
        moderate = self._deepest(prices) <= 2 * max(self.reach, abs(self.low), abs(self.high))
        return self._problem.scores.dtype if moderate else np.dtype(np.float64)

    @staticmethod
    def _deepest(prices: Prices) -> float:
        """Returns how far below 0 the lowest price is."""
        return -float(min(prices.papers.min(initial=0), prices.reviewers.min(initial=0)))


def _charge(net: Floats, rows: slice, tolls: Tolls, classes: Ints, width: int) -> None:
    """Takes a quota's tolls off a block of gains, in place."""
    inside = slice(*np.searchsorted(tolls.keys, [rows.start * width, rows.stop * width]))
    if inside.stop > inside.start:
        papers, cells = np.divmod(tolls.keys[inside], width)
        table = np.zeros((len(net), width + 1), net.dtype)  # The last column is for no class.
        table[papers - rows.start, cells] = tolls.values[inside]
        if width == 1:  # As for a group. Multiplying is several times faster than looking up.
            net -= table[:, :1] * (classes == 0).astype(net.dtype)
        else:
            net -= table.take(classes, axis=1, mode="wrap")


def _reward(net: Floats, rows: slice, bonuses: Tolls, coverage: Coverage) -> None:
    """Adds the bonuses for meeting needs to a block of gains, in place."""
    limits = [rows.start * coverage.subjects, rows.stop * coverage.subjects]
    inside = slice(*np.searchsorted(bonuses.keys, limits))
    for need, bonus in zip(bonuses.keys[inside], bonuses.values[inside], strict=True):
        paper, subject = divmod(need, coverage.subjects)
        net[paper - rows.start] += coverage.knows[subject] * net.dtype.type(bonus)


def _near_the_best(net: Floats, count: int) -> Floats:
    """Returns for each row a value that `count` of its entries reach, and few more.

    Entries are pooled by their maximum first, which is much faster than selecting among them all.
    """
    pools = min(net.shape[1], max(128, _POOLS_PER_CHOICE * count))
    pooled = net[:, : net.shape[1] // pools * pools].reshape(len(net), -1, pools).max(axis=1)
    return np.asarray(np.partition(pooled, -count, axis=1)[:, -count])


def gains(problem: Problem, prices: Prices, pairs: Ints) -> Floats:
    """Returns the gains of these pairs, exactly, but for the tolls on couples."""
    papers, reviewers = problem.split(pairs)
    gain = problem.scores_of(pairs) * (1 if prices.lift is None else 1 + prices.lift[papers])
    gain -= prices.papers[papers] + prices.reviewers[reviewers]
    for quota in problem.quotas:
        if tolls := prices.quotas.get(quota.name):
            gain -= _looked_up(tolls, quota.cells(pairs))
    if problem.coverage and prices.bonuses:
        at, needs = problem.coverage.meeting(pairs)
        gain += np.bincount(at, _looked_up(prices.bonuses, needs), len(pairs))
    return gain


def _looked_up(tolls: Tolls, keys: Ints) -> Floats:
    at = np.searchsorted(tolls.keys, keys)
    return np.where(np.append(tolls.keys, -2)[at] == keys, np.append(tolls.values, 0)[at], 0)


def extremes(scores: Floats) -> tuple[float, float]:
    """Returns the lowest score that is allowed, and the highest."""
    low, high = np.inf, -np.inf
    for rows in row_blocks(scores.shape):
        block = scores[rows]
        high = max(high, float(block.max()))
        lower = block[block < low]  # Soon only the forbidden ones.
        low = float(lower[lower > FORBIDDEN].min(initial=low))
    return (low, high) if high >= low else (0, 0)


def best_sums(problem: Problem) -> Floats:
    """Returns the most that each paper could get if it had the committee to itself: (papers,)."""
    seats, _, spare = problem.remaining(problem.kept)
    prices = Prices(np.zeros(len(seats)), np.where(spare > 0, 0, np.inf))  # bars who is full
    most = max(int(seats.max()), 1)
    scan = Scan(problem, np.random.default_rng(0))
    sums = problem.sums(problem.kept)
    for rows, net in scan.nets(prices, problem.kept):
        count = min(most, net.shape[1])
        best = -np.sort(np.partition(-net, count - 1, axis=1)[:, :count], axis=1)
        wanted = (np.arange(count) < seats[rows, None]) & np.isfinite(best)
        sums[rows] += np.where(wanted, best, 0).sum(axis=1, dtype=np.float64)
    return sums


def clearing_prices(gains: Floats, least: Ints, most: Ints) -> Floats:
    """Returns for each row the price nearest 0 at which it takes `least` to `most` columns."""
    width = gains.shape[1]
    ranked = np.sort(gains, axis=1)

    def best(rank: Ints) -> Floats:
        value = ranked[np.arange(len(ranked)), width - np.clip(rank, 1, width)]
        return np.where(np.isfinite(value) & (rank <= width), value, 0)

    prices: Floats = np.maximum(best(most), 0)
    return np.where((least > 0) & (best(least) < 0), best(least), prices)
