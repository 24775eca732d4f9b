"""A lottery over a few whole assignments, for rules so tight that mending a draw can fail.

This is column generation. A linear program weights the assignments so that no pair exceeds the cap,
and each pair is as near as possible to its wanted probability. Its duals are the scores for finding
the next assignment.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import optimize, sparse

from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.pricing import extremes
from peerage.services.matching.solvers.problem import FORBIDDEN, Lottery, Problem
from peerage.services.matching.solvers.total import TotalSolver
from peerage.shared.numerics.arrays import Floats, Ints

_MOST_ASSIGNMENTS = 120
_ENOUGH_ASSIGNMENTS = 16  # once no pair exceeds the cap
_OVER_THE_CAP = 100.0  # the cost of exceeding the cap, relative to exceeding a wanted probability


def draw(
    problem: Problem, wanted: Lottery, known: list[Ints], rng: np.random.Generator, budget: Budget
) -> tuple[Ints, Lottery] | None:
    """Returns a complete assignment and its lottery, or None if none is found under the cap.

    `known` has any complete assignments to start from.
    """
    certain = problem.unrandomised()
    low, high = extremes(problem.scores)
    pool = list(known) or [TotalSolver(certain, budget).best().pairs]
    if problem.missing(pool[0]):
        return None
    while True:
        pairs = np.setdiff1d(merged(*pool), problem.kept)
        has = sparse.csr_array(np.array([np.isin(pairs, each) for each in pool], float).T)
        weights, duals, worst = _weigh(problem, wanted, pairs, has, pool, high - low or 1)
        chances = has @ weights
        is_capped = chances.max(initial=0) <= problem.cap + 1e-7
        most = _ENOUGH_ASSIGNMENTS if is_capped else _MOST_ASSIGNMENTS
        if len(pool) >= most or budget.is_spent():
            break
        # A pair outside the wanted lottery exceeds its probability, 0, as soon as it is used.
        unit = np.float32(high - low or 1)
        scores = np.where(np.isfinite(problem.scores), -unit, np.float32(FORBIDDEN))
        scores.flat[wanted.pairs] = 0
        scores.flat[pairs] = -duals * unit
        priced = replace(certain, scores=scores)
        # Only an exact search can show that no further assignment would help to keep the cap.
        efforts = [budget] if is_capped else [budget, replace(budget, gap=Budget.gap)]
        tried = (TotalSolver(priced, effort).best().pairs for effort in efforts)
        helpful = (
            n for n in tried if not problem.missing(n) and priced.value(n) > (1e-6 - worst) * unit
        )
        if (new := next(helpful, None)) is None:
            break
        pool.append(new)
    if not is_capped:
        return None
    has_chance = chances > 1e-9
    capped = chances[has_chance].clip(max=float(problem.cap))
    lottery = replace(problem.lottery(pairs[has_chance], capped), among=int((weights > 0).sum()))
    return pool[rng.choice(len(pool), p=weights)], lottery


def _weigh(
    problem: Problem,
    wanted: Lottery,
    pairs: Ints,
    has: sparse.csr_array,
    pool: list[Ints],
    score_range: float,
) -> tuple[Floats, Floats, float]:
    """Returns the assignments' weights, each pair's dual, and the cost a new one must beat."""
    at = np.searchsorted(wanted.pairs, pairs).clip(max=len(wanted.pairs) - 1)
    targets = np.where(wanted.pairs[at] == pairs, wanted.probabilities[at], 0)
    size = len(pairs)
    soft = [(problem.penalties(each) - problem.rewards(each)) / score_range for each in pool]
    limits: Any = sparse.hstack([sparse.vstack([has, has]), -sparse.eye_array(2 * size)])
    result = optimize.linprog(
        np.concatenate([soft, np.ones(size), np.full(size, _OVER_THE_CAP)]),
        A_ub=limits,
        b_ub=np.concatenate([targets, np.full(size, float(problem.cap))]),
        A_eq=[np.arange(len(pool) + 2 * size) < len(pool)],
        b_eq=[1],
    )
    assert result.x is not None
    weights = np.where(result.x[: len(pool)] > 1e-8, result.x[: len(pool)], 0)
    duals = -result.ineqlin.marginals.reshape(2, size).sum(axis=0)
    return weights / weights.sum(), duals, float(result.eqlin.marginals[0])
