"""The exact highest total under loads alone, by shortest augmenting paths in compiled code.

Seats are filled one at a time. Dijkstra's algorithm finds the cheapest chain in which the paper
takes a reviewer from a second paper, which takes one from a third, until a reviewer has spare
capacity. The prices of full reviewers then rise by just enough that every paper still has its best
panel.

A paper looks only at its shortlist. Prices never fall, so the best net score outside the shortlist
when it was made bounds all reviewers outside it. When the search gets as far as that bound, the
shortlist is made again.
"""

import heapq
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.compiling import compiled, inner
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import Prices, Problem, Solution
from peerage.services.matching.solvers.top_k import highest
from peerage.shared.numerics.arrays import Floats, Ints

_SPARE = 24  # the length of a shortlist, beyond the panel's size
_MOST_WORK = 300  # for each seat, counted in papers that the search visits
_WORK_OF_A_SHORTLIST = 100
_EMPTY = -1


class _Graph(NamedTuple):
    scores: Floats
    seats: Ints  # (papers,): the seats that are open at the start
    room: Ints  # (reviewers,): the remaining capacity
    prices: Floats  # (reviewers,)
    rounded: Floats  # the prices in single precision, plus the nudge for full reviewers
    panels: Ints  # (papers, most seats), with the kept reviewers at the end
    first_slots: Ints  # (reviewers + 1,)
    holders: Ints  # (slots,): a paper, or _EMPTY
    held_scores: Floats  # (slots,)
    shortlists: Ints  # (papers, places): reviewers; an unused place has a score of −∞
    listed_scores: Floats  # (papers, places): a compact copy of their scores, for the CPU's cache
    rests: Floats  # (papers,): the highest net score outside the shortlist
    nudge: float  # a tiny surcharge on full reviewers, so that ties go to those with capacity


class _Search(NamedTuple):
    """Dijkstra's labels: for each reviewer, the shortest chain to them so far."""

    distances: Floats
    takers: Ints  # the paper that would take the reviewer
    leavers: Ints  # the reviewer whom that paper would give up, or _EMPTY
    touched: Ints  # the reviewers whose distance is finite


