"""The search for an assignment under rules that a flow cannot express.

1. Solve the linear relaxation by column generation. Its duals bound every assignment.
2. Dive: fix the pairs that are nearest 1 and solve again, until few papers are fractional.
3. Solve those papers with a small MILP, and add their neighbours if that is not enough. In the
   largest problems the relaxation is only approximate, and the papers get a search of their own.
4. Reduced-cost fixing: a pair whose gain is below minus the gap is in no better assignment. If the
   other pairs are few, a MILP on all of them finds the optimum of the whole problem.
"""

from dataclasses import replace

import numpy as np

from peerage.services.matching.solvers import flow, milp, repair
from peerage.services.matching.solvers.budget import ROUGH, Budget, OutOfTimeError
from peerage.services.matching.solvers.clashes import Rings
from peerage.services.matching.solvers.duality import bound
from peerage.services.matching.solvers.lp import MOST_SEATS_SOLVED_EXACTLY, Relaxation
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.pricing import Pricer
from peerage.services.matching.solvers.problem import Prices, Problem, Solution
from peerage.shared.numerics.arrays import Bools, Ints

SMALL = 3000  # pairs. A MILP this small is always worth its time.
_WIDE = 3000  # the pairs that `_widen` tries
_LARGEST_MILP = 10_000
_SPARE_PER_PAPER = 4
_PAPERS_IN_DOUBT = 60  # A dive ends with this many fractional papers,
_PAPERS_APART = 2500  # or with this many if the relaxation is approximate.
_LITTLE_LOST = 0.98  # If this share of the starting pairs keeps the rules, try a repair first.


