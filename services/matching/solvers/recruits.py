"""Choosing the prospects who raise the best total most, and finding the seats that nobody fits.

The best total, in which an open seat counts as 0, is submodular in the set of reviewers. So the
choice is greedy and lazy. A paper's price is what the total loses if the paper gives up a seat. A
prospect gains at most the sum of their `load` largest excesses of score over price.

In a small problem, prospects are tried by the solver in the order of that bound, until none can
beat the best. In a large one, the bound stands for the gain, each recruit raises the prices of the
papers that they take, and the solver renews all prices a few times.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers import flow
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Floats, Ints, on_all_blocks

_WORK = 40_000_000  # the pairs of all solves together
_WORK_OF_A_SOLVE = 20_000  # what even the smallest solve costs, in pairs
_FEWEST_SOLVES, _FEWEST_TRIALS = 5, 4
_LEAST_SCORE = 1e-3  # Any reviewer is better than an open seat.
_TIE_BREAK = 0.05
_NOISE = 1e-6


class Choice(NamedTuple):
    prospect: int
    gain: float
    papers: Ints  # those that they get as they join, for that gain


@dataclass(frozen=True)
class Assignment:
    """The best assignment in which seats may stay open."""

    papers: Ints  # these two have the filled seats
    reviewers: Ints
    total: float
    seat_values: Floats  # (papers, most seats): score less reviewer's price; infinite for no seat

    @property
    def prices(self) -> Floats:
        return np.asarray(self.seat_values.min(axis=1))


def best_assignment(scores: list[Floats], demand: Ints, loads: Ints) -> Assignment:
    """Solves for the reviewers in some blocks of scores, each (papers, reviewers)."""
    height, width, seats = len(demand), len(loads), max(int(demand.max()), 1)
    # A vacancy is a reviewer who scores 0 and takes any number of papers.
    padded = np.concatenate([*scores, np.zeros((height, seats))], axis=1, dtype=np.float32)
    most = np.concatenate([loads, np.full(seats, 2 * height)])
    problem = Problem(padded, demand, np.zeros_like(most), most)
    solution = flow.solve(problem)
    papers, reviewers = problem.split(solution.pairs)
    values = problem.scores_of(solution.pairs)
    seat_values = np.full((height, seats), np.inf)
    places = np.arange(len(papers)) - np.searchsorted(papers, papers)
    seat_values[papers, places] = (values - solution.prices.reviewers[reviewers].clip(0)).clip(0)
    is_filled = reviewers < width
    return Assignment(papers[is_filled], reviewers[is_filled], float(values.sum()), seat_values)


def open_seats(scores: Floats, demand: Ints, loads: Ints, min_fit: float) -> Ints:
    """Returns each paper's open seats, if as many as possible are filled by scores of `min_fit`."""
    fits = scores >= min_fit
    span = float(scores.max(initial=min_fit)) - min_fit or 1
    counted = np.where(fits, 1 + (scores - min_fit) * np.float32(_TIE_BREAK / span), -np.inf)
    filled = best_assignment([counted], demand, loads).papers
    return demand - np.bincount(filled, minlength=len(demand))


def choose(
    members: Floats,
    prospects: Floats,
    demand: Ints,
    member_loads: Ints,
    prospect_loads: Ints,
    count: int,
    progress: Callable[[float], object] = float,
) -> list[Choice]:
    """Returns up to `count` prospects, in order. Both arrays of scores are (papers, people).

    Somebody who may review no paper is never chosen.
    """
    search = _Search(members, prospects, demand, member_loads, prospect_loads)
    count = min(count, len(search.left))
    solves = _WORK // (len(demand) * (len(member_loads) + count) + _WORK_OF_A_SOLVE)
    trials, batch = solves // max(count, 1), -(-count // max(solves, _FEWEST_SOLVES))
    while len(search.chosen) < count:
        if trials >= _FEWEST_TRIALS:
            search.add_best(trials)
        else:
            search.add_by_prices(min(batch, count - len(search.chosen)))
        progress(len(search.chosen) / count)
    return list(map(Choice, search.chosen, search.gains, search.papers))