def solve(problem: Problem) -> Solution | None:
    """Returns the best assignment, or None if there is none or the search would be slow.

    It is slow with little spare capacity or many ties. The problem must have no rules and no
    minimum loads, and its scores must be in single precision.
    """
    seats, _, room = problem.remaining(problem.kept)
    room = room.clip(0, len(seats))
    panels = np.full((len(seats), int(problem.demand.max())), _EMPTY)
    papers, reviewers = problem.split(problem.kept)
    panels[papers, -1 - (np.arange(len(papers)) - np.searchsorted(papers, papers))] = reviewers
    prices = np.where(room > 0, 0, np.inf)
    shape = len(seats), panels.shape[1] + _SPARE
    sample = problem.scores[:: len(seats) // 16 + 1]
    graph = _Graph(
        scores=np.require(problem.scores, requirements=["C", "W"]),
        seats=seats.astype(np.int64),
        room=room.astype(np.int64),
        prices=prices,
        rounded=prices.astype(np.float32),
        panels=panels,
        first_slots=np.concatenate([[0], room.cumsum()]),
        holders=np.full(room.sum(), _EMPTY),
        held_scores=np.zeros(room.sum()),
        shortlists=np.zeros(shape, np.int64),
        listed_scores=np.zeros(shape, np.float32),
        rests=np.zeros(len(seats)),
        nudge=2e-7 * float(np.abs(sample[np.isfinite(sample)]).max(initial=0) or 1),
    )
    search = _Search(np.full(len(room), np.inf), *np.zeros((3, len(room) + 1), np.int64))
    if not _fill(graph, search, _MOST_WORK * int(seats.sum())):
        return None
    rows, places = np.nonzero(np.arange(panels.shape[1]) < seats[:, None])
    pairs = rows * problem.width + panels[rows, places]
    worst = np.full(len(seats), np.inf)
    np.minimum.at(worst, rows, problem.scores_of(pairs) - prices[panels[rows, places]])
    worst[seats == 0] = 0
    # A reviewer with no capacity needs a price that no paper would pay.
    closed = problem.scores[:, room == 0] - worst[:, None]
    prices[room == 0] = closed.max(axis=0, initial=0)
    return Solution(merged(pairs, problem.kept), Prices(worst, prices))


@compiled
def _fill(graph: _Graph, search: _Search, most_work: int) -> bool:
    """Fills every seat, and returns whether that was possible within `most_work`."""
    work = 0
    for paper in range(len(graph.seats)):
        if graph.seats[paper] > 0:
            _shortlist(graph, paper)
        filled = 0
        while filled < graph.seats[paper]:
            end, passed = _nearest(graph, search, paper)
            work += passed
            if end < 0:  # The paper ~end has used up its shortlist.
                work += _WORK_OF_A_SHORTLIST
                _shortlist(graph, ~end)
            elif end < len(graph.room):
                _shift(graph, search, end)
                filled += 1
            if work > most_work or end == len(graph.room):
                return False
    return True


@inner
def _shortlist(graph: _Graph, paper: int) -> None:
    """Fills a paper's shortlist with its panel and its best other reviewers."""
    scores, shortlist = graph.scores[paper], graph.shortlists[paper]
    nets, count = np.empty(len(scores), np.float32), 0
    for reviewer in range(len(nets)):
        nets[reviewer] = scores[reviewer] - graph.rounded[reviewer]
    for place, reviewer in enumerate(graph.panels[paper]):
        if reviewer != _EMPTY:
            nets[reviewer] = -np.inf
            if place < graph.seats[paper]:
                shortlist[count], count = reviewer, count + 1
    others = highest(nets, len(shortlist) - count + 1, paper)
    for place in range(len(shortlist)):
        is_used = place < count + len(others)
        if place >= count and is_used:
            shortlist[place] = others[place - count]
        graph.listed_scores[paper, place] = scores[shortlist[place]] if is_used else -np.inf
    graph.rests[paper] = nets[others[-1]] if len(others) > len(shortlist) - count else -np.inf


@inner
def _nearest(graph: _Graph, search: _Search, first: int) -> tuple[int, int]:
    """Runs Dijkstra from a paper and updates the prices. Returns the path's end and the work.

    The end is a reviewer with capacity, or ~paper for a paper whose shortlist is used up, or the
    number of reviewers if nothing more can be reached.
    """
    distances, takers, leavers, touched = search
    prices, room, holders, first_slots = graph.prices, graph.room, graph.holders, graph.first_slots
    queue = [(np.inf, len(prices))]  # a heap of full reviewers, by distance
    limit, end = np.inf, len(prices)  # the nearest end so far
    count, work, distance, leaver = 0, 0, -np.inf, _EMPTY
    while distance < limit:
        is_first = leaver == _EMPTY
        for slot in range(1) if is_first else range(first_slots[leaver], first_slots[leaver + 1]):
            paper, work = first if is_first else holders[slot], work + 1
            start = 0.0 if is_first else distance + graph.held_scores[slot] - prices[leaver]
            for place in range(graph.shortlists.shape[1]):
                reviewer = graph.shortlists[paper, place]
                further = max(
                    start - graph.listed_scores[paper, place] + prices[reviewer], distance
                )
                if further >= min(limit, distances[reviewer]) or _has(
                    graph.panels, paper, reviewer
                ):
                    continue
                touched[count], count = reviewer, count + (distances[reviewer] == np.inf)
                distances[reviewer], takers[reviewer], leavers[reviewer] = further, paper, leaver
                if room[reviewer] > 0:
                    limit, end = further, reviewer
                else:
                    heapq.heappush(queue, (further, reviewer))
            beyond = max(start - graph.rests[paper], distance) + graph.nudge / 2
            if beyond < limit:
                limit, end = beyond, ~paper
        distance, leaver = _next(queue, distances)
    _raise_prices(graph, search, count, limit)
    return end, work


@inner
def _next(queue: list[tuple[float, int]], distances: Floats) -> tuple[float, int]:
    """Pops the nearest reviewer from the heap, skipping entries that a shorter chain replaced."""
    distance, reviewer = heapq.heappop(queue)
    while distance < np.inf and distance > distances[reviewer]:
        distance, reviewer = heapq.heappop(queue)
    return distance, reviewer


@inner
def _raise_prices(graph: _Graph, search: _Search, count: int, limit: float) -> None:
    for reviewer in search.touched[:count]:
        if search.distances[reviewer] < limit < np.inf:
            graph.prices[reviewer] += limit - search.distances[reviewer]
            graph.rounded[reviewer] = graph.prices[reviewer] + graph.nudge
        search.distances[reviewer] = np.inf


@inner
def _has(panels: Ints, paper: int, reviewer: int) -> bool:
    has = False
    for place in range(panels.shape[1]):
        has |= panels[paper, place] == reviewer
    return has


@inner
def _shift(graph: _Graph, search: _Search, reviewer: int) -> None:
    """Augments along the chain that ends at a reviewer with spare capacity."""
    graph.room[reviewer] -= 1
    if graph.room[reviewer] == 0:
        graph.rounded[reviewer] += graph.nudge
    holder = _EMPTY
    while reviewer != _EMPTY:
        taker, leaver = search.takers[reviewer], search.leavers[reviewer]
        slot = _replace(graph.holders, graph.first_slots[reviewer], holder, taker)
        graph.held_scores[slot] = graph.scores[taker, reviewer]
        _replace(graph.panels[taker], 0, leaver, reviewer)
        holder, reviewer = taker, leaver


@inner
def _replace(values: Ints, at: int, old: int, new: int) -> int:
    """Replaces the first `old` at or after position `at`, and returns its position."""
    while values[at] != old:
        at += 1
    values[at] = new
    return at
