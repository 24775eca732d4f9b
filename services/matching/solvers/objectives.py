"""Solves for the objective that the settings name, and has the checker verify the result."""

import time
from dataclasses import dataclass, field, replace
from importlib import import_module
from types import ModuleType
from typing import Protocol

from peerage.services.matching.solvers import check
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.check import Verdict
from peerage.services.matching.solvers.problem import Problem, Solution, SolverResult
from peerage.services.matching.solvers.total import TotalSolver
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.numerics.arrays import on_all_cores


class Solver(Protocol):
    """The function `solve` of an objective's module, which is imported when it is first used."""

    def __call__(self, problem: Problem, start: Solution, budget: Budget) -> SolverResult | None:
        """Returns the best assignment by this objective, or None to leave `start` as it is.

        `start` has the highest total, and is complete: any seat that it had to leave open has been
        removed from `problem`. The result must be complete too, and keep all the problem's rules.
        """


@dataclass
class Solved:
    """A verified solution, with its bound, its time, and the score that each rule costs."""

    totals: TotalSolver
    solution: Solution
    verdict: Verdict
    bound: float  # on the total
    optimal: bool
    seconds: float = 0
    costs: dict[str, float] = field(default_factory=dict)
    undrawn: int = 0  # seats filled without a draw, as too few reviewers could take them

    @property
    def short(self) -> bool:
        """Whether any review is missing.

        A lottery that lacks reviews on average counts as short, even if this draw is complete.
        """
        return bool(self.verdict.missing or self.totals.problem.missing(self.solution.pairs))


def budget_of(settings: MatchingSettings) -> Budget:
    return Budget(settings.time_limit, settings.gap, settings.seed or 0, settings.allow_shortfall)


def best_total(problem: Problem, budget: Budget) -> Solved:
    """Returns the verified assignment with the highest total, under all the problem's rules."""
    started = time.perf_counter()
    totals = TotalSolver(problem, budget)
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
        return _with_costs_of_randomising(solved, budget)
    return _with_objective(solved, settings, budget)


def _drawing() -> ModuleType:
    """Imports `drawing` on demand, as it needs parts of SciPy that are slow to import."""
    return import_module(f"{__package__}.draws.drawing")


def _on_total(problem: Problem, solution: Solution, verdict: Verdict) -> float:
    """Returns a bound on the total of any assignment whose soft rules cost no more."""
    return verdict.bound + problem.penalties(solution.pairs) - problem.rewards(solution.pairs)


def _with_costs_of_randomising(drawn: Solved, budget: Budget) -> Solved:
    """Returns a draw with the score lost to its cap and spread, and the unrandomised bound."""
    problem, expected = drawn.totals.problem, drawn.verdict.expected or 0
    certain = best_total(problem.unrandomised(), budget)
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
    """Continues from the highest total to the settings' objective, and verifies the result."""
    started = time.perf_counter()
    problem = start.totals.problem.filled_by(start.solution.pairs)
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


def _costs(solved: Solved) -> dict[str, float]:
    """Returns how much total score each hard rule costs, and all the rules together.

    With open seats, totals cannot be compared, so the result is empty.
    """
    totals = solved.totals
    problem = totals.problem
    if solved.short or not problem.rules:
        return {}

    def total(*rule: str) -> float:
        return float(problem.scores_of(totals.under(*rule).pairs).sum())

    unruled = total()
    # A quota alone is a flow, which leaves the other cores free for the other quotas.
    on_all_cores(totals.under, [quota.name for quota in problem.with_hard_rules().quotas])
    costs = {rule: unruled - total(rule) for rule in problem.hard_rules}
    if len(problem.rules) > 1:
        costs["all rules"] = unruled - solved.verdict.total
    elif not costs:
        costs[problem.rules[0]] = unruled - solved.verdict.total
    return {rule: max(cost, 0) for rule, cost in costs.items()}
