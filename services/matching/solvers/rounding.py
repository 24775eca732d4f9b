"""Drawing a whole flow from a fractional one (Jecmen and others, 2020).

The arcs whose flow is fractional always form cycles. Push flow round one, either way, until an arc
is whole, with the odds that leave every arc's expectation as it was. An arc ends just above or
just below its fraction, so no load and no quota is ever broken.
"""

from collections import defaultdict

import numpy as np

from peerage.shared.numerics.arrays import Ints


def draw(tail: Ints, head: Ints, units: Ints, unit: int, rng: np.random.Generator) -> Ints:
    """Returns a whole flow on each arc, whose expectation is `units` / `unit`."""
    tails, heads, flow = tail.tolist(), head.tolist(), units.tolist()
    touching: defaultdict[int, dict[int, None]] = defaultdict(dict)
    for arc in np.flatnonzero(units % unit).tolist():
        touching[tails[arc]][arc] = touching[heads[arc]][arc] = None

    for start in list(touching):
        path: list[tuple[int, int]] = []  # arcs, and 1 or -1 for the way that each was walked
        reached = {start: 0}  # each node on the path, and how many arcs lead to it
        node = start
        while touching[node]:
            last = path[-1][0] if path else None
            arc = next(arc for arc in reversed(touching[node]) if arc != last)
            way, node = (1, heads[arc]) if tails[arc] == node else (-1, tails[arc])
            path.append((arc, way))
            if reached.setdefault(node, len(path)) == len(path):
                continue
            cycle = path[reached[node] :]
            del path[reached[node] :]
            _push(cycle, flow, unit, rng)
            for arc, way in cycle:
                if (end := heads[arc] if way > 0 else tails[arc]) != node:
                    del reached[end]
                if flow[arc] % unit == 0:
                    del touching[tails[arc]][arc], touching[heads[arc]][arc]
    return np.array(flow, np.int64) // unit


def _push(
    cycle: list[tuple[int, int]], flow: list[int], unit: int, rng: np.random.Generator
) -> None:
    """Moves flow round the cycle, one way or the other, until one of its arcs is whole."""
    forward = min(-way * flow[arc] % unit for arc, way in cycle)
    backward = min(way * flow[arc] % unit for arc, way in cycle)
    amount = forward if rng.random() * (forward + backward) < backward else -backward
    for arc, way in cycle:
        flow[arc] += way * amount
