"""Dependent rounding: draws a whole-numbered flow from a fractional one (Jecmen et al., 2020).

The arcs with fractional flow always form cycles. Flow is pushed round a cycle until one arc is
whole, in a random direction whose odds leave every arc's expectation unchanged. Each arc ends at
its fractional value rounded up or down, so no load and no quota is ever broken.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from peerage.shared.numerics.arrays import Ints

_MOST_INTERPRETED = 150_000  # fractional arcs over all draws. With more, compiling pays.

Numbers = Any  # Arrays in compiled code, and otherwise lists, which Python indexes faster.


def draws(
    tail: Ints,
    head: Ints,
    units: Ints,
    factors: Sequence[int],
    rng: np.random.Generator,
    count: int = 1,
) -> Iterator[Ints]:
    """Yields `count` whole-numbered flows, whose expectation is `units` / prod(`factors`).

    The flow is rounded by one factor after another. With a small factor, one push makes many arcs
    of its cycle whole, which is many times faster than one arc a push.
    """
    unit = math.prod(factors)
    arcs = np.flatnonzero(units % unit)
    ends = np.column_stack([tail[arcs], head[arcs]]).ravel()  # Arc a has ends 2a and 2a + 1.
    nodes, first, ends = np.unique(ends, return_index=True, return_inverse=True)
    by_node = np.argsort(ends, kind="stable")
    stops = np.searchsorted(ends[by_node], np.arange(len(nodes)), "right")
    room = np.zeros(len(nodes) + 1)
    graph = [ends, by_node, stops, np.argsort(first), room, room - 1]
    is_large = len(arcs) * count > _MOST_INTERPRETED
    push: Callable[..., None] = _compiled() if is_large else _push_round_cycles
    for _ in range(count):
        flow = units[arcs]
        for factor in factors:
            arrays = [array.astype(np.int32) for array in (flow % factor, *graph)]
            numbers: list[Numbers] = arrays if is_large else [array.tolist() for array in arrays]
            push(*numbers, factor, rng)
            flow = flow // factor + (np.asarray(numbers[0]) > 0)
        whole = units // unit
        whole[arcs] = flow
        yield whole


@cache
def _compiled() -> Callable[..., None]:
    from peerage.services.matching.solvers.compiling import compiled, inner

    for helper in (_next_end, _push):
        inner(helper)
    return compiled(_push_round_cycles)


def _push_round_cycles(
    flow: Numbers,
    ends: Numbers,
    by_node: Numbers,
    stops: Numbers,
    starts: Numbers,
    path: Numbers,
    reached: Numbers,
    unit: int,
    rng: np.random.Generator,
) -> None:
    """Walks from each node of `starts` until the path meets itself, and pushes round that cycle.

    `flow` is each arc's fractional part, which ends as 0 or `unit`. `path` holds the arc ends by
    which the walk left each node, and `reached` each node's position on the path, or -1.
    """
    for start in starts:
        node, length, reached[start] = start, 0, 0
        while True:
            came_by = path[length - 1] ^ 1 if length else -1
            end = _next_end(flow, ends, by_node, stops, node, came_by, unit)
            if end < 0:
                break
            path[length], node, length = end, ends[end ^ 1], length + 1
            if reached[node] < 0:
                reached[node] = length
                continue
            _push(flow, path[reached[node] : length], unit, rng)
            for at in range(reached[node] + 1, length):
                reached[ends[path[at]]] = -1
            length = reached[node]
        reached[start] = -1


def _next_end(
    flow: Numbers, ends: Numbers, by_node: Numbers, stops: Numbers, node: int, but: int, unit: int
) -> int:
    """Returns the last end of a fractional arc at a node, other than the end `but`, or -1."""
    at = stops[node] - 1
    while at >= 0 and ends[by_node[at]] == node:
        if not 0 < flow[by_node[at] // 2] < unit:
            stops[node] -= at == stops[node] - 1  # The arc is whole, so skip it from now on.
        elif by_node[at] != but:
            return int(by_node[at])
        at -= 1
    return -1


def _push(flow: Numbers, cycle: Numbers, unit: int, rng: np.random.Generator) -> None:
    """Moves flow round the cycle, one way or the other, until one of its arcs is whole."""
    forward = backward = unit
    for end in cycle:
        above = flow[end // 2]
        forward = min(forward, above if end % 2 else unit - above)
        backward = min(backward, unit - above if end % 2 else above)
    amount = forward if rng.random() * (forward + backward) < backward else -backward
    for end in cycle:
        flow[end // 2] += -amount if end % 2 else amount
