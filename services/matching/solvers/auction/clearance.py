"""Selling the slots that bidding has left empty: the auction in reverse.

A paper that loses one member may let another go, whose slot then stands empty at a price that
nobody pays. It goes to the paper that offers most to take it in exchange for one member, at the
second best offer. That member's slot is sold next. Minimum loads are met in the same way, at prices
below 0.
"""

import numpy as np

from peerage.services.matching.solvers.auction import program as programs
from peerage.services.matching.solvers.auction import slots
from peerage.services.matching.solvers.auction.market import EMPTY, Lists, Reviewing, Rules, State
from peerage.services.matching.solvers.auction.personal import make_personal, restore
from peerage.services.matching.solvers.auction.program import ROUNDING, is_in
from peerage.services.matching.solvers.auction.shortlist import listed
from peerage.services.matching.solvers.compiling import compiled, inner
from peerage.shared.numerics.arrays import Bools, Floats, Ints

_MOST_SALES = 30  # for each slot


@compiled
def run(
    rules: Rules, reviewing: Reviewing, state: State, watchers: Lists, step: float, depth: float
) -> None:
    """Sells empty slots, until those that are left cost 0, or −`depth` if they must be filled.

    `watchers` has each reviewer's places in the flattened shortlists.
    """
    papers, places = state.shortlists.shape
    offers, leaving = np.empty(papers * places), np.empty(papers * places, np.int64)
    seen = np.zeros(len(state.prices), np.bool_)
    for paper in range(papers):
        _offer(rules, reviewing, state, paper, seen, offers, leaving)
    first = reviewer = 0
    for _ in range(_MOST_SALES * len(state.holders)):
        slot, lowest = _on_sale(state, reviewer, depth)
        if slot == EMPTY:  # That chain of sales has ended.
            first = reviewer = first + (reviewer == first)
            if first == len(state.prices):
                break
            continue
        own = watchers.items[watchers.starts[reviewer] : watchers.starts[reviewer + 1]]
        place, highest, second = _best_offers(offers, own)
        if highest <= lowest + step:
            slots.sell(state, EMPTY, reviewer, slot, lowest)
            continue
        paper = place // places
        _offer(rules, reviewing, state, paper, seen, offers, leaving)  # It may be out of date.
        if offers[place] >= highest - step / 2:
            member = leaving[place]
            price = min(max(second - step, lowest), state.slot_prices[slot])
            _exchange(state, paper, member, reviewer, slot, price)
            _offer(rules, reviewing, state, paper, seen, offers, leaving)
            reviewer = member


@inner
def _on_sale(state: State, reviewer: int, depth: float) -> tuple[int, float]:
    """Returns an empty slot whose price can yet fall, or EMPTY, and how far."""
    empty, dearest = 0, EMPTY
    for slot in range(state.first_slots[reviewer], state.first_slots[reviewer + 1]):
        if state.holders[slot] == EMPTY:
            empty += 1
            if dearest == EMPTY or state.slot_prices[slot] > state.slot_prices[dearest]:
                dearest = slot
    lowest = np.float32(-depth if empty > state.optional[reviewer] else 0)
    if empty <= state.optional[reviewer]:  # Their minimum is met, so none need be under 0.
        slots.raise_empty_ones(state, reviewer)
    return dearest if empty and state.slot_prices[dearest] > lowest else EMPTY, float(lowest)


@inner
def _best_offers(offers: Floats, places: Ints) -> tuple[int, float, float]:
    """Returns the place of the highest offer, that offer, and the second highest."""
    best, highest, second = EMPTY, -np.inf, -np.inf
    for place in places:
        if offers[place] > highest:
            best, highest, second = place, offers[place], highest
        elif offers[place] > second:
            second = offers[place]
    return best, highest, second


@inner
def _exchange(state: State, paper: int, member: int, new: int, slot: int, price: float) -> None:
    slots.release(state, paper, member)
    slots.sell(state, paper, new, slot, price)
    for seat in range(state.panels.shape[1]):
        if state.panels[paper, seat] == member:
            state.panels[paper, seat] = new


@inner
def _offer(
    rules: Rules,
    reviewing: Reviewing,
    state: State,
    paper: int,
    seen: Bools,
    offers: Floats,
    leaving: Ints,
) -> None:
    """Writes the most that a paper would pay for each on its shortlist, and who would leave."""
    shortlist, members = state.shortlists[paper], state.panels[paper]
    changed, usual = make_personal(reviewing, state, paper, seen, 0.0)
    candidates = listed(shortlist, state.prices)
    program = programs.stated(rules, paper, candidates, state.prices)
    restore(state, changed, usual)
    seated, count = np.empty(len(members), np.int64), 0
    excess = -program.limits
    for at in range(len(candidates)):
        if is_in(candidates[at], members):
            seated[count], count = at, count + 1
            for row in range(len(excess)):
                excess[row] += program.entries[row, at]
    penalty, at = _penalty(program, excess, 0, 0), 0
    for place, reviewer in enumerate(shortlist, paper * len(shortlist)):
        offers[place] = -np.inf
        if at == len(candidates) or candidates[at] != reviewer:
            continue
        for member in seated[: 0 if is_in(reviewer, members) else count]:
            offer = state.prices[reviewer] + program.gains[at] - program.gains[member]
            if offer + penalty > offers[place]:
                offer += penalty - _penalty(program, excess, member, at)
                if offer > offers[place]:
                    offers[place], leaving[place] = offer, candidates[member]
        at += 1


@inner
def _penalty(program: programs.Program, excess: Floats, leaving: int, joining: int) -> float:
    """Returns what a panel with this excess pays for its rules, after one exchange."""
    penalty = 0.0
    for row in range(1, len(excess)):
        over = excess[row] + program.entries[row, joining] - program.entries[row, leaving]
        if over > ROUNDING:
            penalty += program.prices[row] * over
    return penalty
