"""Reviewers' slots: which paper holds each, and the price that a bidding paper sees."""

import numpy as np

from peerage.services.matching.solvers.auction.market import EMPTY, RingRules, State
from peerage.services.matching.solvers.auction.shortlist import listed
from peerage.services.matching.solvers.compiling import inner
from peerage.shared.numerics.arrays import Bools, Floats, Ints


@inner
def cheapest(state: State, reviewer: int) -> int:
    """Returns a reviewer's cheapest slot. Among equals, an empty slot wins."""
    best = int(state.first_slots[reviewer])
    for slot in range(best + 1, state.first_slots[reviewer + 1]):
        price, lowest = state.slot_prices[slot], state.slot_prices[best]
        if price < lowest or (price == lowest and state.holders[slot] == EMPTY):
            best = slot
    return best


@inner
def sell(state: State, paper: int, reviewer: int, slot: int, price: float) -> None:
    state.holders[slot], state.slot_prices[slot] = paper, price
    state.prices[reviewer] = state.slot_prices[cheapest(state, reviewer)]


@inner
def release(state: State, paper: int, reviewer: int) -> None:
    """Empties the slot that a paper holds, and prices it like the reviewer's cheapest slot."""
    for slot in range(state.first_slots[reviewer], state.first_slots[reviewer + 1]):
        if state.holders[slot] == paper:
            state.holders[slot], state.slot_prices[slot] = EMPTY, state.prices[reviewer]


@inner
def lift_negative_prices(state: State, reviewer: int) -> None:
    """Raises the negative prices of a reviewer's empty slots to 0."""
    for slot in range(state.first_slots[reviewer], state.first_slots[reviewer + 1]):
        if state.holders[slot] == EMPTY and state.slot_prices[slot] < 0:
            sell(state, EMPTY, reviewer, slot, 0.0)


@inner
def adjust_prices(
    rings: RingRules, state: State, paper: int, seen: Bools, discount: float
) -> tuple[Ints, Floats]:
    """Adjusts the prices for one paper: lower for its members, higher for closing a ring.

    Returns the reviewers whose prices changed, and their old prices, for `restore_prices`. `seen`
    is scratch space: False for every reviewer, before and after.
    """
    members = listed(state.panels[paper], state.prices)
    closing, ring_prices = _closing_a_ring(rings, state, paper, seen)
    changed = np.empty(len(members) + len(closing), np.int64)
    usual = np.empty(len(changed), np.float32)
    for at in range(len(changed)):
        is_member = at < len(members)
        changed[at] = members[at] if is_member else closing[at - len(members)]
        usual[at] = state.prices[changed[at]]
        state.prices[changed[at]] += -discount if is_member else ring_prices[at - len(members)]
    return changed, usual


@inner
def restore_prices(state: State, changed: Ints, usual: Floats) -> None:
    for at in range(len(changed) - 1, -1, -1):
        state.prices[changed[at]] = usual[at]


@inner
def _closing_a_ring(rings: RingRules, state: State, paper: int, seen: Bools) -> tuple[Ints, Floats]:
    """Returns the reviewers who would close a ring by reviewing a paper, with the penalties.

    A breadth-first search finds them: the people whom the paper's authors review, the people whom
    those review, and so on.
    """
    (first_authors, authors), (first_given, given), ring_prices = rings
    reached, prices = np.empty(len(seen), np.int64), np.empty(len(seen))
    own = authors[first_authors[paper] : first_authors[paper + 1]]
    count, done = _visit(own, seen, reached, 0), 0
    for price in ring_prices:
        frontier, done = reached[done:count], count
        for one in frontier:
            count = _visit(given[first_given[one] : first_given[one + 1]], seen, reached, count)
            for other in state.holders[state.first_slots[one] : state.first_slots[one + 1]]:
                if other != EMPTY and other != paper:
                    theirs = authors[first_authors[other] : first_authors[other + 1]]
                    count = _visit(theirs, seen, reached, count)
        for at in range(done, count):
            prices[at] = price
    for at in range(count):
        seen[reached[at]] = False
    return reached[len(own) : count], prices[len(own) : count]


@inner
def _visit(reviewers: Ints, seen: Bools, reached: Ints, count: int) -> int:
    for reviewer in reviewers:
        if not seen[reviewer]:
            seen[reviewer], reached[count] = True, reviewer
            count += 1
    return count
