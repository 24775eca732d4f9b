"""The objective `total`: the highest total under any mix of rules. The others start from it."""

from dataclasses import replace

from peerage.services.matching.solvers import flow, repair
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.problem import Problem, Solution, SolverResult


def solve(problem: Problem, start: Solution, budget: Budget) -> SolverResult | None:
    """Returns None, as `start` has the highest total already: `Totals` found it."""
    return None


class Totals:
    """Finds the highest total, and remembers the best assignment under each rule alone.

    A large problem goes to the auction. If that fails, or for a small one, each quota alone is a
    flow. Those flows start the search, and also tell the rules' costs.
    """

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem = problem
        self._budget = budget
        self._alone: dict[tuple[str, ...], Solution] = {}
        self.impossible = False  # It is proven that no assignment is complete.

    def best(self) -> Solution:
        """Returns the assignment with the highest total under all the rules.

        The problem must be a flow, or not be drawn at random.
        """
        problem = self.problem
        if problem.is_flow:
            solution = flow.solve(problem, self._budget.seed)
            if problem.cap == 1:
                self._alone[tuple(problem.rules)] = solution
            self.impossible = True  # if it falls short at all
            return solution
        if sold := by_auction(problem, self._budget):
            return sold
        relaxed = [self.under(name) for name in self._hard_quotas] or [self.under()]
        tightest = min(relaxed, key=lambda s: (-problem.missing(s.pairs), problem.value(s.pairs)))
        self.impossible = problem.missing(tightest.pairs) > 0
        if self.impossible and not self._budget.wants_partial:
            mended = repair.repaired(problem, tightest.pairs, self._budget.seed)
            return replace(tightest, pairs=mended, proven=False)
        return self._search(problem, tightest)

    def under(self, *rule: str) -> Solution:
        """Returns the assignment with the highest total under no rule, or under one."""
        if rule not in self._alone:
            problem = self.problem.with_only(*rule)
            if rule and _obeys(problem, self.under()):
                self._alone[rule] = self.under()
            elif problem.is_flow:
                self._alone[rule] = flow.solve(problem, self._budget.seed)
            else:
                alone = Totals(problem, self._budget)
                sold = by_auction(problem, self._budget)
                self._alone[rule] = sold or alone._search(problem, self.under())
        return self._alone[rule]

    @property
    def _hard_quotas(self) -> list[str]:
        return [q.name for q in self.problem.quotas if q.name in self.problem.hard_rules]

    def _search(self, problem: Problem, relaxed: Solution) -> Solution:
        if _obeys(problem, relaxed):
            return relaxed
        from peerage.services.matching.solvers.search import Search

        search = Search(problem, relaxed, self._budget)
        solution = search.run()
        self.impossible |= search.impossible
        return solution


def by_auction(problem: Problem, budget: Budget, may_search: bool = True) -> Solution | None:
    """Returns a complete assignment, or None if the auction is not called for or finds none.

    If it ends too far from its bound, the search goes on from there.
    """
    if not budget.calls_for_auction(problem.scores.size):
        return None
    if is_plainly_short(problem) or not problem.remaining(problem.kept)[0].any():
        return None
    from peerage.services.matching.solvers.auction import rounds

    outcome = rounds.solve(problem, budget)
    if outcome.is_near or not (outcome.is_complete and may_search):
        return outcome.solution if outcome.is_complete else None
    from peerage.services.matching.solvers.search import Search

    return Search(problem, outcome.solution, budget).run()


def is_plainly_short(problem: Problem) -> bool:
    """Says whether counting shows that no assignment is complete. A search would take long to."""
    seats, least, most = problem.remaining(problem.kept)
    if not least.sum() <= seats.sum() <= most.sum():
        return True
    for quota in problem.quotas:
        if quota.width == 1 and quota.name in problem.hard_rules:
            inside, room = quota.classes == 0, quota.most.clip(max=seats).sum()
            if seats.sum() > room + most[~inside].sum() or least[inside].sum() > room:
                return True
    return False


def _obeys(problem: Problem, solution: Solution) -> bool:
    """Says whether a solution under fewer rules keeps all of them, and earns every reward."""
    pairs = solution.pairs
    if problem.penalties(pairs) or (problem.coverage and len(problem.coverage.unmet(pairs))):
        return False
    return len(repair.stripped(problem, pairs)) == len(pairs)
