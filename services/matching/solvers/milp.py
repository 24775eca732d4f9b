"""The best choice among a few pairs, exactly, as an integer program.

What it proves holds for those pairs only.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from peerage.services.matching.solvers import repair, rows
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.clashes import NOBODY
from peerage.services.matching.solvers.integer_program import IntegerProgram
from peerage.services.matching.solvers.pairs import merged, no_pairs
from peerage.services.matching.solvers.problem import Problem
from peerage.services.matching.solvers.rows import FLOORS, Rows
from peerage.shared.numerics.arrays import Ints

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
    reach = float(np.ptp(scores)) or 1
    seats = problem.remaining(problem.kept)[0].sum()
    # One missing review costs more than all scores, prices and rewards can make up for.
    decisive = 2 * ((np.abs(scores).max() + problem.stakes) / reach + 1) * (seats + 1)
    program = IntegerProgram()
    chosen, missing = program.add_choices(scores / reach), no_pairs()
    for family in families:
        entries, columns = [family.on(pairs)], [chosen]
        for slack in family.slacks:
            is_shortfall = np.isinf(slack.cost)
            if is_shortfall and (family.family == FLOORS or not most_missing):
                continue
            cost = decisive if is_shortfall else slack.cost / reach
            columns.append(program.add_variables(np.full(len(slack.rows), -cost), slack.upper))
            entries.append(slack.sign * sparse.eye_array(len(family.keys)).tocsr()[:, slack.rows])
            if is_shortfall:
                missing = np.concatenate([missing, columns[-1]])
        program.add_rows(
            sparse.hstack(entries), np.concatenate(columns), family.lower, family.upper
        )
    if len(missing):
        program.add_rows(np.ones((1, len(missing))), missing, -np.inf, most_missing)
    solution, finished = program.solve(tolerance / reach, budget)
    if solution is None:
        return None, finished
    return merged(problem.kept, pairs[solution[chosen] > 0.5]), finished


def _families(problem: Problem, pairs: Ints) -> list[Rows]:
    families = [*rows.basic(problem), *rows.needs(problem), *rows.crowded(problem, pairs)]
    if problem.floors:
        families.append(rows.floors(problem, np.arange(len(problem.demand))))
    return families
