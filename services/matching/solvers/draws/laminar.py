"""The flow network on which probabilities are rounded. It nests the rules' cells in a tree.

    paper ──▶ a rule's cell ──▶ its part in a cell of the next rule ──▶ … ──▶ reviewer ──▶ sink

Rounding moves each arc's flow only to the next whole number up or down, so it keeps the limit of
every cell that is a single node. Each paper nests its rules in the order of how likely a draw is to
break them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from ortools.graph.python.max_flow import SimpleMaxFlow

from peerage.services.matching.solvers import rounding
from peerage.services.matching.solvers.network import arcs_of, min_cost_flow
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Floats, Ints

_FINEST = 10_000  # Probabilities are counted in units of 1 / _FINEST, or finer.
_NO_CELL = -1
_LONGEST_DETOUR = 1000  # the most pairs whose probabilities may change to fill one seat


@dataclass(frozen=True)
class LaminarFlow:
    """A fractional flow that keeps the demands, the loads, and every hard cell that is one node."""

    pairs: Ints  # Their arcs come first in the arrays below.
    tail: Ints
    head: Ints
    units: Ints
    factors: list[int]  # Their product is the number of units in one review.
    splits_a_cell: bool  # If so, a draw may break a quota.

    @property
    def unit(self) -> int:
        return math.prod(self.factors)

    @property
    def shares(self) -> Floats:
        return self.units[: len(self.pairs)] / self.unit

    def draws(self, rng: np.random.Generator, count: int = 1) -> Iterator[Ints]:
        for units in rounding.draws(self.tail, self.head, self.units, self.factors, rng, count):
            yield self.pairs[units[: len(self.pairs)] > 0]


@dataclass(frozen=True)
class _Level:
    """One rule's cells, which form one level of the tree."""

    cells: Ints  # (pairs,); _NO_CELL where a draw cannot break the rule
    room: Floats  # (pairs,): the room in the pair's cell; infinite for a soft rule
    risk: Floats  # (papers,): about how likely independent rounding is to break the rule
    is_quota: bool


def build(problem: Problem, pairs: Ints, shares: Floats) -> LaminarFlow:
    """Returns the flow on these pairs that fills most seats, and stays near to `shares`."""
    denominator = problem.cap.denominator
    factors = [*[4] * math.ceil(math.log(_FINEST / denominator, 4)), denominator]
    unit = math.prod(factors)
    cap = int(problem.cap * unit)
    demand, least, most = (unit * reviews for reviews in problem.remaining(problem.kept))
    reviewers, first = len(demand) + np.arange(problem.width), sum(problem.scores.shape)
    levels = _levels(problem, pairs, shares)
    leaves, parents, room, splits = _tree(problem.split(pairs)[0], levels, first)
    cells, sink = first + np.arange(len(parents)), first + len(parents)
    plenty = demand.sum() + least.sum() + 1
    tail, head, capacity, cost = arcs_of(
        (leaves, reviewers[problem.split(pairs)[1]], cap, np.where(shares > 0, 1, 2)),
        (parents, cells, np.minimum(room * unit, plenty), 0),
        (reviewers, sink, most - least, 0),
        (np.arange(len(demand)), sink, plenty, _LONGEST_DETOUR),
        (sink, reviewers, least, _LONGEST_DETOUR),
    )
    # Start from the flow that `shares` asks for, within the capacities. Then remove the imbalance
    # that this leaves at the nodes.
    units = np.zeros(len(tail), np.int64)
    units[: len(pairs)] = np.rint(shares * unit)
    through = _passing(leaves, parents, units[: len(pairs)], first)
    loads = np.bincount(problem.split(pairs)[1], units[: len(pairs)], problem.width)
    units[len(pairs) :][: len(cells) + len(loads)] = np.concatenate([through, loads - least])
    units = units.clip(0, capacity)
    supply = np.concatenate([demand, -least, 0 * cells, [least.sum() - demand.sum()]])
    np.add.at(supply, head, units)
    np.subtract.at(supply, tail, units)
    units += _balancing(tail, head, capacity - units, units, cost, supply)
    used = np.flatnonzero(units)
    return LaminarFlow(
        pairs[used[used < len(pairs)]], tail[used], head[used], units[used], factors, splits
    )


