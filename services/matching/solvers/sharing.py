"""Sharing out people's loads among the needs that each may serve."""

from collections.abc import Sequence

import numpy as np

from peerage.services.matching.solvers.network import arcs_of, min_cost_flow
from peerage.shared.numerics.arrays import Ints

_MOST_SLICES = 200


def unmet(needs: Sequence[int], loads: Sequence[int], links: Sequence[tuple[int, int]]) -> Ints:
    """Returns what each need lacks, if as much as possible is met, in shares as even as possible.

    Each link is the position of a load, and of a need that it may serve.
    """
    wanted, supply = np.array(needs, np.int64), np.array(loads, np.int64)
    source, givers = len(wanted) + len(supply), len(wanted) + np.arange(len(supply))
    giver, need = np.array(links, np.int64).reshape(-1, 2).T
    # Each further slice of a need costs more to leave unmet.
    slices = int(wanted.max(initial=1).clip(1, _MOST_SLICES))
    sizes = np.diff(wanted[:, None] * np.arange(slices + 1) // slices)
    of_need, rank = np.nonzero(sizes)
    arcs = arcs_of(
        (source, of_need, sizes[of_need, rank], rank + 1),
        (source, givers, supply, 0),
        (givers[giver], need, supply[giver], 0),
    )
    balance = np.concatenate([-wanted, np.zeros_like(supply), [wanted.sum()]])
    units = min_cost_flow(arcs[0], arcs[1], arcs[2], arcs[3], balance)
    return np.bincount(of_need, units[: len(of_need)], len(wanted)).astype(np.int64)
