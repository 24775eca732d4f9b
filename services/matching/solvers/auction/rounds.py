"""Rounds of the auction, until the assignment is near enough to its bound."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.auction import bidding, clearance, market
from peerage.services.matching.solvers.auction.appraisal import appraise
from peerage.services.matching.solvers.budget import Budget, OutOfTimeError
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import Problem, Solution
from peerage.services.matching.solvers.repair import stripped
from peerage.shared.numerics.arrays import Floats, Ints

_MOST_ROUNDS = 4
_BIDS_PER_SEAT = 5  # After so many, prices are rising too slowly, and the step is doubled.
_MOST_DOUBLINGS = 6
_MOST_POLISHINGS = 12
_DEPTHS = 0.02 * 2 ** np.arange(8)  # how far below 0 a price may fall, in reaches
_SAMPLED_PAPERS = 256


class Outcome(NamedTuple):
    solution: Solution  # It keeps the hard rules, but may fall short where it need not.
    is_complete: bool  # and on the floors that must hold
    is_near: bool  # to its bound


def solve(problem: Problem, budget: Budget) -> Outcome:
    """Returns the best assignment that the auction finds, with the prices of the lowest bound."""
    auction = _Auction(problem, budget)
    with suppress(OutOfTimeError):
        for number in range(_MOST_ROUNDS):
            if not auction.play_round(polishings=_MOST_POLISHINGS if number else 1):
                break
    solution = Solution(auction.pairs, auction.appraisal.prices)
    return Outcome(solution, auction.value > -np.inf, auction.is_near())


class _Auction:
    """The state of an auction, with the best assignment and the lowest bound so far."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self._problem, self._budget = problem, budget
        self._gap = budget.gap_for(problem.scores.size)
        self._range, typical = _scale(problem.scores)
        weights = problem.floors.weights if problem.floors else np.zeros(0)
        reach = self._range * (1 + weights[weights < np.inf].sum()) + problem.stakes
        self._step = float(np.clip(1.5 * self._gap * typical / self._range, 1e-4, 1.5e-3))
        self._step *= self._range
        self._rules = market.rules_of(problem, reach)
        self._reviewing = market.reviewing_of(problem)
        self._state = market.opening_state(problem)
        self.pairs, self.value = problem.kept, -np.inf
        self.appraisal = appraise(problem, self._rules, self._state)

    def play_round(self, polishings: int) -> bool:
        """Lets every paper bid, and sells what is left. Returns whether to play again."""
        state = self._state
        if not self._bid():
            return False
        after_bidding = state.prices.copy()
        self._clear()
        self._keep_if_better(self._seated())
        if self.value == -np.inf:
            return False
        # Bidding leaves prices a little too high, and clearing a little too low.
        self._polish((after_bidding + state.prices) / 2, polishings)
        self._step /= 1.5
        return not self.is_near()

    def is_near(self) -> bool:
        problem = self._problem
        constant = problem.scores_of(problem.kept).sum()
        if problem.coverage:
            constant += problem.coverage.reward * len(problem.coverage.needs)
        bound = self.appraisal.bound + constant
        return bool(bound - self.value <= self._gap * abs(bound))

    def _bid(self) -> bool:
        """Returns whether the bidding came to an end."""
        rules = self._rules
        waiting, most = rules.seats > 0, _BIDS_PER_SEAT * int(rules.seats.sum())
        for doublings in range(_MOST_DOUBLINGS):
            self._budget.left()
            step = self._step * 2**doublings
            bidding.run(rules, self._reviewing, self._state, waiting, step, most)
            if not waiting.any():
                return True
        return False

    def _clear(self) -> None:
        """Sells the empty slots, at ever lower prices while minimum loads are not met."""
        problem, state = self._problem, self._state
        for depth in _DEPTHS * self._rules.reach:
            watchers = market.watchers_of(state)
            clearance.run(self._rules, self._reviewing, state, watchers, self._step / 2, depth)
            if not problem.remaining(self._seated())[1].any():
                return
            self._budget.left()
            appraise(problem, self._rules, state)  # Papers notice those who have become cheap.

    def _polish(self, prices: Floats, steps: int) -> None:
        """Lowers the bound by subgradient steps: whom too many papers want gets dearer."""
        problem = self._problem
        _, least, most = problem.remaining(problem.kept)
        push, size, before = np.zeros(len(prices)), 2e-3 * self._range, np.inf
        for _ in range(steps):
            appraisal = appraise(problem, self._rules, self._state._replace(prices=prices))
            self.appraisal = min(self.appraisal, appraisal, key=lambda each: each.bound)
            if self.is_near():
                return
            size, before = size * (0.85 if appraisal.bound < before else 0.5), appraisal.bound
            usual = np.where(prices == 0, appraisal.loads.clip(least, most), most)
            push = push / 2 + appraisal.loads - np.where(prices < 0, least, usual)
            moved = prices + size * push
            prices = np.where(moved * np.sign(prices) < 0, 0, moved).astype(np.float32)

    def _seated(self) -> Ints:
        papers, seats = np.nonzero(self._state.panels != market.EMPTY)
        pairs = papers * self._problem.width + self._state.panels[papers, seats]
        return merged(pairs, self._problem.kept)

    def _keep_if_better(self, pairs: Ints) -> None:
        pairs = stripped(self._problem, pairs)
        value = -np.inf if self._problem.missing(pairs) else self._problem.value(pairs)
        if value >= self.value:
            self.pairs, self.value = pairs, value


def _scale(scores: Floats) -> tuple[float, float]:
    """Returns about the range of the scores, and the size of a paper's best one."""
    sample = scores[:: len(scores) // _SAMPLED_PAPERS + 1]
    sample = sample[np.isfinite(sample).any(axis=1)]
    if not len(sample):
        return 1, 1
    extent = float(np.ptp(sample[np.isfinite(sample)])) or 1
    return extent, float(np.abs(sample.max(axis=1)).mean())