def _balancing(tail: Ints, head: Ints, up: Ints, down: Ints, cost: Ints, supply: Ints) -> Ints:
    """Returns the change to each arc's flow that balances every node.

    The imbalances are slight, so any change will do, and a maximum flow is fifty times faster than
    a minimum-cost flow. Costs matter only if seats must stay open.
    """
    tails, heads, room, costs = arcs_of((tail, head, up, cost), (head, tail, down, cost))
    nodes, source, sink = np.arange(len(supply)), len(supply), len(supply) + 1
    solver = SimpleMaxFlow()
    arcs = solver.add_arcs_with_capacity(tails, heads, room * (costs < _LONGEST_DETOUR))
    ends = arcs_of((source, nodes, supply.clip(0)), (nodes, sink, (-supply).clip(0)))
    solver.add_arcs_with_capacity(*ends)
    solver.solve(source, sink)
    is_balanced = solver.optimal_flow() == supply.clip(0).sum()
    flows = solver.flows(arcs) if is_balanced else min_cost_flow(tails, heads, room, costs, supply)
    more, less = np.split(flows, 2)
    return np.asarray(more - less)


def _passing(leaves: Ints, parents: Ints, units: Ints, first: int) -> Floats:
    """Returns the flow through each cell's node, from each pair's leaf node and flow."""
    through = np.zeros(len(parents))
    while len(leaves := leaves[inside := leaves >= first]):
        units = units[inside]
        through += np.bincount(leaves - first, units, len(parents))
        leaves = parents[leaves - first]
    return through


def _levels(problem: Problem, pairs: Ints, shares: Floats) -> list[_Level]:
    """Returns a level for each quota, and for each paper's first need, its second, and so on."""
    papers = problem.split(pairs)[0]
    seats = problem.remaining(problem.kept)[0][papers]
    levels = []

    def add(cells: Ints, room: Floats | Ints, price: float, is_quota: bool) -> None:
        at = np.unique(cells, return_inverse=True)[1]
        total, squares = (np.bincount(at, values)[at] for values in (shares, shares**2))
        matters = (cells >= 0) & (np.minimum(np.bincount(at)[at], seats) > room)
        slack = np.maximum(room - total if is_quota else total - 1, 0)
        variance = np.maximum(total - squares, 1e-9)
        # About the chance that rounding each pair independently would break the cell's limit.
        risk = np.exp(-((slack + 0.5) ** 2) / (2 * variance)) * shares / np.maximum(total, 1e-9)
        risks = np.bincount(papers, risk * matters, len(problem.demand)).astype(np.float64)
        limits = np.where(price < np.inf, np.inf, room)
        levels.append(_Level(np.where(matters, cells, _NO_CELL), limits, risks, is_quota))

    for quota in problem.quotas:
        cells = quota.cells(pairs)
        add(cells, quota.room(cells, problem.kept), quota.price, is_quota=True)
    if coverage := problem.coverage:
        at, needs = coverage.meeting(pairs)
        firsts = np.searchsorted(coverage.needs, needs - needs % coverage.subjects)
        ranks = np.searchsorted(coverage.needs, needs) - firsts
        for rank in range(ranks.max(initial=-1) + 1):
            cells = np.full(len(pairs), _NO_CELL)
            cells[at[ranks == rank]] = needs[ranks == rank]
            add(cells, np.ones(len(pairs)), coverage.reward, is_quota=False)
    return levels


def _tree(papers: Ints, levels: list[_Level], first: int) -> tuple[Ints, Ints, Floats, bool]:
    """Builds the tree. Returns each pair's leaf node, and each new node's parent and room.

    New nodes are numbered from `first`. The last value says whether a quota's cell is split over
    several nodes.
    """
    nodes, parents, rooms, splits = papers.copy(), papers[:0], np.zeros(0), False
    order = np.argsort([-level.risk for level in levels], axis=0, kind="stable")
    for turn in order:
        for number, level in enumerate(levels):
            at = np.flatnonzero((turn[papers] == number) & (level.cells != _NO_CELL))
            cells = np.unique(level.cells[at], return_inverse=True)[1]
            _, one, own = np.unique(
                nodes[at] * len(papers) + cells, return_index=True, return_inverse=True
            )
            splits |= level.is_quota and len(one) > cells.max(initial=-1) + 1
            born = first + len(parents)
            parents = np.concatenate([parents, nodes[at[one]]])
            rooms = np.concatenate([rooms, level.room[at[one]]])
            nodes[at] = born + own
    return nodes, parents, rooms, bool(splits)
