"""The forward auction: papers bid for reviewers' slots, one paper at a time."""

import numpy as np

from peerage.services.matching.solvers.auction import panel as panels
from peerage.services.matching.solvers.auction import program as programs
from peerage.services.matching.solvers.auction import shortlist as shortlists
from peerage.services.matching.solvers.auction import slots
from peerage.services.matching.solvers.auction.market import EMPTY, RingRules, Rules, State
from peerage.services.matching.solvers.auction.program import is_in
from peerage.services.matching.solvers.compiling import compiled, inner
from peerage.shared.numerics.arrays import Bools, Floats, Ints

_BIDS_PER_SHORTLIST = 4
_MOST_SCANS = 8
_LOYALTY = 1.5  # A paper overbid by one step for each member, so they cost it this many steps less.


@compiled
def run(
    rules: Rules, rings: RingRules, state: State, waiting: Bools, step: float, most_bids: int
) -> int:
    """Lets the `waiting` papers bid until none waits, or for `most_bids`. Returns the bid count.

    A paper bids what it would lose without the reviewer, plus `step`.
    """
    bids, paper, idle = 0, 0, 0
    seen = np.zeros(len(state.prices), np.bool_)
    while bids < most_bids and idle < len(waiting):
        idle += 1
        if waiting[paper]:
            waiting[paper], bids, idle = False, bids + 1, 0
            changed, usual = slots.adjust_prices(rings, state, paper, seen, _LOYALTY * step)
            panel, raises = _choose(rules, state, paper, step)
            slots.restore_prices(state, changed, usual)
            _seat(state, paper, panel, raises, waiting)
        paper = paper + 1 if paper + 1 < len(waiting) else 0
    return bids


@inner
def _choose(rules: Rules, state: State, paper: int, step: float) -> tuple[Ints, Floats]:
    """Returns a paper's best panel (empty if there is none), and its bid over each price."""
    shortlist, members, prices = state.shortlists[paper], state.panels[paper], state.prices
    panel = np.empty(rules.seats[paper], np.int64)
    for scans in (int(state.ages[paper] >= _BIDS_PER_SHORTLIST), _MOST_SCANS):
        if scans:
            shortlists.renewed(rules, paper, prices, shortlist, members, scans)
        candidates = shortlists.listed(shortlist, prices)
        program = programs.solved(rules, paper, candidates, prices)
        state.ages[paper] = 1 if scans else state.ages[paper] + 1
        order = panels.ranked(program.gains)
        value = panels.best(program, order, -1, panel)
        if value > -np.inf:
            break
    else:
        return panel[:0], np.zeros(0)
    raises, other = np.zeros(len(panel)), np.empty_like(panel)
    for seat in range(len(panel)):
        if not is_in(candidates[panel[seat]], members):
            loss = value - panels.best(program, order, panel[seat], other)
            raises[seat] = min(max(loss, 0), rules.value_range) + step
        panel[seat] = candidates[panel[seat]]
    return panel, raises


@inner
def _seat(state: State, paper: int, panel: Ints, raises: Floats, waiting: Bools) -> None:
    """Gives a paper its panel. Each paper that it outbids is marked as `waiting`."""
    for reviewer in state.panels[paper]:
        if reviewer != EMPTY and not is_in(reviewer, panel):
            slots.release(state, paper, reviewer)
    for seat in range(len(panel)):
        reviewer = panel[seat]
        if raises[seat] > 0:
            slot = slots.cheapest(state, reviewer)
            loser = state.holders[slot]
            if loser != EMPTY:
                waiting[loser] = True
                for own in range(state.panels.shape[1]):
                    if state.panels[loser, own] == reviewer:
                        state.panels[loser, own] = EMPTY
            slots.sell(state, paper, reviewer, slot, state.slot_prices[slot] + raises[seat])
    for seat in range(state.panels.shape[1]):
        state.panels[paper, seat] = panel[seat] if seat < len(panel) else EMPTY
