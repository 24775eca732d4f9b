"""Whether any hierarchy lets area chairs fill all their seats, exactly."""

from collections import defaultdict
from typing import Any

import numpy as np
import pulp

from peerage.services.matching.solvers import milp
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Bools, Ints


def solve(
    chairs: Problem, firm: Ints, closed: Bools, links: Problem, budget: Budget
) -> tuple[Ints | None, bool]:
    """Returns the links of such a hierarchy, or None; and whether the search finished.

    It takes apart as few kept pairs as it can, and then has the links with the highest scores.
    `closed` is (papers, seniors).
    """
    model = pulp.LpProblem("hierarchy", pulp.LpMaximize)
    seats = _choices(model, "seat", chairs, firm)
    under = _choices(model, "link", links, links.kept)
    if seats is None or under is None:
        return None, True
    for (paper, chair), seat in seats.items():
        seniors = np.flatnonzero(closed[paper]).tolist()
        if closing := [under[chair, s] for s in seniors if (chair, s) in under]:
            model += seat + pulp.lpSum(closing) <= 1
    scale = 2 * np.abs([links.scores[link] for link in under]).sum() or 1
    kept = (seats[divmod(pair, chairs.width)] for pair in chairs.kept.tolist())
    fit = (float(links.scores[link] / scale) * chosen for link, chosen in under.items())
    model += pulp.lpSum(kept) + pulp.lpSum(fit)
    is_feasible, has_finished = milp.search(model, 1e-4, budget)
    if not is_feasible:
        return None, has_finished
    chosen = [c * links.width + s for (c, s), link in under.items() if link.value() > 0.5]
    return np.array(chosen, np.int64), has_finished


def _choices(
    model: Any, name: str, problem: Problem, firm: Ints
) -> dict[tuple[int, int], Any] | None:
    """Adds a problem's pairs, demands and loads. Returns None if some demand has too few pairs."""
    chosen, of_row, of_column = {}, defaultdict(list), defaultdict(list)
    for row, column in np.argwhere(np.isfinite(problem.scores)).tolist():
        chosen[row, column] = model.add_variable(f"{name}_{row}_{column}", cat=pulp.LpBinary)
        of_row[row].append(chosen[row, column])
        of_column[column].append(chosen[row, column])
    if any(len(of_row[row]) < demand for row, demand in enumerate(problem.demand.tolist())):
        return None
    for row in (row for row, own in of_row.items() if own):
        model += pulp.lpSum(of_row[row]) == int(problem.demand[row])
    for column, own in of_column.items():
        model += pulp.lpSum(own) >= int(problem.min_load[column])
        model += pulp.lpSum(own) <= int(problem.max_load[column])
    for pair in firm.tolist():
        model += chosen[divmod(pair, problem.width)] == 1
    return chosen
