"""The objective `total`: the highest total under any mix of rules. The others start from it."""

from peerage.services.matching.solvers import flow, repair
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.problem import MUTUAL, Problem, Solution, SolverResult


def solve(problem: Problem, start: Solution, budget: Budget) -> SolverResult | None:
    """Returns None, as `start` has the highest total already: `Totals` found it."""
    return None


class Totals:
    """Finds the highest total, and remembers the best assignment under each rule alone.

    Each quota alone is a flow. Those flows start the search, and also tell the rules' costs.
    """

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem = problem
        self._budget = budget
        self._alone: dict[tuple[str, ...], Solution] = {}
        self.impossible = False  # It is proven that no assignment is complete.

    def best(self) -> Solution:
        """Returns the assignment with the highest total under all the rules."""
        problem = self.problem
        if problem.is_flow:
            solution = flow.solve(problem, self._budget.seed)
            if problem.cap == 1:
                self._alone[tuple(problem.rules)] = solution
            self.impossible = True  # if it falls short at all
            return solution
        relaxed = [self.under(quota.name) for quota in problem.quotas] or [self.under()]
        tightest = min(relaxed, key=lambda s: (-problem.missing(s.pairs), problem.value(s.pairs)))
        self.impossible = problem.missing(tightest.pairs) > 0
        return self._search(problem, tightest)

    def under(self, *rule: str) -> Solution:
        """Returns the assignment with the highest total under no rule, or under one."""
        if rule not in self._alone:
            problem = self.problem.with_only(*rule)
            if rule and _obeys(problem, self.under()):
                self._alone[rule] = self.under()
            elif rule == (MUTUAL,):
                self._alone[rule] = Totals(problem, self._budget)._search(problem, self.under())
            else:
                self._alone[rule] = flow.solve(problem, self._budget.seed)
        return self._alone[rule]

    def _search(self, problem: Problem, relaxed: Solution) -> Solution:
        if _obeys(problem, relaxed):
            return relaxed
        from peerage.services.matching.solvers.search import Search

        search = Search(problem, relaxed, self._budget)
        solution = search.run()
        self.impossible |= search.impossible
        return solution


def _obeys(problem: Problem, solution: Solution) -> bool:
    return len(repair.stripped(problem, solution.pairs)) == len(solution.pairs)
