"""Exact solutions on a few candidate pairs, by mixed-integer programming in HiGHS.

A proof of optimality or infeasibility holds only for the given pairs.
"""

from collections.abc import Iterator
from typing import Any

import highspy
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from peerage.services.matching.solvers import repair, rows
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.clashes import NOBODY
from peerage.services.matching.solvers.pairs import merged, no_pairs
from peerage.services.matching.solvers.problem import Problem
from peerage.services.matching.solvers.rows import FLOORS, Rows
from peerage.shared.numerics.arrays import Floats, Ints

_MOST_ROUNDS = 40
_MOST_WORK = 12_000  # pairs, over all rounds
_MOST_NODES = 2000  # Unlike a time limit, a node limit gives the same result on any machine.


class IntegerProgram:
    """A mixed-integer program in HiGHS, which maximises over nonnegative variables."""

    def __init__(self) -> None:
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        self._highs.setOptionValue("output_flag", False)
        self._highs.changeObjectiveSense(highspy.ObjSense.kMaximize)

    def add_variables(self, values: Floats, upper: ArrayLike) -> Ints:
        """Adds a continuous variable for each objective coefficient. Returns their columns."""
        count = len(values)
        columns = np.arange(count) + int(self._highs.getNumCol())
        self._highs.addVars(count, np.zeros(count), np.full(count, upper, float))
        self._highs.changeColsCost(count, columns, values)
        return columns

    def add_choices(self, values: Floats) -> Ints:
        """Adds a binary variable for each objective coefficient. Returns their columns."""
        columns = self.add_variables(values, 1)
        whole = np.full(len(columns), highspy.HighsVarType.kInteger.value, np.uint8)
        self._highs.changeColsIntegrality(len(columns), columns, whole)
        return columns

    def add_rows(self, entries: Any, columns: Ints, lower: ArrayLike, upper: ArrayLike) -> None:
        """Requires lower ≤ entries · x[columns] ≤ upper. `entries` is (rows, columns)."""
        rows = sparse.csr_array(entries, dtype=float)
        count = rows.shape[0]
        limits = (np.full(count, limit, float) for limit in (lower, upper))
        self._highs.addRows(
            count, *limits, rows.nnz, rows.indptr[:-1], columns[rows.indices], rows.data
        )

    def solve(self, tolerance: float, budget: Budget) -> tuple[Floats | None, bool]:
        """Returns the best solution found (or None), and whether the search finished."""
        highs, statuses = self._highs, highspy.HighsModelStatus
        options = {
            "time_limit": budget.left(),
            "threads": 1,
            "mip_rel_gap": 0.0,
            "mip_abs_gap": tolerance,
            "mip_max_nodes": _MOST_NODES,
            "mip_feasibility_tolerance": 1e-9,
        }
        for name, value in options.items():
            highs.setOptionValue(name, value)
        highs.run()
        status = highs.getModelStatus()
        budget.ran_out |= status == statuses.kTimeLimit
        is_feasible = highs.getInfo().primal_solution_status == highspy.kSolutionStatusFeasible
        solution = np.array(highs.getSolution().col_value) if is_feasible else None
        return solution, status in (statuses.kOptimal, statuses.kInfeasible)


def solve(
    problem: Problem, pairs: Ints, most_missing: int, tolerance: float, budget: Budget
) -> tuple[Ints | None, bool]:
    """Returns the kept pairs with the best of `pairs` (or None), and whether HiGHS finished.

    As few reviews as possible are missing, and never more than `most_missing`. The value is optimal
    to within `tolerance`. Rings of more than two reviewers are too many to list, so each gets its
    row only when a solution contains it.
    """
    families = _families(problem, pairs)
    for _ in range(min(_MOST_ROUNDS, 2 + _MOST_WORK // max(len(pairs), 1))):
        chosen, finished = _solve(problem, families, pairs, most_missing, tolerance, budget)
        overlooked = [] if chosen is None else list(_overlooked(problem, chosen, families))
        if chosen is None or not overlooked:
            return chosen, finished
        families += overlooked
    assert chosen is not None
    return repair.repaired(problem, chosen, budget.seed), False


def _overlooked(problem: Problem, chosen: Ints, families: list[Rows]) -> Iterator[Rows]:
    """Yields a row for each clash among the chosen pairs that has no row yet."""
    for rule in problem.clash_rules:
        keys = (key for own in families if own.family == rule.name for key in own.keys.tolist())
        known = {frozenset(key) - {NOBODY} for key in keys}
        clashes = problem.clashes(rule, chosen)
        if new := [key for key in clashes.tolist() if frozenset(key) - {NOBODY} not in known]:
            yield rows.of_clashes(problem, rule, np.array(new))


def _solve(
    problem: Problem,
    families: list[Rows],
    pairs: Ints,
    most_missing: int,
    tolerance: float,
    budget: Budget,
) -> tuple[Ints | None, bool]:
    if not len(pairs):
        is_enough = problem.missing(problem.kept) <= most_missing
        is_floored = np.isfinite(problem.value(problem.kept))
        return (problem.kept if is_enough and is_floored else None), True
    scores = problem.scores_of(pairs)
    score_range = float(np.ptp(scores)) or 1
    seats = problem.remaining(problem.kept)[0].sum()
    # One missing review costs more than all scores, penalties and rewards can make up for.
    largest = (np.abs(scores).max() + problem.soft_rule_range) / score_range
    decisive = 2 * (largest + 1) * (seats + 1)
    program = IntegerProgram()
    chosen, missing = program.add_choices(scores / score_range), no_pairs()
    for family in families:
        entries, columns = [family.on(pairs)], [chosen]
        for slack in family.slacks:
            is_shortfall = np.isinf(slack.cost)
            if is_shortfall and (family.family == FLOORS or not most_missing):
                continue
            cost = decisive if is_shortfall else slack.cost / score_range
            columns.append(program.add_variables(np.full(len(slack.rows), -cost), slack.upper))
            entries.append(slack.sign * sparse.eye_array(len(family.keys)).tocsr()[:, slack.rows])
            if is_shortfall:
                missing = np.concatenate([missing, columns[-1]])
        program.add_rows(
            sparse.hstack(entries), np.concatenate(columns), family.lower, family.upper
        )
    if len(missing):
        program.add_rows(np.ones((1, len(missing))), missing, -np.inf, most_missing)
    solution, finished = program.solve(tolerance / score_range, budget)
    if solution is None:
        return None, finished
    return merged(problem.kept, pairs[solution[chosen] > 0.5]), finished


def _families(problem: Problem, pairs: Ints) -> list[Rows]:
    families = [*rows.basic(problem), *rows.needs(problem), *rows.crowded(problem, pairs)]
    if problem.floors:
        families.append(rows.floors(problem, np.arange(len(problem.demand))))
    return families
