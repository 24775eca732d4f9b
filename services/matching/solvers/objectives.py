"""Solving for the objective that the settings name, and having the result checked."""

import time
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Protocol

import numpy as np

from peerage.services.matching.solvers import check
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.check import Verdict
from peerage.services.matching.solvers.problem import Problem, Solution, SolverResult
from peerage.services.matching.solvers.total import Totals
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.errors import BadInputError, Fault, listed


class Solver(Protocol):
    """The function `solve` of an objective's module, which is imported when it is first used."""

    def __call__(self, problem: Problem, start: Solution, budget: Budget) -> SolverResult | None:
        """Returns the best assignment by this objective, or None to leave `start` as it is.

        `start` has the highest total, and is complete: any seat that it had to leave open has been
        taken out of `problem`. The result must be complete too, and keep all the problem's rules.
        """


@dataclass
class Solved:
    """A verified solution, with its bound, its time and what each rule and setting cost."""

    totals: Totals
    solution: Solution
    verdict: Verdict
    bound: float  # on the total
    optimal: bool
    seconds: float = 0
    costs: dict[str, float] = field(default_factory=dict)

    @property
    def short(self) -> bool:
        """Whether any review is missing.

        A lottery that falls short at all does, even if this draw does not.
        """
        return bool(self.verdict.missing or self.totals.problem.missing(self.solution.pairs))


def budget_of(settings: MatchingSettings) -> Budget:
    return Budget(settings.time_limit, settings.gap, settings.seed)


def best_total(problem: Problem, budget: Budget) -> Solved:
    """Returns the verified assignment with the highest total, under all the problem's rules."""
    if problem.cap < 1 and not problem.is_flow:
        raise BadInputError(
            f"matching.max_probability cannot be combined with {listed(problem.rules)} together: "
            "a random draw can keep only rules of which no reviewer falls under two.",
            [Fault(field="matching.max_probability", message="must be 1 under these rules")],
        )
    started = time.perf_counter()
    totals = Totals(problem, budget)
    solution = totals.best()
    verdict = check.verify(problem, solution)
    seconds = time.perf_counter() - started
    return Solved(totals, solution, verdict, verdict.bound, verdict.optimal, seconds)


def best(problem: Problem, settings: MatchingSettings, budget: Budget) -> Solved:
    """Returns the verified assignment that is best by the settings, with its costs."""
    solved = best_total(problem, budget)
    if solved.short and not settings.allow_shortfall:
        return solved
    if problem.cap < 1:
        certain = best_total(problem.with_only(*problem.rules), budget)
        solved.bound = max(certain.bound, solved.verdict.total)
        solved.optimal = False
        solved.costs = _costs(certain) | {
            "max_probability": certain.verdict.total - solved.verdict.value
        }
        return solved
    return _with_objective(solved, settings, budget)


def _with_objective(start: Solved, settings: MatchingSettings, budget: Budget) -> Solved:
    """Goes on from the highest total to what the settings ask for, and verifies the result."""
    started = time.perf_counter()
    problem = _without_shortage(start.totals.problem, start.solution)
    result: SolverResult | None
    if settings.min_paper_score is not None:
        from peerage.services.matching.solvers.floors import solve_near_floor

        setting = "min_paper_score"
        result = solve_near_floor(problem, start.solution, settings.min_paper_score, budget)
    else:
        setting = "objective"
        result = _solver(settings.objective)(problem, start.solution, budget)
    if result is None:
        return replace(start, costs=_costs(start))

    verdict = check.verify(replace(problem, floors=result.floors), result.solution)
    if verdict.missing:
        raise check.BrokenRuleError("reviews are missing that the highest total had")
    seconds = start.seconds + time.perf_counter() - started
    bound = verdict.bound if result.floors and result.floors.hard else start.bound
    return Solved(
        start.totals,
        result.solution,
        verdict,
        bound=max(bound, verdict.total),
        optimal=verdict.optimal and result.settled,
        seconds=seconds,
        costs=_costs(start) | {setting: max(start.verdict.total - verdict.total, 0)},
    )


def _solver(objective: str) -> Solver:
    solve: Solver = import_module(f"{__package__}.{objective.replace('-', '_')}").solve
    return solve


def _without_shortage(problem: Problem, start: Solution) -> Problem:
    """Returns the problem with only the seats and the minimum loads that `start` fills."""
    panel, load = problem.counts(start.pairs)
    return replace(problem, demand=panel, min_load=np.minimum(problem.min_load, load))


def _costs(solved: Solved) -> dict[str, float]:
    """Returns what each rule takes from the total.

    With seats open, totals cannot be compared, so there are none.
    """
    totals = solved.totals
    problem = totals.problem
    if solved.short or not problem.rules:
        return {}
    free = problem.value(totals.under().pairs)
    costs = {rule: free - problem.value(totals.under(rule).pairs) for rule in problem.rules}
    if len(costs) > 1:
        costs["all rules"] = free - solved.verdict.total
    return {rule: max(cost, 0) for rule, cost in costs.items()}
