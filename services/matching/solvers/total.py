"""The objective `total`: the highest total score. Every other objective starts from it."""

from dataclasses import replace

from peerage.services.matching.solvers import flow, repair
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.problem import Problem, Solution, SolverResult


def solve(problem: Problem, start: Solution, budget: Budget) -> SolverResult | None:
    """Returns None, as `start`, which `TotalSolver` found, has the highest total already."""
    return None


class TotalSolver:
    """Finds the highest total, and caches the best assignment under each single rule.

    A large problem goes to the auction. For a small one, or if the auction fails, each quota is
    first solved alone, as a flow. These flows start the `Search`, and also show what each rule
    costs.
    """

    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.problem = problem
        self._budget = budget
        self._alone: dict[tuple[str, ...], Solution] = {}
        self.impossible = False  # True if it is proven that an incomplete result cannot be helped.

    def best(self) -> Solution:
        """Returns the assignment with the highest total under all the rules.

        The problem must be a flow, or else not randomised.
        """
        problem = self.problem
        if problem.is_flow:
            solution = flow.solve(problem, self._budget.seed)
            if problem.cap == 1:
                self._alone[tuple(problem.rules)] = solution
            self.impossible = True  # A flow is exact, so any shortfall is unavoidable.
            return solution
        if auctioned := by_auction(problem, self._budget):
            return auctioned
        relaxed = [self.under(q.name) for q in problem.with_hard_rules().quotas] or [self.under()]
        tightest = min(relaxed, key=lambda s: (-problem.missing(s.pairs), problem.value(s.pairs)))
        self.impossible = problem.missing(tightest.pairs) > 0
        if self.impossible and not self._budget.wants_partial:
            mended = repair.repaired(problem, tightest.pairs, self._budget.seed)
            return replace(tightest, pairs=mended, proven=False)
        return self._search(tightest)

    def under(self, *rule: str) -> Solution:
        """Returns the assignment with the highest total under no rule, or under the one named."""
        if rule not in self._alone:
            problem = self.problem.with_only(*rule)
            if rule and _keeps_every_rule(problem, self.under()):
                self._alone[rule] = self.under()
            elif problem.is_flow:
                self._alone[rule] = flow.solve(problem, self._budget.seed)
            else:
                alone = TotalSolver(problem, self._budget)
                auctioned = by_auction(problem, self._budget)
                self._alone[rule] = auctioned or alone._search(self.under())
        return self._alone[rule]

    def _search(self, relaxed: Solution) -> Solution:
        if _keeps_every_rule(self.problem, relaxed):
            return relaxed
        from peerage.services.matching.solvers.search import Search

        search = Search(self.problem, relaxed, self._budget)
        solution = search.run()
        self.impossible |= search.impossible
        return solution


def by_auction(problem: Problem, budget: Budget, may_search: bool = True) -> Solution | None:
    """Returns a complete assignment, or None if the auction does not apply or finds none.

    If the auction ends too far from its bound, `Search` continues from its result.
    """
    if not budget.calls_for_auction(problem.scores.size):
        return None
    if is_short_by_counting(problem) or not problem.remaining(problem.kept)[0].any():
        return None
    from peerage.services.matching.solvers.auction import rounds

    outcome = rounds.solve(problem, budget)
    if outcome.is_near or not (outcome.is_complete and may_search):
        return outcome.solution if outcome.is_complete else None
    from peerage.services.matching.solvers.search import Search

    return Search(problem, outcome.solution, budget).run()


def is_short_by_counting(problem: Problem) -> bool:
    """Returns whether simple counts rule out a complete assignment. A search would be slow to."""
    seats, least, most = problem.remaining(problem.kept)
    if not least.sum() <= seats.sum() <= most.sum():
        return True
    for quota in problem.with_hard_rules().quotas:
        if quota.width == 1:
            inside, room = quota.classes == 0, quota.most.clip(max=seats).sum()
            if seats.sum() > room + most[~inside].sum() or least[inside].sum() > room:
                return True
    return False


def _keeps_every_rule(problem: Problem, solution: Solution) -> bool:
    """Returns whether a solution keeps all the problem's rules, and earns every reward."""
    pairs = solution.pairs
    if problem.penalties(pairs) or (problem.coverage and len(problem.coverage.unmet(pairs))):
        return False
    return len(repair.without_breaches(problem, pairs)) == len(pairs)
