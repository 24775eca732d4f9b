"""Objectives that lift weakly served papers. Each is floors on papers' sums.

They start from the assignment with the highest total. If that falls short, its open seats stay
where they are.
"""

from dataclasses import dataclass, replace

import numpy as np

from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.candidates import best_sums, extremes
from peerage.services.matching.solvers.problem import Floors, Problem, Solution
from peerage.services.matching.solvers.search import Search
from peerage.shared.numerics.arrays import Floats, row_blocks

_MOST_TRIALS = 24
_LEVELS = 8
_SHORTFALL_WEIGHT = 1000.0  # of a floor that cannot be met everywhere


@dataclass(frozen=True)
class Lifted:
    problem: Problem  # with the floors that the solution is the best under
    solution: Solution
    settled: bool = True  # No higher floor was left untried.


def fair(problem: Problem, start: Solution, budget: Budget) -> Lifted:
    """The highest worst paper, then the highest total: by a search over floors.

    A direct max-min MILP has too weak a relaxation to finish.
    """
    problem = _without_shortage(problem, start)
    best, reached = Lifted(problem, start), worst(problem, start)
    ceiling = float(best_sums(problem)[problem.demand > 0].min(initial=np.inf))
    low, high = extremes(problem.scores)
    step = 1e-6 * (high - low or 1)
    precision = max(step, budget.gap * abs(reached) * min(1, problem.scores.size / 2e6))
    certain, rough = True, replace(budget, gap=1)  # A trial only has to meet its floor.
    for trial in range(_MOST_TRIALS):
        if ceiling - reached < precision or rough.ran_out:
            break
        # The ceiling is often met. And where scores tie, the floor just met is often the last.
        floor = (
            (ceiling, reached + precision)[trial > 0] if trial % 3 == 0 else (reached + ceiling) / 2
        )
        found, impossible = _on_floor(
            problem, np.full(len(problem.demand), floor), best.solution, rough
        )
        if found:
            best, reached = found, worst(problem, found.solution)
        else:
            ceiling, certain = floor - step / 2, impossible
    budget.ran_out |= rough.ran_out
    if best.problem.floors and not best.solution.proven:
        levels = np.full(len(problem.demand), reached)
        best = _on_floor(problem, levels, best.solution, budget)[0] or best
    return replace(best, settled=certain and not ceiling - reached >= precision)


def above_floor(problem: Problem, start: Solution, floor: float, budget: Budget) -> Lifted:
    """The highest total with every paper on the floor, or as near to it as can be."""
    problem = _without_shortage(problem, start)
    levels = np.minimum(floor, best_sums(problem))
    if found := _on_floor(problem, levels, start, budget)[0]:
        return found
    return _under(problem, Floors(levels[None], np.array([_SHORTFALL_WEIGHT])), start, budget)


def concave(problem: Problem, start: Solution, budget: Budget) -> Lifted:
    """A paper's utility is about the logarithm of its sum, up to the median of papers' best sums.

    From the mean score up to that median are eight steps. In the k-th, a point counts 8 / k times.
    """
    problem = _without_shortage(problem, start)
    served, low = problem.demand > 0, _mean(problem.scores)
    top = np.median(best_sums(problem)[served] / problem.demand[served]) if served.any() else low
    top = max(top, low)
    steps = np.arange(_LEVELS - 1, 0, -1)
    levels = np.outer(low + (top - low) * steps / _LEVELS, problem.demand)
    return _under(problem, Floors(levels, np.diff(_LEVELS / steps, prepend=1)), start, budget)


def worst(problem: Problem, solution: Solution) -> float:
    return float(problem.sums(solution.pairs)[problem.demand > 0].min(initial=np.inf))


def _on_floor(
    problem: Problem, levels: Floats, start: Solution, budget: Budget
) -> tuple[Lifted | None, bool]:
    """None if the floor was not met; and whether it is proven that it cannot be."""
    floors = Floors(np.where(problem.demand > 0, levels, 0)[None], np.array([np.inf]))
    floored = replace(problem, floors=floors)
    search = Search(floored, start, budget)
    solution = search.run()
    met = np.isfinite(floored.value(solution.pairs)) and not floored.missing(solution.pairs)
    return Lifted(floored, solution) if met else None, search.impossible


def _under(problem: Problem, floors: Floors, start: Solution, budget: Budget) -> Lifted:
    floored = replace(problem, floors=floors)
    return Lifted(floored, Search(floored, start, budget).run())


def _without_shortage(problem: Problem, start: Solution) -> Problem:
    panel, load = problem.counts(start.pairs)
    return replace(problem, demand=panel, min_load=np.minimum(problem.min_load, load))


def _mean(scores: Floats) -> float:
    allowed = (scores[rows][np.isfinite(scores[rows])] for rows in row_blocks(scores.shape))
    total, count = np.sum([(block.sum(dtype=np.float64), len(block)) for block in allowed], axis=0)
    return float(total / max(count, 1))
