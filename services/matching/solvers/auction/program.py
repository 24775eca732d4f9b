"""One paper's choice among a few candidates, as a linear program, and its duals.

    maximise  Σ value·x − Σ price·max(0, entries·x − limit),  with  Σ x = seats  and  0 ≤ x ≤ 1

The duals are tolls. They show who else could improve the panel, guide the search for the best
whole one, and in the end are the paper's part of the bound.
"""

from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.auction import simplex
from peerage.services.matching.solvers.auction.market import Rules
from peerage.services.matching.solvers.compiling import inner
from peerage.shared.numerics.arrays import Floats, Ints

# What a row stands for is its kind and three numbers.
SEATS = 0  # always the first row
QUOTA = 1  # a quota, and a class
APART = 2  # a separation, and two reviewers
NEED = 3  # a subject
FLOOR = 4

ROUNDING = 1e-6  # of a floor, as scores are in single precision
_BUCKETS = 1024
_PROHIBITIVE = 100  # What a hard rule's price is taken for, in reaches.


class Program(NamedTuple):
    rows: Ints  # (rows, 4): what each stands for
    entries: Floats  # (rows, candidates)
    limits: Floats
    prices: Floats
    tolls: Floats  # The first is the price of a seat.
    gains: Floats  # (candidates,): each one's value, less the tolls
    shares: Floats  # (candidates,): x
    candidates: Ints


@inner
def solved(rules: Rules, paper: int, candidates: Ints, prices: Floats) -> Program:
    """Returns the program of a paper's candidates, at these prices of all reviewers."""
    rows, entries, limits, row_prices, _, gains, _, _ = stated(rules, paper, candidates, prices)
    shares, tolls = simplex.solve(gains, entries, limits, row_prices, _PROHIBITIVE * rules.reach)
    for row in range(len(rows)):
        for at in range(len(gains)):
            gains[at] -= tolls[row] * entries[row, at]
    return Program(rows, entries, limits, row_prices, tolls, gains, shares, candidates)


@inner
def stated(rules: Rules, paper: int, candidates: Ints, prices: Floats) -> Program:
    """Returns the program before it is solved, with no tolls."""
    rows = _rows(rules, paper, candidates)
    size = len(candidates)
    entries = np.zeros((len(rows), size))
    limits, row_prices = np.zeros(len(rows)), np.zeros(len(rows))
    kept = rules.kept.items[rules.kept.starts[paper] : rules.kept.starts[paper + 1]]
    gains = np.empty(size)
    for at in range(size):
        gains[at] = np.float64(rules.scores[paper, candidates[at]]) - prices[candidates[at]]
    for row in range(len(rows)):
        kind, which, first, second = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        if kind == SEATS:
            limits[row], row_prices[row] = rules.seats[paper], np.inf
        elif kind == QUOTA:
            room = rules.most[which, paper] - _members(rules.classes[which], first, kept)
            limits[row], row_prices[row] = max(room, 0), rules.quota_prices[which]
        elif kind == APART:
            limits[row], row_prices[row] = not is_in(second, kept), rules.separation_prices[which]
        elif kind == NEED:
            limits[row], row_prices[row] = -1, rules.reward
        else:
            limits[row], row_prices[row] = -rules.levels[which, paper], rules.weights[which]
    _fill_in(entries, rows, rules, paper, candidates)
    return Program(rows, entries, limits, row_prices, limits[:0], gains, gains[:0], candidates)


@inner
def _fill_in(entries: Floats, rows: Ints, rules: Rules, paper: int, candidates: Ints) -> None:
    for row in range(len(rows)):
        kind, which, first, second = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        for at, reviewer in enumerate(candidates):
            if kind == SEATS:
                entries[row, at] = 1
            elif kind == QUOTA:
                entries[row, at] = rules.classes[which, reviewer] == first
            elif kind == APART:
                entries[row, at] = (reviewer == first) | (reviewer == second)
            elif kind == NEED:
                entries[row, at] = -1.0 * rules.knows[which, reviewer]
            else:
                entries[row, at] = -rules.scores[paper, reviewer]


@inner
def _rows(rules: Rules, paper: int, candidates: Ints) -> Ints:
    """Returns the rules that a panel of these candidates could break."""
    kept = rules.kept.items[rules.kept.starts[paper] : rules.kept.starts[paper + 1]]
    size, separations = len(candidates), len(rules.separation_prices)
    needs = range(rules.needs.starts[paper], rules.needs.starts[paper + 1])
    most = 1 + size * (len(rules.classes) + separations * (size + len(kept)))
    rows = np.empty((most + len(needs) + len(rules.weights), 4), np.int64)
    count = _append(rows, 0, SEATS, 0, 0, 0)
    classes: Ints = np.empty(size, np.int64)
    for quota in range(len(rules.classes)):
        for at in range(size):
            classes[at] = rules.classes[quota, candidates[at]]
        for first in range(size):
            own = int(classes[first])
            if own < 0:
                continue
            members = 0
            for at in range(size):
                members += classes[at] == own
                classes[at] = -1 if classes[at] == own else classes[at]  # so that it counts once
            held = _members(rules.classes[quota], own, kept) if len(kept) else 0
            if min(members, rules.seats[paper]) > rules.most[quota, paper] - held:
                count = _append(rows, count, QUOTA, quota, own, 0)
    if separations:
        count = _append_couples(rules, candidates, kept, rows, count)
    for at in needs:
        count = _append(rows, count, NEED, rules.needs.items[at], 0, 0)
    for floor in range(len(rules.weights)):
        count = _append(rows, count, FLOOR, floor, 0, 0)
    return rows[:count]


@inner
def _append_couples(rules: Rules, candidates: Ints, kept: Ints, rows: Ints, count: int) -> int:
    may_be_listed = np.zeros(_BUCKETS, np.bool_)  # It rules out most partners at a glance.
    for group in (candidates, kept):
        for reviewer in group:
            may_be_listed[reviewer % _BUCKETS] = True
    for one in candidates:
        for at in range(rules.apart.starts[one], rules.apart.starts[one + 1]):
            other = rules.apart.items[at]
            if may_be_listed[other % _BUCKETS] and (
                is_in(other, kept) or (other > one and is_in(other, candidates))
            ):
                count = _append(rows, count, APART, rules.separations[at], one, other)
    return count


@inner
def _append(rows: Ints, count: int, kind: int, which: int, first: int, second: int) -> int:
    rows[count, 0], rows[count, 1], rows[count, 2], rows[count, 3] = kind, which, first, second
    return count + 1


@inner
def _members(classes: Ints, own: int, reviewers: Ints) -> int:
    count = 0
    for reviewer in reviewers:
        count += classes[reviewer] == own
    return count


@inner
def is_in(reviewer: int, reviewers: Ints) -> bool:
    count = 0
    for other in reviewers:
        count += other == reviewer
    return count > 0
