"""Solving for the objective that the settings name, and having the result checked."""

import time
from dataclasses import dataclass, field, replace
from importlib import import_module
from types import ModuleType
from typing import Protocol

import numpy as np

from peerage.services.matching.solvers import check
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.check import Verdict
from peerage.services.matching.solvers.problem import Problem, Solution, SolverResult
from peerage.services.matching.solvers.total import Totals
from peerage.shared.api.settings import MatchingSettings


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
    undrawn: int = 0  # seats that were filled for certain, as too few could take them

    @property
    def short(self) -> bool:
        """Whether any review is missing.

        A lottery that falls short at all does, even if this draw does not.
        """
        return bool(self.verdict.missing or self.totals.problem.missing(self.solution.pairs))


def budget_of(settings: MatchingSettings) -> Budget:
    return Budget(settings.time_limit, settings.gap, settings.seed or 0, settings.allow_shortfall)


def best_total(problem: Problem, budget: Budget) -> Solved:
    """Returns the verified assignment with the highest total, under all the problem's rules."""
    started = time.perf_counter()
    totals = Totals(problem, budget)
    is_flow_or_certain = problem.is_flow or not problem.is_drawn
    solution = totals.best() if is_flow_or_certain else _drawing().solve(problem, budget)
    verdict = check.verify(problem, solution)
    solved = Solved(
        totals, solution, verdict, _on_total(problem, solution, verdict), verdict.optimal
    )
    if solved.short and not is_flow_or_certain:
        totals.impossible = _drawing().is_impossible(problem)
    solved.seconds = time.perf_counter() - started
    return solved


def best(problem: Problem, settings: MatchingSettings, budget: Budget) -> Solved:
    """Returns the verified assignment that is best by the settings, with its costs."""
    solved = best_total(problem, budget)
    if solved.short and not settings.allow_shortfall:
        return solved
    if problem.is_drawn:
        return _beside_certainty(solved, budget)
    return _with_objective(solved, settings, budget)


def _drawing() -> ModuleType:
    """Returns the module, which needs more of SciPy than most runs have time to import."""
    return import_module(f"{__package__}.draws.drawing")


def _on_total(problem: Problem, solution: Solution, verdict: Verdict) -> float:
    """Returns a bound on the total of any assignment that pays no more for soft rules."""
    return verdict.bound + problem.penalties(solution.pairs) - problem.rewards(solution.pairs)


def _beside_certainty(drawn: Solved, budget: Budget) -> Solved:
    """Returns a draw with what its cap and its spread cost, and the bound of all assignments."""
    problem, expected = drawn.totals.problem, drawn.verdict.expected or 0
    certain = best_total(problem.with_only(*problem.rules), budget)
    costs, capped = _costs(certain), certain.verdict.total
    if problem.cap < 1:
        unspread = replace(problem, spread=0)
        capped = _drawing().expected_total(unspread, budget) if problem.spread else expected
        costs["max_probability"] = max(certain.verdict.total - capped, 0)
    if problem.spread:
        costs["spread"] = max(capped - expected, 0)
    if (lottery := drawn.solution.lottery) and lottery.moved:
        costs["mending the draw"] = max(lottery.loss, 0)
    bound = _on_total(problem, drawn.solution, certain.verdict)
    return replace(drawn, bound=max(bound, drawn.verdict.total), optimal=False, costs=costs)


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
    is_floored = result.floors and result.floors.hard
    bound = _on_total(problem, result.solution, verdict if is_floored else start.verdict)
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
    """Returns what each hard rule takes from the total, and all the rules together.

    With seats open, totals cannot be compared, so there are none.
    """
    totals = solved.totals
    problem = totals.problem
    if solved.short or not problem.rules:
        return {}

    def total(*rule: str) -> float:
        return float(problem.scores_of(totals.under(*rule).pairs).sum())

    costs = {rule: total() - total(rule) for rule in problem.hard_rules}
    if len(problem.rules) > 1:
        costs["all rules"] = total() - solved.verdict.total
    elif not costs:
        costs[problem.rules[0]] = total() - solved.verdict.total
    return {rule: max(cost, 0) for rule, cost in costs.items()}
