"""The prices that one paper faces: less for its own members, and more for closing a ring."""

import numpy as np

from peerage.services.matching.solvers.auction.market import EMPTY, Reviewing, State
from peerage.services.matching.solvers.auction.shortlist import listed
from peerage.services.matching.solvers.compiling import inner
from peerage.shared.numerics.arrays import Bools, Floats, Ints


@inner
def make_personal(
    reviewing: Reviewing, state: State, paper: int, seen: Bools, discount: float
) -> tuple[Ints, Floats]:
    """Changes the prices to a paper's own. Returns whose they are, and what they were.

    `seen` is room to work in: false for every reviewer, before and after.
    """
    members = listed(state.panels[paper], state.prices)
    closing, ring_prices = _closing_a_ring(reviewing, state, paper, seen)
    changed = np.empty(len(members) + len(closing), np.int64)
    usual = np.empty(len(changed), np.float32)
    for at in range(len(changed)):
        is_member = at < len(members)
        changed[at] = members[at] if is_member else closing[at - len(members)]
        usual[at] = state.prices[changed[at]]
        state.prices[changed[at]] += -discount if is_member else ring_prices[at - len(members)]
    return changed, usual


@inner
def restore(state: State, changed: Ints, usual: Floats) -> None:
    for at in range(len(changed) - 1, -1, -1):
        state.prices[changed[at]] = usual[at]


@inner
def _closing_a_ring(
    reviewing: Reviewing, state: State, paper: int, seen: Bools
) -> tuple[Ints, Floats]:
    """Returns who would close a ring by reviewing a paper, and that ring's price.

    They are those whom its authors review, those whom these review, and so on.
    """
    (first_authors, authors), (first_given, given), ring_prices = reviewing
    reached, prices = np.empty(len(seen), np.int64), np.empty(len(seen))
    own = authors[first_authors[paper] : first_authors[paper + 1]]
    count, done = _reach(own, seen, reached, 0), 0
    for price in ring_prices:
        frontier, done = reached[done:count], count
        for one in frontier:
            count = _reach(given[first_given[one] : first_given[one + 1]], seen, reached, count)
            for other in state.holders[state.first_slots[one] : state.first_slots[one + 1]]:
                if other != EMPTY and other != paper:
                    theirs = authors[first_authors[other] : first_authors[other + 1]]
                    count = _reach(theirs, seen, reached, count)
        for at in range(done, count):
            prices[at] = price
    for at in range(count):
        seen[reached[at]] = False
    return reached[len(own) : count], prices[len(own) : count]


@inner
def _reach(reviewers: Ints, seen: Bools, reached: Ints, count: int) -> int:
    for reviewer in reviewers:
        if not seen[reviewer]:
            seen[reviewer], reached[count] = True, reviewer
            count += 1
    return count
