"""The exact highest total under loads and disjoint quotas, by shortest augmenting paths.

Seats are filled one at a time. Dijkstra's algorithm finds the cheapest chain in which the paper
takes a reviewer from a second paper, which takes one from a third, until a reviewer has spare
capacity. Each step must keep its paper's quotas. The prices of full reviewers then rise by just
enough that every paper still has its best panel.

A paper looks only at its shortlist. Prices never fall, so the best net score outside the shortlist
when it was made bounds all reviewers outside it. When the search gets as far as that bound, the
shortlist is made again. A quota's large class could crowd everybody else off a shortlist, so each
such class is a section of the committee, with its own part of the list and its own bound.
"""

import heapq
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.compiling import compiled, inner
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import Prices, Problem, Solution, SparsePrices
from peerage.services.matching.solvers.top_k import highest
from peerage.shared.numerics.arrays import Floats, Ints

_SPARE = 24  # the length of a shortlist, beyond the panel's size
_FEWEST_OF_A_SECTION = 12  # on a shortlist
_LARGE_CLASS = 1 / 8  # of the reviewers
_MOST_WORK = 300  # for each seat, counted in papers that the search visits
_WORK_OF_A_SHORTLIST = 100
_EMPTY = -1


class _Quotas(NamedTuple):
    """All the problem's quotas as one. No reviewer is in a class of two of them."""

    classes: Ints  # (reviewers,): numbered across the quotas; -1 for none
    most: Ints  # (quotas, papers)
    quota_of: Ints  # (classes,): the row of `most`
    large_classes: Ints
    sections: Ints  # (reviewers,): from 1 for the large classes, and 0 for everybody else


class _Graph(NamedTuple):
    scores: Floats
    quotas: _Quotas
    seats: Ints  # (papers,): the seats that are open at the start
    room: Ints  # (reviewers,): the remaining capacity
    prices: Floats  # (reviewers,)
    # (sections, reviewers): the prices in single precision, plus the nudge for full reviewers.
    # They are infinite outside a reviewer's own section.
    rounded: Floats
    panels: Ints  # (papers, most seats), with the kept reviewers at the end
    first_slots: Ints  # (reviewers + 1,)
    holders: Ints  # (slots,): a paper, or _EMPTY
    held_scores: Floats  # (slots,)
    shortlists: Ints  # (papers, places): reviewers; an unused place has a score of −∞
    listed_scores: Floats  # (papers, places): a compact copy of their scores, for the CPU's cache
    rests: Floats  # (papers, sections): the highest net score outside the shortlist
    nudge: float  # a tiny surcharge on full reviewers, so that ties go to those with capacity


class _Search(NamedTuple):
    """Dijkstra's labels: for each reviewer, the shortest chain to them so far."""

    distances: Floats
    takers: Ints  # the paper that would take the reviewer
    leavers: Ints  # the reviewer whom that paper would give up, or _EMPTY
    touched: Ints  # the reviewers whose distance is finite


