"""A reviewer's slots: who holds each, and at what price."""

from peerage.services.matching.solvers.auction.market import EMPTY, State
from peerage.services.matching.solvers.compiling import inner


@inner
def cheapest(state: State, reviewer: int) -> int:
    """Returns a reviewer's cheapest slot; of several, an empty one."""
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
    """Empties a paper's slot, which then costs what the reviewer's cheapest does."""
    for slot in range(state.first_slots[reviewer], state.first_slots[reviewer + 1]):
        if state.holders[slot] == paper:
            state.holders[slot], state.slot_prices[slot] = EMPTY, state.prices[reviewer]


@inner
def raise_empty_ones(state: State, reviewer: int) -> None:
    """Prices a reviewer's empty slots at 0 at least."""
    for slot in range(state.first_slots[reviewer], state.first_slots[reviewer + 1]):
        if state.holders[slot] == EMPTY and state.slot_prices[slot] < 0:
            sell(state, EMPTY, reviewer, slot, 0.0)
