"""The assignment on some of the pairs, as a minimum-cost flow, with its dual prices.

    paper ── a unit for each pair ──▶ reviewer ── the load above the minimum ──▶ sink

Papers supply their demand and reviewers absorb their minimum load. Penalty arcs lead from each
paper to the sink (an unfilled seat) and from the sink to each reviewer (a load below the
minimum), so the network always has a flow.
"""

from dataclasses import dataclass

import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

from peerage.services.matching.problem import Prices, Problem
from peerage.shared.matrix import Ints

_GRID = 1e8  # Costs are integers: this many steps span the scores of the network's pairs.


@dataclass(frozen=True)
class Flow:
    pairs: Ints
    prices: Prices
    step: float  # Scores were rounded to this, so prices are right to within it.
    short: bool  # A penalty arc is in use.


def solve(problem: Problem, pairs: Ints, penalty: float) -> Flow:
    """The best assignment on `pairs`, if each review that is missing costs `penalty`."""
    demand, min_load, max_load = problem.remaining(problem.kept)
    paper_nodes = np.arange(len(demand))
    reviewer_nodes = len(demand) + np.arange(len(max_load))
    sink = len(demand) + len(max_load)
    papers, reviewers = problem.split(pairs)
    scores = problem.scores_of(pairs)

    top = scores.max(initial=0 if len(scores) == 0 else -np.inf)
    spread = top - scores.min(initial=top)
    # OR-Tools multiplies costs by the number of nodes, and its potentials go well beyond that.
    step = max(spread / _GRID, (penalty + spread) * (sink + 1) / 2.0**56)
    fine = round((penalty + spread) / step)
    plenty = demand.sum() + min_load.sum() + 1
    tail, head, capacity, cost = _arcs(
        (papers, reviewer_nodes[reviewers], 1, np.rint((top - scores) / step)),
        (reviewer_nodes, sink, max_load - min_load, 0),
        (paper_nodes, sink, plenty, fine),
        (sink, reviewer_nodes, plenty, np.where(min_load > 0, fine, 0)),
    )
    supply = np.concatenate([demand, -min_load, [min_load.sum() - demand.sum()]])
    flow = _min_cost_flow(tail, head, capacity, cost, supply)

    more, less = flow < capacity, flow > 0
    residual = (
        np.concatenate([tail[more], head[less]]),
        np.concatenate([head[more], tail[less]]),
    )
    costs = np.concatenate([cost[more], -cost[less]])
    # Distances from the sink are the highest valid potentials, and those to it the lowest.
    # Their mean is valid too, and far fewer pairs outside the network violate it.
    highest = _distances(*residual, costs, sink, unreached=4 * fine)
    lowest = -_distances(*residual[::-1], costs, sink, unreached=4 * fine)
    potential = (highest + lowest) * (step / 2)

    chosen = pairs[flow[: len(pairs)] > 0]
    panel, load = problem.counts(chosen)
    return Flow(
        pairs=chosen,
        prices=Prices(top + potential[paper_nodes], -potential[reviewer_nodes]),
        step=step,
        short=bool((panel < demand).any() or (load < min_load).any()),
    )


def _arcs(*families: tuple[object, ...]) -> list[Ints]:
    """Tails, heads, capacities and costs, from families in which any of them may be a scalar."""
    columns = zip(*(np.broadcast_arrays(*map(np.asarray, f)) for f in families), strict=True)
    return [np.concatenate(column).astype(np.int64) for column in columns]


def _min_cost_flow(tail: Ints, head: Ints, capacity: Ints, cost: Ints, supply: Ints) -> Ints:
    solver = SimpleMinCostFlow()
    arcs = solver.add_arcs_with_capacity_and_unit_cost(tail, head, capacity, cost)
    solver.set_nodes_supplies(np.arange(len(supply)), supply)
    if (status := solver.solve()) != solver.OPTIMAL:
        raise RuntimeError(f"OR-Tools ended with {status}")
    return np.asarray(solver.flows(arcs))


def _distances(tail: Ints, head: Ints, cost: Ints, root: int, unreached: int) -> Ints:
    """Bellman-Ford from `root`, the last node, relaxing only the arcs of nodes that just moved."""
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
    # Only a paper that needs nobody, or a reviewer who can take nothing, is out of reach.
    reached = distance < np.iinfo(np.int64).max // 4
    return np.where(reached, distance, distance[reached].max() + unreached)
