"""The auction's main loop: rounds of bidding, until the assignment is near its bound."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.auction import bidding, market, reverse
from peerage.services.matching.solvers.auction.dual_bound import bound_at
from peerage.services.matching.solvers.budget import Budget, OutOfTimeError
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import Problem, Solution
from peerage.services.matching.solvers.repair import without_breaches
from peerage.shared.numerics.arrays import Floats, Ints

_MOST_ROUNDS = 4
_BIDS_PER_SEAT = 5  # After this many, prices are rising too slowly, so the step is doubled.
_MOST_DOUBLINGS = 6
_MOST_SUBGRADIENT_STEPS = 12
_DEPTHS = 0.02 * 2 ** np.arange(8)  # how far below 0 a price may fall, in value ranges
_SAMPLED_PAPERS = 256


class AuctionResult(NamedTuple):
    solution: Solution  # It keeps the hard rules, but may leave seats open that could be filled.
    is_complete: bool  # and it reaches every hard floor
    is_near: bool  # within the budget's gap of its bound


def solve(problem: Problem, budget: Budget) -> AuctionResult:
    """Returns the best assignment that the auction finds, with the prices of the lowest bound."""
    auction = _Auction(problem, budget)
    with suppress(OutOfTimeError):
        for number in range(_MOST_ROUNDS):
            if not auction.play_round(subgradient_steps=_MOST_SUBGRADIENT_STEPS if number else 1):
                break
    solution = Solution(auction.pairs, auction.dual.prices)
    return AuctionResult(solution, auction.value > -np.inf, auction.is_near())


class _Auction:
    """The state of an auction, with the best assignment and the lowest bound so far."""

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self._problem, self._budget = problem, budget
        self._gap = budget.gap_for(problem.scores.size)
        self._range, typical = _scale(problem.scores)
        weights = problem.floors.weights if problem.floors else np.zeros(0)
        value_range = self._range * (1 + weights[weights < np.inf].sum()) + problem.soft_rule_range
        self._step = float(np.clip(1.5 * self._gap * typical / self._range, 1e-4, 1.5e-3))
        self._step *= self._range
        self._rules = market.rules_of(problem, value_range)
        self._rings = market.ring_rules_of(problem)
        self._state = market.opening_state(problem)
        self.pairs, self.value = problem.kept, -np.inf
        self.dual = bound_at(problem, self._rules, self._state)

    def play_round(self, subgradient_steps: int) -> bool:
        """Runs a forward and a reverse auction. Returns whether another round is needed."""
        state = self._state
        if not self._bid():
            return False
        after_bidding = state.prices.copy()
        self._sell_empty_slots()
        self._keep_if_better(self._seated())
        if self.value == -np.inf:
            return False
        # The forward auction leaves prices a little too high, and the reverse auction too low.
        self._tighten_bound((after_bidding + state.prices) / 2, subgradient_steps)
        self._step /= 1.5
        return not self.is_near()

    def is_near(self) -> bool:
        problem = self._problem
        constant = problem.scores_of(problem.kept).sum()
        if problem.coverage:
            constant += problem.coverage.reward * len(problem.coverage.needs)
        bound = self.dual.bound + constant
        return bool(bound - self.value <= self._gap * abs(bound))

    def _bid(self) -> bool:
        """Runs the forward auction, and returns whether every paper stopped bidding."""
        rules = self._rules
        waiting, most = rules.seats > 0, _BIDS_PER_SEAT * int(rules.seats.sum())
        for doublings in range(_MOST_DOUBLINGS):
            self._budget.left()
            step = self._step * 2**doublings
            bidding.run(rules, self._rings, self._state, waiting, step, most)
            if not waiting.any():
                return True
        return False

    def _sell_empty_slots(self) -> None:
        """Runs the reverse auction, at ever lower prices until the minimum loads are met."""
        problem, state = self._problem, self._state
        for depth in _DEPTHS * self._rules.value_range:
            listings = market.listings_of(state)
            reverse.run(self._rules, self._rings, state, listings, self._step / 2, depth)
            if not problem.remaining(self._seated())[1].any():
                return
            self._budget.left()
            bound_at(problem, self._rules, state)  # Shortlist the reviewers who got cheaper.

    def _tighten_bound(self, prices: Floats, steps: int) -> None:
        """Lowers the bound by subgradient steps, which raise the prices of overloaded reviewers."""
        problem = self._problem
        _, least, most = problem.remaining(problem.kept)
        momentum, size, before = np.zeros(len(prices)), 2e-3 * self._range, np.inf
        for _ in range(steps):
            dual = bound_at(problem, self._rules, self._state._replace(prices=prices))
            self.dual = min(self.dual, dual, key=lambda each: each.bound)
            if self.is_near():
                return
            size, before = size * (0.85 if dual.bound < before else 0.5), dual.bound
            usual = np.where(prices == 0, dual.loads.clip(least, most), most)
            momentum = momentum / 2 + dual.loads - np.where(prices < 0, least, usual)
            moved = prices + size * momentum
            prices = np.where(moved * np.sign(prices) < 0, 0, moved).astype(np.float32)

    def _seated(self) -> Ints:
        papers, seats = np.nonzero(self._state.panels != market.EMPTY)
        pairs = papers * self._problem.width + self._state.panels[papers, seats]
        return merged(pairs, self._problem.kept)

    def _keep_if_better(self, pairs: Ints) -> None:
        pairs = without_breaches(self._problem, pairs)
        value = -np.inf if self._problem.missing(pairs) else self._problem.value(pairs)
        if value >= self.value:
            self.pairs, self.value = pairs, value


def _scale(scores: Floats) -> tuple[float, float]:
    """Estimates from a sample the scores' range, and the size of a paper's best score."""
    sample = scores[:: len(scores) // _SAMPLED_PAPERS + 1]
    sample = sample[np.isfinite(sample).any(axis=1)]
    if not len(sample):
        return 1, 1
    extent = float(np.ptp(sample[np.isfinite(sample)])) or 1
    return extent, float(np.abs(sample.max(axis=1)).mean())
