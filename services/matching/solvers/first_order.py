"""A few hundred steps of PDLP on a model that HiGHS holds.

When a conference doubles, the simplex takes seven times as long, and these steps twice. Their
answer is only near the optimum, which does no harm: any prices give a true bound.
"""

from typing import Any

import numpy as np
from ortools.pdlp import solvers_pb2
from ortools.pdlp.python import pdlp
from scipy import sparse

from peerage.shared.numerics.arrays import Floats

_STEPS = 400


def improve(highs: Any, values: Floats, duals: Floats) -> tuple[Floats, Floats]:
    """Returns values and duals nearer the optimum than these.

    Columns and rows that came after them start at 0.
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
    parameters.termination_criteria.iteration_limit = _STEPS
    result = pdlp.primal_dual_hybrid_gradient(program, parameters, start)
    return np.array(result.primal_solution), np.array(result.dual_solution)
