"""The objective `concave`: diminishing returns on each paper's sum of scores.

A paper's utility approximates the logarithm of its sum, and is piecewise linear. The range from the
mean score to the median of papers' best possible scores has eight segments, and the k-th has slope
8 / k. Each breakpoint is a soft floor.
"""

import numpy as np

from peerage.services.matching.solvers import floors
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.pricing import best_sums
from peerage.services.matching.solvers.problem import Floors, Problem, Solution, SolverResult
from peerage.shared.numerics.arrays import Floats, row_blocks

_LEVELS = 8


def solve(problem: Problem, start: Solution, budget: Budget) -> SolverResult:
    """Returns the assignment with the highest sum of papers' utilities."""
    served = problem.demand > 0
    low = _mean_allowed_score(problem.scores)
    top = np.median(best_sums(problem)[served] / problem.demand[served]) if served.any() else low
    top = max(top, low)
    steps = np.arange(_LEVELS - 1, 0, -1)
    levels = np.outer(low + (top - low) * steps / _LEVELS, problem.demand)
    weights = np.diff(_LEVELS / steps, prepend=1)
    return floors.solve_with_soft_floors(problem, Floors(levels, weights), start, budget)


def _mean_allowed_score(scores: Floats) -> float:
    allowed = (scores[rows][np.isfinite(scores[rows])] for rows in row_blocks(scores.shape))
    total, count = np.sum([(block.sum(dtype=np.float64), len(block)) for block in allowed], axis=0)
    return float(total / max(count, 1))
