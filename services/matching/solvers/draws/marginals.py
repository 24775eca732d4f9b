"""Each pair's probability, by perturbed maximization (Xu, Jecmen, Song and Fang, 2023).

    maximise  Σ score·x − curvature·x²,  with 0 ≤ x ≤ cap,  and every rule kept on average

Given the duals, x = clip(gain / (2·curvature), 0, cap). So the dual problem is smooth, and L-BFGS-B
solves it. Pairs are added by column generation, as in `flow`. Without `spread` the objective is
linear, so each round is a proximal step: the curvature penalises moving from the last round's x.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from peerage.services.matching.solvers import flow, rows
from peerage.services.matching.solvers.budget import ROUGH, Budget
from peerage.services.matching.solvers.pairs import merged, no_pairs
from peerage.services.matching.solvers.pricing import Pricer
from peerage.services.matching.solvers.problem import Prices, Problem
from peerage.services.matching.solvers.rows import Rows
from peerage.shared.numerics.arrays import Floats, Ints

_MOST_TAKEN_WHOLE = 200_000  # pairs
_SPARE_PER_PAPER = 16
_MOST_ROUNDS = 12
_ROUNDS_OF_PRICING = 6
_PROXIMAL_CURVATURE = 0.03  # of the scores' range


class Marginals(NamedTuple):
    pairs: Ints  # sorted: the pairs that were considered, without the kept pairs
    shares: Floats  # their probabilities, which keep the rules only approximately
    prices: Prices


def optimise(problem: Problem, budget: Budget) -> Marginals:
    """Returns the optimal probabilities, which do not depend on the seed."""
    pricer = Pricer(problem, np.random.default_rng(0))
    is_small = problem.scores.size <= _MOST_TAKEN_WHOLE
    count = math.ceil(int(problem.demand.max()) / problem.cap) + _SPARE_PER_PAPER
    prices = _first_prices(problem, budget)
    dual = _Dual(problem, pricer, prices)
    dual.add(
        pricer.best_for_papers(prices, problem.width if is_small else count, -np.inf, problem.kept)
    )
    seats = max(int(problem.demand.sum()), 1)
    for number in range(_MOST_ROUNDS):
        moved = dual.solve(steps=2000 if is_small else 40)
        is_grown = dual.add_rows()
        if number < _ROUNDS_OF_PRICING and not is_small:
            taken = merged(dual.pairs, problem.kept)
            better = pricer.best_for_papers(dual.prices(), count, 1e-3 * pricer.score_range, taken)
            dual.add(better)
            is_grown = len(better) > 0.01 * seats or number == 0
        if not is_grown and moved < (1e-4 if is_small else 0.02) * seats:
            break
        if budget.is_spent():
            break
    order = np.argsort(dual.pairs)
    return Marginals(dual.pairs[order], dual.shares[order], dual.prices())


def _first_prices(problem: Problem, budget: Budget) -> Prices:
    """Returns dual prices to start from: those of an assignment that is not randomised."""
    if problem.quotas and budget.calls_for_auction(problem.scores.size):
        from peerage.services.matching.solvers.auction import rounds

        quotas = (quota.name for quota in problem.quotas)
        outcome = rounds.solve(problem.with_only(*quotas), Budget(gap=ROUGH))
        if outcome.is_complete:
            return outcome.solution.prices
    return flow.solve(problem.with_only()).prices


class _Dual:
    """The dual problem, restricted to the pairs and the rows that have been added so far."""

    def __init__(self, problem: Problem, pricer: Pricer, start: Prices) -> None:
        self._problem, self._score_range = problem, pricer.score_range
        size = max(abs(pricer.low), abs(pricer.high))
        self._penalty = 4 * (
            pricer.score_range + size + problem.soft_rule_range
        )  # for each missing review
        self._rows = [*rows.basic(problem), *rows.needs(problem)]
        self._duals: Floats = np.concatenate([start.papers, start.reviewers])
        self.pairs = no_pairs()
        self.shares: Floats = np.zeros(0)

    def add(self, pairs: Ints) -> None:
        self.pairs = np.concatenate([self.pairs, pairs])
        self.shares = np.pad(self.shares, (0, len(pairs)))

    def add_rows(self) -> bool:
        """Adds the rows that the probabilities violate, and returns whether there were any."""
        pairs, shares = self.pairs[self.shares > 0], self.shares[self.shares > 0]
        new = [
            family.only(broken)
            for family in rows.crowded(self._problem, pairs, self._rows)
            if len(broken := np.flatnonzero(family.on(pairs) @ shares > family.upper + 1e-4))
        ]
        self._rows += new
        return bool(new)

    def prices(self) -> Prices:
        return rows.prices_of(self._problem, self._rows, self._all_duals())

    def solve(self, steps: int) -> float:
        """Takes up to `steps` steps of L-BFGS-B, and returns how much probability they moved."""
        problem, pairs, cap = self._problem, self.pairs, float(self._problem.cap)
        entries = sparse.vstack([family.on(pairs) for family in self._rows], format="csr")
        which, limits, lowest, highest = _sides(self._rows, self._penalty)
        curvature = (
            problem.curvature(pairs) if problem.spread else _PROXIMAL_CURVATURE * self._score_range
        )
        scores = problem.scores_of(pairs) + (0 if problem.spread else 2 * curvature * self.shares)
        # Precondition: scale each dual by how strongly its row's sum responds to it.
        answer = entries @ (((self.shares > 0) + 0.1) / (2 * curvature))
        scale = 1 / np.sqrt(answer[which] + 1 / self._score_range)

        def shares_at(scaled: Floats) -> tuple[Floats, Floats]:
            gains = scores - np.bincount(which, scaled * scale, entries.shape[0]) @ entries
            return np.clip(gains / (2 * curvature), 0, cap), gains

        def dual(scaled: Floats) -> tuple[float, Floats]:
            x, gains = shares_at(scaled)
            value = x @ (gains - curvature * x) + (scaled * scale) @ limits
            return float(value), (limits - (entries @ x)[which]) * scale

        result = optimize.minimize(
            dual,
            self._all_duals()[which].clip(lowest, highest) / scale,
            jac=True,
            method="L-BFGS-B",
            bounds=optimize.Bounds(lowest / scale, highest / scale),
            options={
                "maxiter": steps,
                "ftol": 0,
                "gtol": 1e-6 * math.sqrt(self._score_range),
                "maxcor": 6,
            },
        )
        self._duals = np.bincount(which, result.x * scale, entries.shape[0]).astype(np.float64)
        before, self.shares = self.shares, shares_at(result.x)[0]
        return float(np.abs(self.shares - before).sum())

    def _all_duals(self) -> Floats:
        size = sum(len(family.keys) for family in self._rows)
        return np.pad(self._duals, (0, size - len(self._duals)))


def _sides(families: list[Rows], penalty: float) -> tuple[Ints, Floats, Floats, Floats]:
    """Returns the dual variables: each one's row, right-hand side, lower bound and upper bound.

    A row has a nonnegative variable for its upper limit and a nonpositive one for its lower limit.
    An equation has a single variable of either sign. No variable exceeds its row's penalty in size.
    """
    lower, upper, prices = [], [], []
    for family in families:
        least = family.lower.astype(float)
        for slack in family.slacks:
            least[slack.rows] -= slack.upper * (slack.cost == 0) if slack.sign > 0 else 0
        soft = [slack.cost for slack in family.slacks if 0 < slack.cost < np.inf]
        lower.append(least)
        upper.append(family.upper)
        prices.append(np.full(len(least), soft[0] if soft else penalty))
    least, most, price = (np.concatenate(side) for side in (lower, upper, prices))
    above, below = np.flatnonzero(most < np.inf), np.flatnonzero((least > 0) & (least < most))
    return (
        np.concatenate([above, below]),
        np.concatenate([most[above], least[below]]),
        np.concatenate([np.where(least == most, -price, 0)[above], -price[below]]),
        np.concatenate([price[above], np.zeros(len(below))]),
    )
