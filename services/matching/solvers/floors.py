"""Solves with a floor under each paper's sum of scores, to lift badly served papers."""

from dataclasses import replace

import numpy as np

from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.pricing import best_sums
from peerage.services.matching.solvers.problem import Floors, Problem, Solution, SolverResult
from peerage.services.matching.solvers.search import Search
from peerage.services.matching.solvers.total import by_auction
from peerage.shared.numerics.arrays import Floats

_SHORTFALL_WEIGHT = 1000.0  # the penalty per point below a floor that not every paper can reach


def solve_near_floor(
    problem: Problem, start: Solution, floor: float, budget: Budget
) -> SolverResult:
    """Returns the highest total with every paper at the floor, or as near to it as possible."""
    levels = np.minimum(floor, best_sums(problem))
    result, _ = solve_on_hard_floor(problem, levels, start, budget)
    if result:
        return result
    floors = Floors(levels[None], np.array([_SHORTFALL_WEIGHT]))
    return solve_with_soft_floors(problem, floors, start, budget)


def solve_on_hard_floor(
    problem: Problem, levels: Floats, start: Solution, budget: Budget, is_trial: bool = False
) -> tuple[SolverResult | None, bool]:
    """Returns the highest total at which every paper reaches its level, or None if none is found.

    The second value says whether it is proven that none exists. A trial on a large problem uses
    only the auction, as `Search` could take minutes.
    """
    floors = hard_floor(problem, levels)
    floored = replace(problem, floors=floors)
    if auctioned := by_auction(floored, budget, may_search=not is_trial):
        return SolverResult(auctioned, floors), False
    if is_trial and budget.calls_for_auction(problem.scores.size):
        return None, False
    search = Search(floored, start, budget)
    solution = search.run()
    met = np.isfinite(floored.value(solution.pairs)) and not floored.missing(solution.pairs)
    return SolverResult(solution, floors) if met else None, search.impossible


def solve_with_soft_floors(
    problem: Problem, floors: Floors, start: Solution, budget: Budget
) -> SolverResult:
    """Returns the assignment with the highest total, less the penalties for being under floors."""
    floored = replace(problem, floors=floors)
    return SolverResult(by_auction(floored, budget) or Search(floored, start, budget).run(), floors)


def hard_floor(problem: Problem, levels: Floats) -> Floors:
    return Floors(np.where(problem.demand > 0, levels, 0)[None], np.array([np.inf]))
