"""The reverse auction, which sells the slots that bidding has left empty.

A paper that loses one member may release another, whose slot then stays empty at a price that no
paper pays. The slot goes to the paper that offers most to take it in exchange for one member, at
the second highest offer. That member's slot is sold next. Minimum loads are met in the same way, at
negative prices.
"""

import numpy as np

from peerage.services.matching.solvers.auction import program as programs
from peerage.services.matching.solvers.auction import slots
from peerage.services.matching.solvers.auction.market import EMPTY, Ragged, RingRules, Rules, State
from peerage.services.matching.solvers.auction.program import ROUNDING, is_in
from peerage.services.matching.solvers.auction.shortlist import listed
from peerage.services.matching.solvers.compiling import compiled, inner
from peerage.shared.numerics.arrays import Bools, Floats, Ints

_MOST_SALES = 30  # for each slot


@compiled
def run(
    rules: Rules, rings: RingRules, state: State, listings: Ragged, step: float, depth: float
) -> None:
    """Sells empty slots until the rest cost 0, or −`depth` where a minimum load needs them.

    `listings` has each reviewer's positions in the flattened shortlists.
    """
    papers, places = state.shortlists.shape
    offers, leaving = np.empty(papers * places), np.empty(papers * places, np.int64)
    seen = np.zeros(len(state.prices), np.bool_)
    for paper in range(papers):
        _offer(rules, rings, state, paper, seen, offers, leaving)
    first = reviewer = 0
    for _ in range(_MOST_SALES * len(state.holders)):
        slot, lowest = _on_sale(state, reviewer, depth)
        if slot == EMPTY:  # This chain of sales has ended, so start the next.
            first = reviewer = first + (reviewer == first)
            if first == len(state.prices):
                break
            continue
        own = listings.items[listings.starts[reviewer] : listings.starts[reviewer + 1]]
        place, highest, second = _best_offers(offers, own)
        if highest <= lowest + step:
            slots.sell(state, EMPTY, reviewer, slot, lowest)
            continue
        paper = place // places
        _offer(rules, rings, state, paper, seen, offers, leaving)  # The offer may be stale.
        if offers[place] >= highest - step / 2:
            member = leaving[place]
            price = min(max(second - step, lowest), state.slot_prices[slot])
            _exchange(state, paper, member, reviewer, slot, price)
            _offer(rules, rings, state, paper, seen, offers, leaving)
            reviewer = member


@inner
def _on_sale(state: State, reviewer: int, depth: float) -> tuple[int, float]:
    """Returns an empty slot whose price can still fall (or EMPTY), and its lowest price."""
    empty, dearest = 0, EMPTY
    for slot in range(state.first_slots[reviewer], state.first_slots[reviewer + 1]):
        if state.holders[slot] == EMPTY:
            empty += 1
            if dearest == EMPTY or state.slot_prices[slot] > state.slot_prices[dearest]:
                dearest = slot
    lowest = np.float32(-depth if empty > state.optional[reviewer] else 0)
    if empty <= state.optional[reviewer]:  # The minimum load is met, so no price need be negative.
        slots.lift_negative_prices(state, reviewer)
    return dearest if empty and state.slot_prices[dearest] > lowest else EMPTY, float(lowest)


@inner
def _best_offers(offers: Floats, places: Ints) -> tuple[int, float, float]:
    """Returns the position of the highest offer, that offer, and the second highest offer."""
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
    rings: RingRules,
    state: State,
    paper: int,
    seen: Bools,
    offers: Floats,
    leaving: Ints,
) -> None:
    """Writes a paper's highest offer for each shortlisted reviewer, and whom they would replace."""
    shortlist, members = state.shortlists[paper], state.panels[paper]
    changed, usual = slots.adjust_prices(rings, state, paper, seen, 0.0)
    candidates = listed(shortlist, state.prices)
    program = programs.stated(rules, paper, candidates, state.prices)
    slots.restore_prices(state, changed, usual)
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
    """Returns a panel's penalty for broken rules, after one member is exchanged for another."""
    penalty = 0.0
    for row in range(1, len(excess)):
        over = excess[row] + program.entries[row, joining] - program.entries[row, leaving]
        if over > ROUNDING:
            penalty += program.penalties[row] * over
    return penalty
