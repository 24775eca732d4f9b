"""The best whole panel among a paper's candidates, by a depth-first search.

A panel is worth its members' gains, less a regret for each row whose toll is not what it turns out
to cost. No regret is negative, so the sum of the next best gains prunes the search. It prunes
hard, as the tolls are those of the linear program.
"""

import numpy as np

from peerage.services.matching.solvers.auction.program import NEED, ROUNDING, Program
from peerage.services.matching.solvers.compiling import inner
from peerage.shared.numerics.arrays import Floats, Ints

_MOST_STEPS = 3000


@inner
def ranked(gains: Floats) -> Ints:
    """Returns the positions from the highest gain to the lowest, by insertion, as they are few."""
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
    """Writes the best panel that lacks the candidate `without`, and returns what it is worth.

    That is −∞ if every panel breaks a hard rule. `order` ranks the candidates by their gains.
    """
    seats, gains = len(panel), program.gains
    excess = np.empty((seats + 1, len(program.limits)))  # of each row, at each depth
    for row in range(len(program.limits)):
        excess[0, row] = -program.limits[row]
    worth, places = np.zeros(seats + 1), np.empty(seats, np.int64)
    highest, depth, place = -np.inf, 0, 0
    for _ in range(_MOST_STEPS):
        hope = worth[depth] + _next_best(gains, order, place, seats - depth)
        if hope <= highest:
            if depth == 0:
                break
            depth -= 1
            place = places[depth] + 1
            continue
        candidate, is_last = order[place], depth + 1 == seats
        places[depth], place = place, place + 1
        if candidate == without:
            continue
        hope -= _regret(program, excess, depth, candidate, is_last)
        if hope > highest and is_last:
            highest = hope
            for seat in range(seats):
                panel[seat] = order[places[seat]]
        elif hope > highest:
            worth[depth + 1] = worth[depth] + gains[candidate]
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
    """Adds a candidate to the excess at a depth, and returns the regret that is sure by then."""
    regret = 0.0
    for row in range(1, len(program.limits)):
        over = excess[depth + 1, row] = excess[depth, row] + program.entries[row, candidate]
        if over > ROUNDING and (is_last or program.rows[row, 0] < NEED):  # Others can yet be met.
            regret += (program.prices[row] - program.tolls[row]) * over
        elif is_last:
            regret -= program.tolls[row] * over
    return regret
