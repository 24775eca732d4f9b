"""Column generation for one paper: keeps its shortlist the best reviewers as prices change."""

import numpy as np

from peerage.services.matching.solvers.auction import program as programs
from peerage.services.matching.solvers.auction.market import EMPTY, SPARE, Rules
from peerage.services.matching.solvers.auction.panel import ranked
from peerage.services.matching.solvers.auction.program import FLOOR, NEED, QUOTA, Program, is_in
from peerage.services.matching.solvers.compiling import inner
from peerage.services.matching.solvers.top_k import highest
from peerage.shared.numerics.arrays import Floats, Ints

_NEWCOMERS = SPARE // 2
_NEGLIGIBLE = 1e-5  # of the value range


@inner
def listed(shortlist: Ints, prices: Floats) -> Ints:
    """Returns the reviewers on a shortlist whose price is finite."""
    candidates, count = np.empty(len(shortlist), np.int64), 0
    for reviewer in shortlist:
        if reviewer != EMPTY and prices[reviewer] < np.inf:
            candidates[count] = reviewer
            count += 1
    return candidates[:count]


@inner
def renewed(
    rules: Rules, paper: int, prices: Floats, shortlist: Ints, members: Ints, most_scans: int
) -> Program:
    """Adds the best reviewers to a shortlist, until nobody outside it has a positive gain.

    The panel's `members` stay on the shortlist. Returns the last program, whose duals priced every
    reviewer.
    """
    candidates = listed(shortlist, prices)
    for _ in range(most_scans):
        program = programs.solved(rules, paper, candidates, prices)
        everybody = _gains(rules, paper, prices, program)
        for reviewer in candidates:
            everybody[reviewer] = -np.inf
        wanted = max(_NEWCOMERS, len(shortlist) - len(candidates))
        newcomers = highest(everybody, wanted, paper)
        before, size = candidates, len(candidates) + len(newcomers)
        candidates, gains = np.empty(size, np.int64), np.empty(size)
        for at in range(len(before)):
            candidates[at], gains[at] = before[at], program.gains[at]
        for at, reviewer in enumerate(newcomers, len(before)):
            candidates[at], gains[at] = reviewer, everybody[reviewer] - program.duals[0]
        if not len(newcomers) or gains[len(before)] < _NEGLIGIBLE * rules.value_range:
            break
    _keep_the_best(shortlist, candidates, gains, members)
    return program


@inner
def _gains(rules: Rules, paper: int, prices: Floats, program: Program) -> Floats:
    """Returns every reviewer's reduced cost, ignoring the duals of SEATS and APART rows."""
    rows, duals, scores = program.rows, program.duals, rules.scores[paper]
    lifted = np.float32(1)
    for row in range(len(rows)):
        lifted += np.float32(duals[row] * (rows[row, 0] == FLOOR))
    gains = np.empty(len(prices), np.float32)
    for reviewer in range(len(gains)):
        gains[reviewer] = scores[reviewer] * lifted - prices[reviewer]
    for row in range(len(rows)):
        dual, nothing = np.float32(duals[row]), np.float32(0)
        if dual > 0 and rows[row, 0] == QUOTA:
            classes, own = rules.classes[rows[row, 1]], np.int32(rows[row, 2])
            for reviewer in range(len(gains)):
                gains[reviewer] -= dual if classes[reviewer] == own else nothing
        elif dual > 0 and rows[row, 0] == NEED:
            knows = rules.knows[rows[row, 1]]
            for reviewer in range(len(gains)):
                gains[reviewer] += dual if knows[reviewer] else nothing
    for at in range(rules.kept.starts[paper], rules.kept.starts[paper + 1]):
        gains[rules.kept.items[at]] = -np.inf
    return gains


@inner
def _keep_the_best(shortlist: Ints, candidates: Ints, gains: Floats, members: Ints) -> None:
    for at in range(len(candidates)):
        if is_in(candidates[at], members):
            gains[at] = np.inf
    order = ranked(gains)
    for at in range(len(shortlist)):
        shortlist[at] = candidates[order[at]] if at < len(order) else EMPTY
