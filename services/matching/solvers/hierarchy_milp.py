"""A MILP that decides whether any choice of seniors lets area chairs fill all their seats."""

import numpy as np
from scipy import sparse

from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.milp import IntegerProgram
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Bools, Floats, Ints


def solve(
    chairs: Problem, firm: Ints, closed: Bools, links: Problem, budget: Budget
) -> tuple[Ints | None, bool]:
    """Returns the links of a hierarchy that fills all seats (or None), and whether HiGHS finished.

    It gives up as few kept pairs as possible, and then maximises the links' scores. `closed` is
    (papers, seniors).
    """
    seats, under = (np.flatnonzero(np.isfinite(own.scores)) for own in (chairs, links))
    fit = links.scores_of(under)
    program = IntegerProgram()
    seat_columns = _add_choices(program, chairs, seats, np.isin(seats, chairs.kept) * 1.0, firm)
    link_columns = _add_choices(
        program, links, under, fit / (2 * np.abs(fit).sum() or 1), links.kept
    )

    # An area chair's seat on a paper rules out their links to the seniors who are closed to it.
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
    """Adds a variable for each pair, with the demand and load rows. Returns the pairs' columns."""
    columns = program.add_choices(values)
    rows, members = problem.split(pairs)
    of_row = sparse.eye_array(len(problem.demand), format="csc")[:, rows]
    of_member = sparse.eye_array(problem.width, format="csc")[:, members]
    least = np.where(np.isin(np.arange(problem.width), members), problem.min_load, 0)
    program.add_rows(of_row, columns, problem.demand, problem.demand)
    program.add_rows(of_member, columns, least, problem.max_load)
    program.add_rows(sparse.eye_array(len(firm)), columns[np.searchsorted(pairs, firm)], 1, 1)
    return columns
