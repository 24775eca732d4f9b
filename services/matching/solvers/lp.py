"""The linear relaxation of the problem with all its rules, solved by column generation.

The duals of any round bound all assignments, so pricing can stop early.
"""

from dataclasses import replace
from typing import Any

import highspy
import numpy as np
from ortools.pdlp import solvers_pb2
from ortools.pdlp.python import pdlp
from scipy import sparse

from peerage.services.matching.solvers import rows
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.pairs import merged, no_pairs
from peerage.services.matching.solvers.pricing import Pricer, gains
from peerage.services.matching.solvers.problem import Prices, Problem
from peerage.services.matching.solvers.rows import Rows
from peerage.shared.numerics.arrays import Floats, Ints

MOST_SEATS_SOLVED_EXACTLY = 30_000

_PRICED_PER_PAPER = 4
_PDLP_STEPS = 400


class Relaxation:
    """The linear program restricted to the pairs that have been added so far.

    Costs are shifted by `start`'s prices, which warm-starts the simplex method from those duals.
    """

    def __init__(
        self, problem: Problem, pricer: Pricer, start: Prices, pairs: Ints, budget: Budget
    ):
        self._problem = problem
        self._pricer = pricer
        self._budget = budget
        self._start = start
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        self._highs.setOptionValue("output_flag", False)
        self._highs.setOptionValue("presolve", "off")  # It would discard the last round's basis.
        self._highs.setOptionValue("threads", 1)
        self.exact = problem.demand.sum() <= MOST_SEATS_SOLVED_EXACTLY
        self._values: Floats = np.empty(0)
        self._duals: Floats = np.empty(0)
        self._rows: list[Rows] = []
        self._floored = np.zeros(len(problem.demand), bool)
        self._columns = no_pairs()  # the column of each of `pairs`
        self._penalised = no_pairs()  # the columns of the slacks that measure a shortfall
        self._offsets = np.empty(0)  # their costs, apart from the penalty
        self.pairs = no_pairs()
        self.penalty = 4 * (pricer.score_range + problem.soft_rule_range)
        families = zip(rows.basic(problem), (start.papers, start.reviewers), strict=True)
        for family, offsets in families:
            self._add_rows(family, offsets)
        for family in rows.needs(problem):
            self._add_rows(family, np.zeros(len(family.keys)))
        self._add_pairs(pairs)

    def solve(self) -> None:
        """Solves the program, adding a paper's floor row only once it falls under a floor."""
        self._run()
        while len(under := self._under_floors()):
            self._floored[under] = True
            self._add_rows(rows.floors(self._problem, under), np.zeros(len(under)))
            self._run()

    def price(self) -> float:
        """Adds the pairs with the highest reduced costs, and returns roughly their sum."""
        problem = self._problem
        prices = self.prices()
        floor = self._pricer.tolerance(prices) + 1e-7 * self._pricer.score_range
        taken = merged(self.pairs, problem.kept)
        better = self._pricer.best_for_papers(prices, _PRICED_PER_PAPER, floor, taken)
        self._add_pairs(better)
        return float(np.maximum(gains(problem, prices, better), floor).sum())

    def prices(self) -> Prices:
        """Returns the last solution's duals, as prices."""
        duals = -self._duals * self._pricer.score_range
        # Rows added since the last solve have a dual of 0.
        later = sum(len(family.keys) for family in self._rows) - len(duals)
        prices = rows.prices_of(self._problem, self._rows, np.pad(duals, (0, later)))
        return replace(
            prices,
            papers=self._start.papers + prices.papers,
            reviewers=self._start.reviewers + prices.reviewers,
        )

    @property
    def shortfall(self) -> float:
        """The missing reviews, plus the amounts by which hard floors are missed."""
        return float(self._values[self._penalised].sum())

    def penalise(self, penalty: float) -> None:
        """Sets the cost of each unit of shortfall."""
        self.penalty = penalty
        costs = (self._offsets + penalty) / self._pricer.score_range
        self._highs.changeColsCost(len(costs), self._penalised, costs)

    def fix(self, chosen: Ints) -> None:
        """Fixes some of `pairs`, given by their positions, at 1."""
        ones = np.ones(len(chosen))
        self._highs.changeColsBounds(len(chosen), self._columns[chosen], ones, ones)

    def _run(self) -> None:
        seconds = self._budget.left()
        if self.exact:
            self._values, self._duals = self._simplex(seconds)
        else:
            self._values, self._duals = _pdlp_steps(self._highs, self._values, self._duals)
        self.shares: Floats = self._values[self._columns]

    def _simplex(self, seconds: float) -> tuple[Floats, Floats]:
        self._highs.setOptionValue("time_limit", self._highs.getRunTime() + seconds)
        self._highs.run()
        status = self._highs.getModelStatus()
        solution = self._highs.getSolution()
        if status == highspy.HighsModelStatus.kTimeLimit:
            self._budget.run_out()
        if status != highspy.HighsModelStatus.kOptimal:
            raise RuntimeError(f"HiGHS ended with {status}")
        return np.array(solution.col_value), np.array(solution.row_dual)

    def _under_floors(self) -> Ints:
        problem = self._problem
        if problem.floors is None:
            return no_pairs()
        scores = problem.scores_of(self.pairs) * self.shares
        sums = np.bincount(problem.split(self.pairs)[0], scores, len(problem.demand))
        under = sums + problem.sums(problem.kept) < problem.floors.levels[0] - 1e-9
        return np.flatnonzero(under & ~self._floored)

    def _add_pairs(self, pairs: Ints) -> None:
        start = Prices(self._start.papers, self._start.reviewers)
        entries = sparse.vstack([family.on(pairs) for family in self._rows], format="csc")
        columns = self._add_columns(
            -gains(self._problem, start, pairs), np.ones(len(pairs)), entries
        )
        self.pairs = np.concatenate([self.pairs, pairs])
        self._columns = np.concatenate([self._columns, columns])
        for family in list(rows.crowded(self._problem, self.pairs, self._rows)):
            self._add_rows(family, np.zeros(len(family.keys)))

    def _add_rows(self, family: Rows, offsets: Floats) -> None:
        first = self._highs.getNumRow()
        entries = family.on(self.pairs)
        self._highs.addRows(
            len(family.keys),
            family.lower,
            family.upper,
            entries.nnz,
            entries.indptr[:-1],
            self._columns[entries.indices],
            entries.data,
        )
        self._rows.append(family)
        for slack in family.slacks:
            size = len(slack.rows)
            penalised = np.isinf(slack.cost)
            places = np.full(size, float(slack.sign)), first + slack.rows, np.arange(size + 1)
            costs = offsets[slack.rows] + (self.penalty if penalised else slack.cost)
            shape = self._highs.getNumRow(), size
            columns = self._add_columns(costs, slack.upper, sparse.csc_array(places, shape=shape))
            if penalised:
                self._penalised = np.concatenate([self._penalised, columns])
                self._offsets = np.concatenate([self._offsets, offsets[slack.rows]])

    def _add_columns(self, costs: Floats, upper: Floats | Ints, entries: sparse.csc_array) -> Ints:
        first = self._highs.getNumCol()
        size = len(costs)
        self._highs.addCols(
            size,
            costs / self._pricer.score_range,
            np.zeros(size),
            upper,
            entries.nnz,
            entries.indptr[:-1],
            entries.indices,
            entries.data,
        )
        return np.arange(first, first + size)