class _Search:
    def __init__(
        self, members: Floats, prospects: Floats, demand: Ints, member_loads: Ints, loads: Ints
    ) -> None:
        self._members, self._demand, self._member_loads = _floored(members), demand, member_loads
        self._rows = _floored(prospects.T)  # (prospects, papers)
        self._rows[:, demand == 0] = -np.inf
        self._loads = loads.clip(max=len(demand))
        self._alone = self._bounds(np.zeros(len(demand)))  # It breaks ties.
        self._last_gains = np.full(len(loads), np.inf)  # A gain never rises.
        self.left = set(np.flatnonzero(self._alone > 0).tolist())
        self.chosen: list[int] = []
        self.gains: list[float] = []
        self.papers: list[Ints] = []
        self.best = self._solve([])

    def add_best(self, trials: int) -> None:
        """Adds the prospect with the highest gain, among at most `trials` that are solved for."""
        bounds = np.minimum(self._bounds(self.best.prices), self._last_gains)
        tried: list[tuple[float, int, Assignment]] = []
        for _, _, prospect in heapq.nsmallest(trials, self._queue(bounds)):
            if tried and bounds[prospect] <= max(each[0] for each in tried) + _NOISE:
                break
            assignment = self._solve([*self.chosen, prospect])
            self._last_gains[prospect] = gain = assignment.total - self.best.total
            tried.append((gain, prospect, assignment))
        gain, prospect, self.best = max(tried, key=lambda each: each[0])
        self._record([prospect], [max(gain, 0)])

    def add_by_prices(self, count: int) -> None:
        """Adds some prospects by their bounds, and shares the true gain among them by those."""
        seat_values, prices = self.best.seat_values.copy(), self.best.prices
        queue, added, bounds = self._queue(self._bounds(prices)), list[int](), []
        heapq.heapify(queue)
        while len(added) < count:
            _, tie, prospect = heapq.heappop(queue)
            papers, excess, own_price = self._best_papers(prospect, prices)
            if queue and (-excess, tie, prospect) > queue[0]:
                heapq.heappush(queue, (-excess, tie, prospect))
                continue
            cheapest = seat_values[papers].argmin(axis=1)
            seat_values[papers, cheapest] = self._rows[prospect, papers] - own_price
            prices[papers] = seat_values[papers].min(axis=1)
            added.append(prospect)
            bounds.append(excess)
        before, self.best = self.best, self._solve([*self.chosen, *added])
        share = max(self.best.total - before.total, 0) / (sum(bounds) or 1)
        self._record(added, [share * bound for bound in bounds])

    def _best_papers(self, prospect: int, prices: Floats) -> tuple[Ints, float, float]:
        """Returns the papers that a prospect would take, the excess, and the next paper's."""
        excess, load = self._rows[prospect] - prices, self._loads[prospect]
        papers, own_price = np.flatnonzero(excess > 0), 0.0
        if len(papers) > load:
            order = papers[np.argpartition(-excess[papers], load)]
            papers, own_price = order[:load], float(excess[order[load]])
        return papers, float(excess[papers].sum()), own_price

    def _bounds(self, prices: Floats) -> Floats:
        most, single = int(self._loads.max(initial=1)) or 1, prices.astype(np.float32)

        def of_block(rows: slice) -> Floats:
            lowest = np.partition(single - self._rows[rows], most - 1, axis=1)[:, :most]
            largest = (-np.sort(lowest, axis=1)).clip(0)
            is_taken = np.arange(most) < self._loads[rows, None]
            return np.asarray((largest * is_taken).sum(axis=1, dtype=np.float64))

        return np.concatenate([np.zeros(0), *on_all_blocks(of_block, self._rows.shape)])

    def _queue(self, bounds: Floats) -> list[tuple[float, float, int]]:
        return [(-float(bounds[each]), -float(self._alone[each]), each) for each in self.left]

    def _solve(self, recruits: list[int]) -> Assignment:
        loads = np.concatenate([self._member_loads, self._loads[recruits]])
        return best_assignment([self._members, self._rows[recruits].T], self._demand, loads)

    def _record(self, added: list[int], gains: list[float]) -> None:
        self.left.difference_update(added)
        columns = len(self._member_loads) + len(self.chosen) + np.arange(len(added))
        self.papers += (self.best.papers[self.best.reviewers == column] for column in columns)
        self.chosen += added
        self.gains += gains


def _floored(scores: Floats) -> Floats:
    """Returns a copy in which every pair that is allowed has a positive score."""
    floored = np.array(scores, np.float32, order="C")
    return np.maximum(floored, _LEAST_SCORE, out=floored, where=floored > -np.inf)
