"""A mixed-integer program as sparse matrices, solved by HiGHS."""

from typing import Any

import highspy
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from peerage.services.matching.solvers.budget import Budget
from peerage.shared.numerics.arrays import Floats, Ints

_MOST_NODES = 2000  # A limit on work, unlike one on time, gives the same result on any machine.


class IntegerProgram:
    """Maximises a linear value over variables that start at 0."""

    def __init__(self) -> None:
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        self._highs.setOptionValue("output_flag", False)
        self._highs.changeObjectiveSense(highspy.ObjSense.kMaximize)

    def add_variables(self, values: Floats, upper: ArrayLike) -> Ints:
        """Adds a continuous variable for each value. Returns their columns."""
        count = len(values)
        columns = np.arange(count) + int(self._highs.getNumCol())
        self._highs.addVars(count, np.zeros(count), np.full(count, upper, float))
        self._highs.changeColsCost(count, columns, values)
        return columns

    def add_choices(self, values: Floats) -> Ints:
        """Adds a variable of 0 or 1 for each value. Returns their columns."""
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
        """Returns the best solution found, or None; and whether the search finished."""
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
