"""The linear program by which one paper chooses its panel among a few candidates.

    maximise  Σ value·x − Σ price·max(0, entries·x − limit),  with  Σ x = seats  and  0 ≤ x ≤ 1

Its duals show which other reviewers could improve the panel, guide the search for the best
whole-numbered panel, and are the paper's part of the Lagrangian bound.
"""

from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.auction import simplex
from peerage.services.matching.solvers.auction.market import Rules
from peerage.services.matching.solvers.compiling import inner
from peerage.shared.numerics.arrays import Floats, Ints

# A row is described by its kind and up to three numbers.
SEATS = 0  # always the first row
QUOTA = 1  # a quota and a class
APART = 2  # a separation rule and two reviewers
NEED = 3  # a subject
FLOOR = 4

ROUNDING = 1e-6  # the tolerance on a floor, as scores are in single precision
_BUCKETS = 1024
_PROHIBITIVE = 100  # The finite penalty that stands in for a hard rule, in value ranges.


class Program(NamedTuple):
    rows: Ints  # (rows, 4): each row's kind and numbers
    entries: Floats  # (rows, candidates)
    limits: Floats  # (rows,)
    penalties: Floats  # (rows,): the penalty for each unit over the limit
    duals: Floats  # (rows,): the first is the dual price of a seat
    gains: Floats  # (candidates,): the reduced costs
    shares: Floats  # (candidates,): x
    candidates: Ints


@inner
def solved(rules: Rules, paper: int, candidates: Ints, prices: Floats) -> Program:
    """Returns a paper's solved program, given the `prices` of all reviewers."""
    rows, entries, limits, penalties, _, gains, _, _ = stated(rules, paper, candidates, prices)
    prohibitive = _PROHIBITIVE * rules.value_range
    shares, duals = simplex.solve(gains, entries, limits, penalties, prohibitive)
    for row in range(len(rows)):
        for at in range(len(gains)):
            gains[at] -= duals[row] * entries[row, at]
    return Program(rows, entries, limits, penalties, duals, gains, shares, candidates)


@inner
def stated(rules: Rules, paper: int, candidates: Ints, prices: Floats) -> Program:
    """Returns a paper's program unsolved: it has no duals, and its gains are score less price."""
    rows = _rows(rules, paper, candidates)
    size = len(candidates)
    entries = np.zeros((len(rows), size))
    limits, penalties = np.zeros(len(rows)), np.zeros(len(rows))
    kept = rules.kept.items[rules.kept.starts[paper] : rules.kept.starts[paper + 1]]
    gains = np.empty(size)
    for at in range(size):
        gains[at] = np.float64(rules.scores[paper, candidates[at]]) - prices[candidates[at]]
    for row in range(len(rows)):
        kind, which, first, second = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        if kind == SEATS:
            limits[row], penalties[row] = rules.seats[paper], np.inf
        elif kind == QUOTA:
            room = rules.most[which, paper] - _class_count(rules.classes[which], first, kept)
            limits[row], penalties[row] = max(room, 0), rules.quota_prices[which]
        elif kind == APART:
            limits[row], penalties[row] = not is_in(second, kept), rules.separation_prices[which]
        elif kind == NEED:
            limits[row], penalties[row] = -1, rules.reward
        else:
            limits[row], penalties[row] = -rules.levels[which, paper], rules.weights[which]
    _fill_in(entries, rows, rules, paper, candidates)
    return Program(rows, entries, limits, penalties, limits[:0], gains, gains[:0], candidates)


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
    """Returns a row for each rule that a panel of these candidates could break."""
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
                classes[at] = -1 if classes[at] == own else classes[at]  # Count each class once.
            held = _class_count(rules.classes[quota], own, kept) if len(kept) else 0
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
    may_be_listed = np.zeros(_BUCKETS, np.bool_)  # A hash filter, to skip most partners.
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
def _class_count(classes: Ints, own: int, reviewers: Ints) -> int:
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
