"""The assignment on a subset of the pairs, as a minimum-cost flow, with its dual prices.

    paper ── a quota's room ──▶ cell ── a unit a pair ──▶ reviewer ── load above minimum ──▶ sink

A pair that no quota limits is an arc straight from its paper. Papers supply their demand, and
reviewers absorb their minimum load. Penalty arcs lead from each paper to the sink (an open seat)
and from the sink to each reviewer (a load below the minimum), so the network is always feasible.
Under a probability cap of n / d, a review is d units and a pair carries up to n.
"""

from dataclasses import dataclass

import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

from peerage.services.matching.solvers.pairs import no_pairs
from peerage.services.matching.solvers.problem import Prices, Problem, SparsePrices
from peerage.shared.numerics.arrays import Ints

_GRID = 1e8  # Costs are integers: this many steps span the scores of the network's pairs.


@dataclass(frozen=True)
class Flow:
    """A solved network: its arcs, the flow on each, and the dual prices that prove it optimal."""

    tail: Ints
    head: Ints
    units: Ints  # the flow on each arc. The pairs' arcs come first.
    prices: Prices
    step: float  # Scores were rounded to multiples of this, so prices are accurate to within it.
    short: bool  # A penalty arc is in use.


def solve(problem: Problem, pairs: Ints, penalty: float) -> Flow:
    """Returns the best assignment on `pairs`, if each review that is missing costs `penalty`."""
    unit = problem.cap.denominator
    demand, min_load, max_load = (unit * reviews for reviews in problem.remaining(problem.kept))
    paper_nodes = np.arange(len(demand))
    reviewer_nodes = len(demand) + np.arange(len(max_load))
    cells = _Cells(problem, pairs)
    sink = len(demand) + len(max_load) + len(cells.nodes)
    scores = problem.scores_of(pairs)

    top = scores.max(initial=0 if len(scores) == 0 else -np.inf)
    spread = top - scores.min(initial=top)
    # OR-Tools multiplies costs by the number of nodes, and its potentials go well beyond that.
    step = max(spread / _GRID, (penalty + spread) * (sink + 1) / 2.0**56)
    penalty_cost = round((penalty + spread) / step)
    plenty = demand.sum() + min_load.sum() + 1
    reviewers = reviewer_nodes[problem.split(pairs)[1]]
    tail, head, capacity, cost = arcs_of(
        (cells.tails, reviewers, problem.cap.numerator, np.rint((top - scores) / step)),
        (cells.papers, cells.nodes, unit * cells.room, 0),
        (reviewer_nodes, sink, max_load - min_load, 0),
        (paper_nodes, sink, plenty, penalty_cost),
        (sink, reviewer_nodes, plenty, np.where(min_load > 0, penalty_cost, 0)),
    )
    supply = np.concatenate(
        [demand, -min_load, np.zeros_like(cells.nodes), [min_load.sum() - demand.sum()]]
    )
    flow = min_cost_flow(tail, head, capacity, cost, supply)

    more, less = flow < capacity, flow > 0
    residual = (
        np.concatenate([tail[more], head[less]]),
        np.concatenate([head[more], tail[less]]),
    )
    costs = np.concatenate([cost[more], -cost[less]])
    # Distances from the sink are the highest valid potentials, and negated distances to the sink
    # are the lowest. Their mean is valid too, and far fewer pairs outside the network violate it.
    highest = _distances(*residual, costs, sink, unreached=4 * penalty_cost)
    lowest = -_distances(*residual[::-1], costs, sink, unreached=4 * penalty_cost)
    potential = (highest + lowest) * (step / 2)

    duals = np.maximum(potential[cells.nodes] - potential[cells.papers], 0)
    by_quota = {name: SparsePrices(keys, duals[at]) for name, (keys, at) in cells.by_quota.items()}
    prices = Prices(top + potential[paper_nodes], -potential[reviewer_nodes], by_quota)
    return Flow(tail, head, flow, prices, step, short=bool((flow[cost == penalty_cost] > 0).any()))


class _Cells:
    """The quota cells that have more candidate pairs than room. Only such cells need a node."""

    def __init__(self, problem: Problem, pairs: Ints) -> None:
        first = sum(problem.scores.shape)
        self.tails = problem.split(pairs)[0]  # the node that each pair leads from
        self.papers, self.room = no_pairs(), no_pairs()
        self.by_quota: dict[str, tuple[Ints, slice]] = {}
        for quota in problem.quotas:
            cells, of_pair, sizes = np.unique(
                quota.cells(pairs), return_inverse=True, return_counts=True
            )
            room = quota.room(cells, problem.kept)
            start = len(self.papers)
            crowded = (cells >= 0) & (sizes > room)
            nodes = first + start + crowded.cumsum() - 1
            self.tails = np.where(crowded[of_pair], nodes[of_pair], self.tails)
            self.papers = np.concatenate([self.papers, cells[crowded] // quota.width])
            self.room = np.concatenate([self.room, room[crowded]])
            self.by_quota[quota.name] = cells[crowded], slice(start, len(self.papers))
        self.nodes = first + np.arange(len(self.papers))


def arcs_of(*families: tuple[object, ...]) -> list[Ints]:
    """Concatenates groups of arcs into tails, heads, capacities and costs. Scalars broadcast."""
    columns = zip(*(np.broadcast_arrays(*map(np.asarray, f)) for f in families), strict=True)
    return [np.concatenate(column).astype(np.int64) for column in columns]


def min_cost_flow(tail: Ints, head: Ints, capacity: Ints, cost: Ints, supply: Ints) -> Ints:
    solver = SimpleMinCostFlow()
    arcs = solver.add_arcs_with_capacity_and_unit_cost(tail, head, capacity, cost)
    solver.set_nodes_supplies(np.arange(len(supply)), supply)
    if (status := solver.solve()) != solver.OPTIMAL:
        raise RuntimeError(f"OR-Tools ended with {status}")
    return np.asarray(solver.flows(arcs))


def _distances(tail: Ints, head: Ints, cost: Ints, root: int, unreached: int) -> Ints:
    """Returns each node's distance from `root`, which is the last node.

    This is Bellman-Ford, relaxing only the arcs of nodes that just moved.
    """
    order = np.argsort(tail, kind="stable")
    head, cost = head[order], cost[order]
    first = np.searchsorted(tail[order], np.arange(root + 2))
    distance = np.full(root + 1, np.iinfo(np.int64).max // 4)
    distance[root] = 0
    frontier = np.array([root])
    while len(frontier):
        degree = first[frontier + 1] - first[frontier]
        arcs = np.arange(degree.sum()) + np.repeat(first[frontier + 1] - degree.cumsum(), degree)
        before = distance.copy()
        np.minimum.at(distance, head[arcs], np.repeat(distance[frontier], degree) + cost[arcs])
        frontier = np.flatnonzero(distance < before)
    # Only a paper with no open seat, or a reviewer with no capacity, is unreachable.
    reached = distance < np.iinfo(np.int64).max // 4
    return np.where(reached, distance, distance[reached].max() + unreached)