def _pdlp_steps(highs: Any, values: Floats, duals: Floats) -> tuple[Floats, Floats]:
    """Returns primal and dual values nearer the optimum, after a few hundred steps of PDLP.

    When a conference doubles, the simplex method takes seven times as long, and these steps twice
    as long. An approximate answer does no harm, as any prices give a valid bound. Columns and rows
    added since `values` and `duals` start at 0.
    """
    highs.ensureColwise()
    model = highs.getLp()
    program = pdlp.QuadraticProgram()
    entries = model.a_matrix_.value_, model.a_matrix_.index_, model.a_matrix_.start_
    program.constraint_matrix = sparse.csc_matrix(entries, shape=(model.num_row_, model.num_col_))
    program.objective_vector = model.col_cost_
    program.constraint_lower_bounds = model.row_lower_
    program.constraint_upper_bounds = model.row_upper_
    program.variable_lower_bounds = model.col_lower_
    program.variable_upper_bounds = model.col_upper_

    start = pdlp.PrimalAndDualSolution()
    start.primal_solution = np.pad(values, (0, model.num_col_ - len(values)))
    start.dual_solution = np.pad(duals, (0, model.num_row_ - len(duals)))
    parameters = solvers_pb2.PrimalDualHybridGradientParams(initial_primal_weight=0.1)
    parameters.termination_criteria.iteration_limit = _PDLP_STEPS
    result = pdlp.primal_dual_hybrid_gradient(program, parameters, start)
    return np.array(result.primal_solution), np.array(result.dual_solution)
