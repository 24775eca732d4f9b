"""The best whole-numbered panel of a paper's candidates, by branch and bound.

A panel's value is the sum of its members' reduced costs (gains), less a regret for each row whose
real penalty differs from what its dual charged. No regret is negative, so the sum of the next best
gains is an upper bound. The bound is tight, as the duals are those of the linear relaxation.
"""

import numpy as np

from peerage.services.matching.solvers.auction.program import NEED, ROUNDING, Program
from peerage.services.matching.solvers.compiling import inner
from peerage.shared.numerics.arrays import Floats, Ints

_MOST_STEPS = 3000


@inner
def ranked(gains: Floats) -> Ints:
    """Returns the positions from highest gain to lowest. Insertion sort suits so few."""
    order = np.empty(len(gains), np.int64)
    for new in range(len(gains)):
        at = new
        while at > 0 and gains[order[at - 1]] < gains[new]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = new
    return order


@inner
def best(program: Program, order: Ints, without: int, panel: Ints) -> float:
    """Writes to `panel` the best panel that lacks the candidate `without`. Returns its value.

    The value is −∞ if every panel breaks a hard rule. `order` ranks the candidates by gain.
    """
    seats, gains = len(panel), program.gains
    excess = np.empty((seats + 1, len(program.limits)))  # (depths, rows): use over the limit
    for row in range(len(program.limits)):
        excess[0, row] = -program.limits[row]
    value, places = np.zeros(seats + 1), np.empty(seats, np.int64)
    highest, depth, place = -np.inf, 0, 0
    for _ in range(_MOST_STEPS):
        upper_bound = value[depth] + _next_best(gains, order, place, seats - depth)
        if upper_bound <= highest:
            if depth == 0:
                break
            depth -= 1
            place = places[depth] + 1
            continue
        candidate, is_last = order[place], depth + 1 == seats
        places[depth], place = place, place + 1
        if candidate == without:
            continue
        upper_bound -= _regret(program, excess, depth, candidate, is_last)
        if upper_bound > highest and is_last:
            highest = upper_bound
            for seat in range(seats):
                panel[seat] = order[places[seat]]
        elif upper_bound > highest:
            value[depth + 1] = value[depth] + gains[candidate]
            depth += 1
    return highest


@inner
def _next_best(gains: Floats, order: Ints, place: int, count: int) -> float:
    total = 0.0 if place + count <= len(order) else -np.inf
    for following in range(place, min(place + count, len(order))):
        total += gains[order[following]]
    return total


@inner
def _regret(program: Program, excess: Floats, depth: int, candidate: int, is_last: bool) -> float:
    """Adds a candidate to each row's excess, and returns the regret that is unavoidable by then."""
    regret = 0.0
    for row in range(1, len(program.limits)):
        over = excess[depth + 1, row] = excess[depth, row] + program.entries[row, candidate]
        # A later member can still meet a NEED or a FLOOR.
        if over > ROUNDING and (is_last or program.rows[row, 0] < NEED):
            regret += (program.penalties[row] - program.duals[row]) * over
        elif is_last:
            regret -= program.duals[row] * over
    return regret
