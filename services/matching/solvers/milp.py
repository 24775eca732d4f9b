"""The best choice among a few pairs, exactly, as a PuLP model on HiGHS.

What it proves holds for those pairs only.
"""

from collections.abc import Iterator
from typing import Any

import highspy
import numpy as np
import pulp

from peerage.services.matching.solvers import repair, rows
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.clashes import NOBODY
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import Problem
from peerage.services.matching.solvers.rows import FLOORS, Rows
from peerage.shared.numerics.arrays import Ints

_MOST_NODES = 2000  # A limit on work, unlike one on time, gives the same result on any machine.
_MOST_ROUNDS = 40
_MOST_WORK = 12_000  # pairs, over all rounds


def solve(
    problem: Problem, pairs: Ints, most_missing: int, tolerance: float, budget: Budget
) -> tuple[Ints | None, bool]:
    """Returns the kept pairs and the best of `pairs`, or None; and whether the search finished.

    As few reviews as possible are missing, and never more than `most_missing`. The value is the
    best to within `tolerance`. Rings of more than two are too many to list, so each is ruled out
    only once an answer has it.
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
    """Yields rows for the clashes among the chosen pairs that have none yet."""
    for rule in problem.clashing:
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
    scores = problem.scores_of(pairs)
    reach = float(np.ptp(scores) if len(pairs) else 0) or 1
    model = pulp.LpProblem("assignment", pulp.LpMaximize)
    chosen = [model.add_variable(f"x{at}", cat=pulp.LpBinary) for at in range(len(pairs))]
    value = list(zip(chosen, (scores / reach).tolist(), strict=True))
    missing: list[Any] = []
    for number, family in enumerate(families):
        terms = _terms(family, pairs, chosen)
        for kind, slack in enumerate(family.slacks):
            is_shortfall = np.isinf(slack.cost)
            if is_shortfall and (family.family == FLOORS or not most_missing):
                continue
            for row, upper in zip(slack.rows.tolist(), slack.upper.tolist(), strict=True):
                most = None if np.isinf(upper) else upper
                variable = model.add_variable(f"s{number}_{kind}_{row}", 0, most)
                terms[row].append((variable, slack.sign))
                if is_shortfall:
                    missing.append(variable)
                else:
                    value.append((variable, -slack.cost / reach))
        if not _constrain(model, family, terms):
            return None, True
    if not len(pairs):
        return (problem.kept if problem.missing(problem.kept) <= most_missing else None), True
    if missing:
        model += pulp.lpSum(missing) <= most_missing
        seats = problem.remaining(problem.kept)[0].sum()
        decisive = 2 * ((np.abs(scores).max() + problem.stakes) / reach + 1) * (seats + 1)
        value += [(variable, -float(decisive)) for variable in missing]
    model += pulp.LpAffineExpression(value)
    feasible, finished = search(model, tolerance / reach, budget)
    if not feasible:
        return None, finished
    return merged(problem.kept, pairs[[variable.value() > 0.5 for variable in chosen]]), finished


def _families(problem: Problem, pairs: Ints) -> list[Rows]:
    families = [*rows.basic(problem), *rows.needs(problem), *rows.crowded(problem, pairs)]
    if problem.floors:
        families.append(rows.floors(problem, np.arange(len(problem.demand))))
    return families


def _terms(family: Rows, pairs: Ints, chosen: list[Any]) -> list[list[tuple[Any, float]]]:
    """Returns the variables of each row of a family, with their coefficients."""
    entries = family.on(pairs).tocoo()
    terms: list[list[tuple[Any, float]]] = [[] for _ in family.keys]
    for row, column, entry in zip(*entries.coords, entries.data.tolist(), strict=True):
        terms[row].append((chosen[column], entry))
    return terms


def _constrain(model: Any, family: Rows, terms: list[list[tuple[Any, float]]]) -> bool:
    """Adds a family's rows to the model. Returns False if one that has no variable is broken."""
    for own, lower, upper in zip(terms, family.lower.tolist(), family.upper.tolist(), strict=True):
        expression = pulp.LpAffineExpression(own)
        if not own:
            if not lower - 1e-9 <= 0 <= upper:
                return False
        elif lower == upper:
            model += expression == upper
        else:
            model += expression >= lower if np.isinf(upper) else expression <= upper
    return True


def search(model: Any, tolerance: float, budget: Budget) -> tuple[bool, bool]:
    """Solves the model. Returns whether there is a solution, and whether the search finished."""
    options = {"mip_max_nodes": _MOST_NODES, "mip_feasibility_tolerance": 1e-9}
    solver = pulp.HiGHS(
        msg=False, timeLimit=budget.left(), gapRel=0, gapAbs=tolerance, threads=1, **options
    )
    # PuLP's own reading of the outcome has no word for a limit on nodes.
    solver.createAndConfigureSolver(model)
    solver.buildSolverModel(model)
    highs = model.solverModel
    statuses = highspy.HighsModelStatus
    highs.run()
    status = highs.getModelStatus()
    solution = highs.getSolution()
    budget.ran_out |= status == statuses.kTimeLimit
    feasible = highs.getInfo().primal_solution_status == highspy.kSolutionStatusFeasible
    if feasible:
        values = solution.col_value
        for variable in model.variables():
            variable.varValue = values[variable.index]
    return feasible, status in (statuses.kOptimal, statuses.kInfeasible)
