"""Whether any hierarchy lets area chairs fill all their seats, exactly."""

import numpy as np
from scipy import sparse

from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.integer_program import IntegerProgram
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Bools, Floats, Ints


def solve(
    chairs: Problem, firm: Ints, closed: Bools, links: Problem, budget: Budget
) -> tuple[Ints | None, bool]:
    """Returns the links of such a hierarchy, or None; and whether the search finished.

    It takes apart as few kept pairs as it can, and then has the links with the highest scores.
    `closed` is (papers, seniors).
    """
    seats, under = (np.flatnonzero(np.isfinite(own.scores)) for own in (chairs, links))
    fit = links.scores_of(under)
    program = IntegerProgram()
    seat_columns = _add_choices(program, chairs, seats, np.isin(seats, chairs.kept) * 1.0, firm)
    link_columns = _add_choices(
        program, links, under, fit / (2 * np.abs(fit).sum() or 1), links.kept
    )

    # A seat rules out each link of its area chair to a senior who is closed to its paper.
    papers, chair_of_seat = chairs.split(seats)
    at, seniors = np.nonzero(closed[papers])
    ruled_out = chair_of_seat[at] * links.width + seniors
    is_link = np.isin(ruled_out, under)
    places = at[is_link], np.searchsorted(under, ruled_out[is_link])
    closing = sparse.csr_array((np.ones(is_link.sum()), places), shape=(len(seats), len(under)))
    entries = sparse.hstack([sparse.eye_array(len(seats)), closing], format="csr")
    columns = np.concatenate([seat_columns, link_columns])
    program.add_rows(entries[np.unique(places[0])], columns, -np.inf, 1)

    solution, has_finished = program.solve(1e-4, budget)
    return None if solution is None else under[solution[link_columns] > 0.5], has_finished


def _add_choices(
    program: IntegerProgram, problem: Problem, pairs: Ints, values: Floats, firm: Ints
) -> Ints:
    """Adds a problem's pairs with its demands and loads, and returns the pairs' columns."""
    columns = program.add_choices(values)
    rows, members = problem.split(pairs)
    of_row = sparse.eye_array(len(problem.demand), format="csc")[:, rows]
    of_member = sparse.eye_array(problem.width, format="csc")[:, members]
    least = np.where(np.isin(np.arange(problem.width), members), problem.min_load, 0)
    program.add_rows(of_row, columns, problem.demand, problem.demand)
    program.add_rows(of_member, columns, least, problem.max_load)
    program.add_rows(sparse.eye_array(len(firm)), columns[np.searchsorted(pairs, firm)], 1, 1)
    return columns
