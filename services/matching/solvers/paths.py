"""The highest total under loads alone, exactly, by shortest augmenting paths in compiled code.

Seats are filled one at a time. Dijkstra's search finds the cheapest chain in which the paper takes
a reviewer from another, which takes one from a third, until somebody has room. The prices of those
who are full then rise by just enough that every paper still has its best panel.

A paper looks only at its shortlist. Prices never fall, so what the best of the rest was worth when
the list was made bounds them all. When the search gets that far, the list is made again.
"""

import heapq
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.compiling import compiled, inner
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import Prices, Problem, Solution
from peerage.services.matching.solvers.selection import highest
from peerage.shared.numerics.arrays import Floats, Ints

_SPARE = 24  # places on a shortlist, beside those for a panel
_MOST_WORK = 300  # for each seat, in papers that a search passes
_WORK_OF_A_SHORTLIST = 100
_EMPTY = -1


class _Graph(NamedTuple):
    scores: Floats
    seats: Ints  # (papers,): those that are open at first
    room: Ints  # (reviewers,): what is left
    prices: Floats  # (reviewers,)
    rounded: Floats  # the prices in single precision, with the nudge where there is no room
    panels: Ints  # (papers, most seats), with those who must stay at the end
    first_slots: Ints  # (reviewers + 1,)
    holders: Ints  # (slots,): a paper, or _EMPTY
    held_scores: Floats  # (slots,)
    shortlists: Ints  # (papers, places): reviewers, or any with a score of −∞
    listed_scores: Floats  # (papers, places): theirs, which are far apart in `scores`
    rests: Floats  # (papers,): the most that anybody else is worth
    nudge: float  # Among ties, it has papers list those with room.


class _Search(NamedTuple):
    """For each reviewer, the shortest chain to them so far."""

    distances: Floats
    takers: Ints  # the paper that would take them
    leavers: Ints  # whom that paper would give up, or _EMPTY
    touched: Ints  # those who have a distance


def solve(problem: Problem) -> Solution | None:
    """Returns the best assignment, or None where this would be slow or there is none.

    That is so with little spare capacity or heavy ties. The problem must have no rules, no minimum
    loads and scores in single precision.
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
    # Somebody who takes no papers needs a price that nobody would pay.
    closed = problem.scores[:, room == 0] - worst[:, None]
    prices[room == 0] = closed.max(axis=0, initial=0)
    return Solution(merged(pairs, problem.kept), Prices(worst, prices))


@compiled
def _fill(graph: _Graph, search: _Search, most_work: int) -> bool:
    """Fills every seat, and returns whether that could be done with so much work."""
    work = 0
    for paper in range(len(graph.seats)):
        if graph.seats[paper] > 0:
            _shortlist(graph, paper)
        filled = 0
        while filled < graph.seats[paper]:
            end, passed = _nearest(graph, search, paper)
            work += passed
            if end < 0:  # It is a paper that has to look further.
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
    """Lists a paper's members and its best other reviewers."""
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
    """Searches from a paper, raises the prices on the way, and returns its end and its work.

    The end is a reviewer with room, or ~paper for one whose shortlist has run out, or the number
    of reviewers if nothing more can be reached.
    """
    distances, takers, leavers, touched = search
    prices, room, holders, first_slots = graph.prices, graph.room, graph.holders, graph.first_slots
    queue = [(np.inf, len(prices))]  # of reviewers who are full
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
    """Takes the nearest reviewer from the queue, past entries that a shorter chain has outdated."""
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
    """Moves everybody along the chain that ends at a reviewer with room."""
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
    """Replaces the first `old` from a position on, and returns where that was."""
    while values[at] != old:
        at += 1
    values[at] = new
    return at