class Search:
    """Improves on `start`, which solves a relaxation, and remembers the best assignment so far."""

    def __init__(self, problem: Problem, start: Solution, budget: Budget) -> None:
        self._problem = problem
        self._budget = budget
        self._pricer = Pricer(problem, np.random.default_rng(budget.seed))
        self._seats = int(problem.demand.sum())
        self._start = start
        feasible = repair.without_breaches(problem, start.pairs)
        self.best = replace(start, pairs=feasible, proven=False)
        # True once it is proven that no assignment is complete and reaches its floors.
        self.impossible = False

    def run(self) -> Solution:
        """Returns the best solution that is found within the budget."""
        problem = self._problem
        if len(self.best.pairs) > _LITTLE_LOST * len(self._start.pairs):
            self._mend(self.best.pairs)
        try:
            if not self._near_enough():
                relaxation = self._relax()
                if self.impossible and problem.floors:
                    return self.best
                whole = repair.without_breaches(problem, self._dive(relaxation))
                if relaxation.exact:
                    self._mend(whole)
                    self._settle(whole, problem.remaining(whole)[0] > 0, relaxation.pairs)
                    self._widen()
                else:
                    self._search_unsettled(whole)
            if not self._is_good_enough():
                self._fix_by_reduced_cost(_LARGEST_MILP)
            elif self._budget.gap < ROUGH:
                self._fix_by_reduced_cost(SMALL)
        except OutOfTimeError:
            self._mend(self.best.pairs)
        return self.best

    def _mend(self, pairs: Ints) -> None:
        self._keep_if_better(repair.repaired(self._problem, pairs, self._budget.seed))

    def _relax(self) -> Relaxation:
        """Solves the relaxation, and takes its prices for the bound (step 1)."""
        problem = self._problem
        start = self.best
        count = int(problem.demand.max()) + _SPARE_PER_PAPER
        pairs = self._pricer.best_for_papers(start.prices, count, -np.inf, problem.kept)
        pairs = np.setdiff1d(merged(pairs, self._start.pairs), problem.kept, assume_unique=True)
        relaxation = Relaxation(problem, self._pricer, start.prices, pairs, self._budget)
        self._converge(relaxation, self._allowance() / 3)
        prices = relaxation.prices()
        highest = bound(problem, prices)
        if relaxation.exact or highest < bound(problem, start.prices):
            self.best = replace(start, prices=prices)
        self.impossible = highest < self._lowest_value()
        return relaxation

    def _converge(self, relaxation: Relaxation, allowance: float) -> None:
        """Adds pairs until the rest could gain only `allowance`. Raises a shortfall's penalty."""
        value_range = self._pricer.score_range + self._problem.soft_rule_range
        decisive = 100 * (self._seats + 1) * value_range
        while True:
            relaxation.solve()
            if relaxation.price() > (allowance if relaxation.exact else allowance / 4):
                continue
            is_complete = relaxation.shortfall < 1e-7
            if is_complete or relaxation.penalty >= decisive or not relaxation.exact:
                return
            relaxation.penalise(min(100 * relaxation.penalty, decisive))

    def _dive(self, relaxation: Relaxation) -> Ints:
        """Dives, and returns the pairs whose variables end at 1 (step 2)."""
        problem = self._problem
        few, slight = (_PAPERS_IN_DOUBT, 1e-6) if relaxation.exact else (_PAPERS_APART, 0.1)
        while True:
            shares = relaxation.shares
            pairs = relaxation.pairs[: len(shares)]
            partial = np.flatnonzero((shares > slight) & (shares < 1 - slight))
            partial = partial[np.argsort(-shares[partial], kind="stable")]
            papers, first = np.unique(problem.split(pairs[partial])[0], return_index=True)
            whole = merged(problem.kept, pairs[shares >= 1 - slight])
            surest = partial[np.sort(first)[: len(papers) // 2]]
            surest = surest[repair.may_follow(problem, whole, pairs[surest])]
            if len(papers) <= few or not len(surest):
                return whole
            relaxation.fix(surest)
            relaxation.solve()
            if relaxation.exact and relaxation.shortfall > 1e-7 and not self.impossible:
                self._converge(relaxation, self._allowance() / 4)

    def _search_unsettled(self, whole: Ints) -> None:
        """Searches again for only the papers that lack a reviewer or are under a floor."""
        problem = self._problem
        unsettled = problem.remaining(whole)[0] > 0
        if problem.floors and problem.floors.hard:
            unsettled |= problem.floors.cost(problem.sums(whole)) > 0
        papers = np.flatnonzero(unsettled)
        if 0 < problem.demand[papers].sum() <= MOST_SEATS_SOLVED_EXACTLY:
            others = whole[~unsettled[whole // problem.width]]
            part = problem.part(papers, others)
            start = flow.solve(part.with_only(), self._budget.seed)
            rows, columns = part.split(Search(part, start, self._budget).run().pairs)
            whole = merged(others, papers[rows] * problem.width + columns)
        self._mend(whole)

    def _settle(self, whole: Ints, free: Bools, candidates: Ints) -> None:
        """Solves the `free` papers by a MILP, freeing their neighbours too if need be (step 3)."""
        problem = self._problem
        wanting, wanted = problem.split(candidates)
        while True:
            stay = merged(problem.kept, whole[~free[problem.split(whole)[0]]])
            rest = replace(problem, kept=stay)
            pairs = np.sort(candidates[free[wanting] & (problem.remaining(stay)[2] > 0)[wanted]])
            if len(pairs) > _LARGEST_MILP:
                return
            self._keep_if_better(self._solve(rest, pairs)[0])
            if self._is_good_enough():
                return
            # Also free the papers that hold a reviewer who is a candidate for a free paper.
            liked = np.isin(problem.split(whole)[1], wanted[free[wanting]])
            wider = free | (np.bincount(problem.split(whole[liked])[0], minlength=len(free)) > 0)
            if (wider == free).all():
                return
            free = wider

    def _widen(self) -> None:
        """Tries a MILP on more pairs.

        Where the relaxation is weak, whole-numbered panels need pairs that it never used.
        """
        problem = self._problem
        prices = self.best.prices
        pricer = self._pricer
        count = _WIDE // len(problem.demand)
        is_wider = problem.scores.size > SMALL and count >= 2 * problem.demand.max()
        if self._is_good_enough() or not is_wider:
            return
        unpriced = Prices(np.zeros_like(prices.papers), np.zeros_like(prices.reviewers))
        pairs = merged(
            pricer.best_for_papers(prices, count, -np.inf, problem.kept),
            pricer.best_for_papers(unpriced, count // 2, -np.inf, problem.kept),
            pricer.best_for_reviewers(prices, max(1, _WIDE // 2 // problem.width), problem.kept),
            np.setdiff1d(self.best.pairs, problem.kept, assume_unique=True),
        )
        self._keep_if_better(self._solve(problem, pairs)[0])

    def _fix_by_reduced_cost(self, most: int) -> None:
        """Solves a MILP on every pair that could improve the best, if at most `most` (step 4)."""
        problem = self._problem
        best = self.best
        gap = self._gap() if self._is_complete() else np.inf
        if gap <= self._noise():
            return
        pairs = self._pricer.all_above(best.prices, -gap - self._noise(), most)
        if pairs is not None:
            pairs = merged(pairs, np.setdiff1d(best.pairs, problem.kept, assume_unique=True))
            is_exact = len(pairs) <= SMALL and self._budget.gap < ROUGH
            chosen, finished = self._solve(problem, pairs, exactly=is_exact)
            self._keep_if_better(chosen)
            self.impossible |= finished and not self._is_complete()
            self.best = replace(self.best, proven=finished and is_exact)

    def _solve(
        self, problem: Problem, pairs: Ints, exactly: bool = False
    ) -> tuple[Ints | None, bool]:
        tolerance = self._noise() if exactly else self._allowance() / 4
        return milp.solve(
            problem, pairs, self._problem.missing(self.best.pairs), tolerance, self._budget
        )

    def _keep_if_better(self, pairs: Ints | None) -> None:
        """Keeps the pairs if they miss fewer reviews than the best, or as few and score more."""

        def ranking_key(pairs: Ints) -> tuple[int, float]:
            return -self._problem.missing(pairs), self._problem.value(pairs)

        if pairs is not None and ranking_key(pairs) > ranking_key(self.best.pairs):
            self.best = replace(self.best, pairs=pairs)

    def _is_complete(self) -> bool:
        """Returns whether the best assignment is complete, and reaches every hard floor."""
        pairs = self.best.pairs
        return not self._problem.missing(pairs) and np.isfinite(self._problem.value(pairs))

    def _near_enough(self) -> bool:
        return self._is_complete() and self._gap() <= self._allowance()

    def _is_good_enough(self) -> bool:
        """Returns whether the best assignment is good enough to stop, after the relaxation."""
        return self._is_complete() if self._budget.gap == ROUGH else self._near_enough()

    def _gap(self) -> float:
        return bound(self._problem, self.best.prices) - self._problem.value(self.best.pairs)

    def _allowance(self) -> float:
        """Returns the gap at which to stop."""
        problem, pairs = self._problem, self._start.pairs
        value = problem.scores_of(pairs).sum() + problem.rewards(pairs) - problem.penalties(pairs)
        return self._budget.gap_for(problem.scores.size) * abs(float(value))

    def _noise(self) -> float:
        """Returns the difference in value that rounding can account for."""
        return 1e-7 * self._seats * self._pricer.score_range

    def _lowest_value(self) -> float:
        """Returns a lower bound on the value of any complete assignment that reaches its floors."""
        floors = self._problem.floors
        low = self._pricer.low
        soft = floors.cost(low * self._problem.demand).sum() if floors and not floors.hard else 0
        # Any number of soft rings may be formed, so there is no lower bound.
        rules = self._problem.clash_rules
        if any(isinstance(rule, Rings) and rule.price < np.inf for rule in rules):
            return -np.inf
        return float(self._seats * (low - self._problem.soft_rule_range) - soft - self._noise())
