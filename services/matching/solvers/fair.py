"""The objective `fair`: maximise the lowest paper's sum of scores, and then the total.

It bisects on a floor under all papers' sums, as a max-min MILP has too weak a relaxation to finish.
The search starts from the lowest sum that `concave` reaches, so it never ends below that sum.
"""

from dataclasses import replace

import numpy as np

from peerage.services.matching.solvers import concave, floors
from peerage.services.matching.solvers.budget import ROUGH, Budget
from peerage.services.matching.solvers.pricing import best_sums, extremes
from peerage.services.matching.solvers.problem import Problem, Solution, SolverResult

_MOST_TRIALS = 24


def solve(problem: Problem, start: Solution, budget: Budget) -> SolverResult:
    """Returns the best assignment on the highest floor that every paper was found to reach."""
    best = SolverResult(start)
    reached = worst_sum(problem, start)
    ceiling = float(best_sums(problem)[problem.demand > 0].min(initial=np.inf))
    low, high = extremes(problem.scores)
    step = 1e-6 * (high - low or 1)
    if ceiling - reached >= step:
        best = _with_concave(problem, start, budget)
        reached = worst_sum(problem, best.solution)
    precision = max(step, budget.gap_for(problem.scores.size) * abs(reached))
    ceiling_is_proven = True
    rough = replace(budget, gap=ROUGH)
    for trial in range(_MOST_TRIALS):
        if ceiling - reached < precision or rough.ran_out:
            break
        floor = _floor_to_try(trial, reached, ceiling, precision)
        levels = np.full(len(problem.demand), floor)
        result, impossible = floors.solve_on_hard_floor(
            problem, levels, best.solution, rough, is_trial=True
        )
        if result:
            best = result
            reached = worst_sum(problem, result.solution)
        else:
            ceiling = floor - step / 2
            ceiling_is_proven = impossible
    budget.ran_out |= rough.ran_out
    if best.floors and not best.solution.proven:
        levels = np.full(len(problem.demand), reached)
        least = problem.value(best.solution.pairs) - step
        result, _ = floors.solve_on_hard_floor(
            problem, levels, best.solution, budget, is_trial=True
        )
        if result and problem.value(result.solution.pairs) >= least:
            best = result
    room_left = ceiling - reached >= precision
    return replace(best, settled=ceiling_is_proven and not room_left)


def _with_concave(problem: Problem, start: Solution, budget: Budget) -> SolverResult:
    """Returns `concave`'s assignment with its lowest sum as floor, unless `start` is as fair."""
    pairs = concave.solve(problem, start, budget).solution.pairs
    lifted = replace(start, pairs=pairs, proven=False)
    floor = worst_sum(problem, lifted)
    if floor <= worst_sum(problem, start):
        return SolverResult(start)
    return SolverResult(lifted, floors.hard_floor(problem, np.full(len(problem.demand), floor)))


def worst_sum(problem: Problem, solution: Solution) -> float:
    """Returns the lowest sum of scores among the papers that need reviewers."""
    return float(problem.sums(solution.pairs)[problem.demand > 0].min(initial=np.inf))


def _floor_to_try(trial: int, reached: float, ceiling: float, precision: float) -> float:
    if trial == 0:  # The ceiling is often met.
        return ceiling
    if trial % 3 == 0:  # With tied scores, the floor just reached is often the highest possible.
        return reached + precision
    return (reached + ceiling) / 2