def solve(problem: Problem) -> Solution | None:
    """Returns the best assignment, or None if there is none or the search would be slow.

    It is slow with little spare capacity or many ties. The problem must be a flow with no cap
    and no minimum loads, and its scores must be in single precision.
    """
    seats, _, room = problem.remaining(problem.kept)
    room = room.clip(0, len(seats))
    panels = np.full((len(seats), int(problem.demand.max())), _EMPTY)
    papers, reviewers = problem.split(problem.kept)
    panels[papers, -1 - (np.arange(len(papers)) - np.searchsorted(papers, papers))] = reviewers
    prices = np.where(room > 0, 0, np.inf)
    quotas = _as_one(problem)
    sections = np.arange(len(quotas.large_classes) + 1)
    spare = max(_SPARE // len(sections), _FEWEST_OF_A_SECTION) * len(sections)
    shape = len(seats), panels.shape[1] + spare
    sample = problem.scores[:: len(seats) // 16 + 1]
    graph = _Graph(
        scores=np.require(problem.scores, requirements=["C", "W"]),
        quotas=quotas,
        seats=seats.astype(np.int64),
        room=room.astype(np.int64),
        prices=prices,
        rounded=np.where(quotas.sections == sections[:, None], prices, np.inf).astype(np.float32),
        panels=panels,
        first_slots=np.concatenate([[0], room.cumsum()]),
        holders=np.full(room.sum(), _EMPTY),
        held_scores=np.zeros(room.sum()),
        shortlists=np.zeros(shape, np.int64),
        listed_scores=np.zeros(shape, np.float32),
        rests=np.zeros((len(seats), len(sections))),
        nudge=2e-7 * float(np.abs(sample[np.isfinite(sample)]).max(initial=0) or 1),
    )
    search = _Search(np.full(len(room), np.inf), *np.zeros((3, len(room) + 1), np.int64))
    if not _fill(graph, search, _MOST_WORK * int(seats.sum())):
        return None
    rows, places = np.nonzero(np.arange(panels.shape[1]) < seats[:, None])
    pairs = rows * problem.width + panels[rows, places]
    chosen = merged(pairs, problem.kept)
    if any(quota.excess(chosen) > quota.excess(problem.kept) for quota in problem.quotas):
        return None  # Among ties, rounding can let one chain use a class's last place twice.
    return Solution(chosen, _duals(problem, pairs, prices))


def load() -> None:
    """Loads the compiled code, which takes longer than solving a problem of IJCNN's size."""
    one = np.ones(1, int)
    solve(Problem(np.ones((1, 1), np.float32), one, 0 * one, one))


def _as_one(problem: Problem) -> _Quotas:
    classes, quota_of = np.full(problem.width, -1), list[int]()
    for number, quota in enumerate(problem.quotas):
        classes = np.where(quota.classes >= 0, quota.classes + len(quota_of), classes)
        quota_of += [number] * quota.width
    most = np.array([quota.most for quota in problem.quotas], np.int64)
    large = np.flatnonzero(np.bincount(classes[classes >= 0]) > _LARGE_CLASS * problem.width)
    sections = np.zeros(problem.width, np.int64)
    for section, own in enumerate(large, 1):
        sections[classes == own] = section
    most = most.reshape(-1, len(problem.demand))
    return _Quotas(classes, most, np.array(quota_of, np.int64), large, sections)


def _duals(problem: Problem, pairs: Ints, prices: Floats) -> Prices:
    """Returns the prices at which no other pair gains. `pairs` are without the kept ones."""
    papers, reviewers = problem.split(pairs)
    nets = problem.scores_of(pairs) - prices[reviewers]
    worst = np.full(len(problem.demand), np.inf)
    np.minimum.at(worst, papers, nets)
    worst[np.isinf(worst)] = 0
    # A reviewer with no capacity needs a price that no paper would pay.
    is_closed = np.isinf(prices)
    prices[is_closed] = (problem.scores[:, is_closed] - worst[:, None]).max(axis=0, initial=0)
    of_quotas = {}
    for quota in problem.quotas:
        cells, at = np.unique(quota.cells(pairs), return_inverse=True)
        # A full class costs as much as its worst member gains.
        values = np.full(len(cells), np.inf)
        np.minimum.at(values, at, nets - worst[papers])
        is_full = (cells >= 0) & (quota.room(cells, merged(pairs, problem.kept)) == 0)
        # A class that the kept pairs already fill costs as much as any reviewer could gain.
        shut = np.unique(quota.cells(problem.kept))
        shut = shut[(shut >= 0) & (quota.room(shut, problem.kept) == 0)]
        rows = shut // quota.width
        highest_gains = [(problem.scores[row] - prices).max() - worst[row] for row in rows]
        keys, values = np.append(cells[is_full], shut), np.append(values[is_full], highest_gains)
        of_quotas[quota.name] = SparsePrices(keys, values).up_to(np.inf)
    return Prices(worst, prices, of_quotas)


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
    panel, sections = graph.panels[paper], len(graph.rounded)
    nets, count = np.empty(len(scores), np.float32), 0
    for reviewer in panel[: graph.seats[paper]]:
        if reviewer != _EMPTY:
            shortlist[count], count = reviewer, count + 1
    wanted = (len(shortlist) - count) // sections
    for section in range(sections):
        prices = graph.rounded[section]
        for reviewer in range(len(nets)):
            nets[reviewer] = scores[reviewer] - prices[reviewer]
        for reviewer in panel:
            if reviewer != _EMPTY:
                nets[reviewer] = -np.inf
        others = highest(nets, wanted + 1, paper)
        for reviewer in others[:wanted]:
            shortlist[count], count = reviewer, count + 1
        graph.rests[paper, section] = nets[others[-1]] if len(others) > wanted else -np.inf
    for place in range(len(shortlist)):
        graph.listed_scores[paper, place] = scores[shortlist[place]] if place < count else -np.inf


@inner
def _nearest(graph: _Graph, search: _Search, first: int) -> tuple[int, int]:
    """Runs Dijkstra from a paper and updates the prices. Returns the path's end and the work.

    The end is a reviewer with capacity, or ~paper for a paper whose shortlist is used up, or the
    number of reviewers if nothing more can be reached.
    """
    distances, takers, leavers, touched = search
    prices, room, holders, first_slots = graph.prices, graph.room, graph.holders, graph.first_slots
    classes, most, quota_of, large_classes, _ = graph.quotas
    panels = graph.panels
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
                if further >= min(limit, distances[reviewer]) or _has(panels, paper, reviewer):
                    continue
                own = classes[reviewer]
                if (
                    own >= 0
                    and _staying(panels, paper, classes, own, leaver) >= most[quota_of[own], paper]
                ):
                    continue
                touched[count], count = reviewer, count + (distances[reviewer] == np.inf)
                distances[reviewer], takers[reviewer], leavers[reviewer] = further, paper, leaver
                if room[reviewer] > 0:
                    limit, end = further, reviewer
                else:
                    heapq.heappush(queue, (further, reviewer))
            rest = graph.rests[paper, 0]
            for section in range(1, len(large_classes) + 1):
                large = large_classes[section - 1]
                if _staying(panels, paper, classes, large, leaver) < most[quota_of[large], paper]:
                    rest = max(rest, graph.rests[paper, section])
            beyond = max(start - rest, distance) + graph.nudge / 2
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
            section = graph.quotas.sections[reviewer]
            graph.rounded[section, reviewer] = graph.prices[reviewer] + graph.nudge
        search.distances[reviewer] = np.inf


@inner
def _has(panels: Ints, paper: int, reviewer: int) -> bool:
    has = False
    for place in range(panels.shape[1]):
        has |= panels[paper, place] == reviewer
    return has


@inner
def _staying(panels: Ints, paper: int, classes: Ints, own: int, leaver: int) -> int:
    """Counts a paper's reviewers of one class, without the `leaver`."""
    count = 0
    for place in range(panels.shape[1]):
        member = panels[paper, place]
        count += (member != _EMPTY) & (member != leaver) & (classes[member] == own)
    return count


@inner
def _shift(graph: _Graph, search: _Search, reviewer: int) -> None:
    """Augments along the chain that ends at a reviewer with spare capacity."""
    graph.room[reviewer] -= 1
    if graph.room[reviewer] == 0:
        graph.rounded[graph.quotas.sections[reviewer], reviewer] += graph.nudge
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
