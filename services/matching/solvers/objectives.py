"""Solving for the objective that the settings name, and having the result checked."""

import time
from dataclasses import dataclass, field

from peerage.services.matching.solvers import check
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.check import Verdict
from peerage.services.matching.solvers.problem import Problem, Solution
from peerage.services.matching.solvers.total import Totals
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.errors import BadInputError, listed


@dataclass
class Solved:
    totals: Totals
    solution: Solution
    verdict: Verdict
    bound: float  # on the total
    optimal: bool
    seconds: float = 0
    costs: dict[str, float] = field(default_factory=dict)

    @property
    def short(self) -> bool:
        """A lottery that falls short at all is, even if this draw does not."""
        return bool(self.verdict.missing or self.totals.problem.missing(self.solution.pairs))


def budget_of(settings: MatchingSettings) -> Budget:
    return Budget(settings.time_limit, settings.gap, settings.seed)


def best_total(problem: Problem, budget: Budget) -> Solved:
    if problem.cap < 1 and not problem.is_flow:
        raise BadInputError(
            f"matching.max_probability cannot be combined with {listed(problem.rules)} together: "
            "a random draw can keep only rules of which no reviewer falls under two."
        )
    started, totals = time.perf_counter(), Totals(problem, budget)
    solution = totals.best()
    verdict = check.verify(problem, solution)
    seconds = time.perf_counter() - started
    return Solved(totals, solution, verdict, verdict.bound, verdict.optimal, seconds)


def best(problem: Problem, settings: MatchingSettings, budget: Budget) -> Solved:
    solved = best_total(problem, budget)
    if solved.short and not settings.allow_shortfall:
        return solved
    if problem.cap < 1:
        certain = best_total(problem.with_only(*problem.rules), budget)
        solved.bound, solved.optimal = max(certain.bound, solved.verdict.total), False
        solved.costs = _costs(certain) | {
            "max_probability": certain.verdict.total - solved.verdict.value
        }
        return solved
    if settings.objective != "total" or settings.min_paper_score is not None:
        return _lifted(solved, settings, budget)
    solved.costs = _costs(solved)
    return solved


def _lifted(start: Solved, settings: MatchingSettings, budget: Budget) -> Solved:
    from peerage.services.matching.solvers import fairness

    started, problem = time.perf_counter(), start.totals.problem
    if settings.min_paper_score is not None:
        name = "min_paper_score"
        found = fairness.above_floor(problem, start.solution, settings.min_paper_score, budget)
    else:
        name, lift = "objective", {"fair": fairness.fair, "concave": fairness.concave}
        found = lift[settings.objective](problem, start.solution, budget)
    verdict, floors = check.verify(found.problem, found.solution), found.problem.floors
    seconds = start.seconds + time.perf_counter() - started
    return Solved(
        start.totals,
        found.solution,
        verdict,
        bound=max(verdict.bound if floors and floors.hard else start.bound, verdict.total),
        optimal=verdict.optimal and found.settled,
        seconds=seconds,
        costs=_costs(start) | {name: max(start.verdict.total - verdict.total, 0)},
    )


def _costs(solved: Solved) -> dict[str, float]:
    """With seats open, totals cannot be compared."""
    totals, problem = solved.totals, solved.totals.problem
    if solved.short or not problem.rules:
        return {}
    free = problem.value(totals.under().pairs)
    costs = {rule: free - problem.value(totals.under(rule).pairs) for rule in problem.rules}
    if len(costs) > 1:
        costs["all rules"] = free - solved.verdict.total
    return {rule: max(cost, 0) for rule, cost in costs.items()}
