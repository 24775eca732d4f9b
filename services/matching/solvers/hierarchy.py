"""Assigns area chairs to papers, and each area chair to a senior area chair.

The two choices depend on each other: a senior should fit their area chairs' papers, and an area
chair cannot take a paper that is closed to their senior. So the choices alternate. Area chairs
first get papers as if they had no seniors. Each area chair then gets the senior who fits those
papers best, within the seniors' loads; a paper that would have to move counts at the score that
moving it would lose. The papers are assigned again under these seniors, and so on until nothing
changes.

If a seat stays open that another hierarchy might fill, a MILP decides whether one does.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from peerage.services.matching.solvers.budget import Budget, OutOfTimeError
from peerage.services.matching.solvers.objectives import best_total
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem
from peerage.shared.numerics.arrays import Bools, Floats, Ints

NO_SENIOR = -1

_ROUNDS, _ROUNDS_WHILE_SHORT = 2, 8
_LARGEST_FOR_TWO_ROUNDS = 1_000_000  # pairs. At IJCNN's size, a second round gains about 0.02%.
_MOST_MOVES = 5
_LARGEST_MILP = 30_000  # pairs of a paper and an area chair


@dataclass(frozen=True)
class HierarchyProblem:
    chairs: Problem  # papers to area chairs, as if they had no seniors
    firm: Ints  # the kept pairs that must stay, whichever senior is chosen
    scores: Floats  # (papers, seniors); FORBIDDEN where a paper is closed to a senior
    # Assigns seniors (its "reviewers") to area chairs (its "papers"). Its scores only mark the
    # links that are forbidden.
    links: Problem

    @cached_property
    def closed(self) -> Bools:
        """Which papers are closed to which seniors: (papers, seniors + 1), with NO_SENIOR last."""
        return np.pad(~np.isfinite(self.scores), ((0, 0), (0, 1)))

    def seniors_in(self, links: Ints) -> Ints:
        """Returns each area chair's senior among these links: (area chairs,)."""
        senior_of = np.full(self.chairs.width, NO_SENIOR)
        chairs, seniors = self.links.split(links)
        senior_of[chairs] = seniors
        return senior_of

    def clashing(self, senior_of: Ints, pairs: Ints) -> Ints:
        """Returns the area chairs' pairs whose paper is closed to that area chair's senior."""
        papers, chairs = self.chairs.split(pairs)
        return np.asarray(pairs[self.closed[papers, senior_of[chairs]]])

    def released(self, senior_of: Ints) -> Ints:
        """Returns the kept pairs that must be given up under these seniors."""
        return np.setdiff1d(self.clashing(senior_of, self.chairs.kept), self.firm)

    def under(self, senior_of: Ints) -> Problem:
        """Returns the problem of assigning papers to area chairs who have these seniors."""
        kept = np.setdiff1d(self.chairs.kept, self.released(senior_of))
        scores = self.chairs.scores.copy()
        scores[self.closed[:, senior_of]] = FORBIDDEN
        scores.flat[kept] = self.chairs.scores.flat[kept]
        return replace(self.chairs, scores=scores, kept=kept)


@dataclass(frozen=True)
class Hierarchy:
    """Each area chair's senior, and the best assignment of area chairs under those seniors."""

    senior_of: Ints
    pairs: Ints
    missing: int  # area chairs' open seats and unmet minimum loads, plus firm pairs that clash
    released: int  # how many kept pairs were given up
    total: float  # of area chairs' scores and their seniors'
    # If anything is missing: whether it is proven that no hierarchy fills all seats.
    is_proven: bool = True

    @property
    def merit(self) -> tuple[int, int, float]:
        return -self.missing, -self.released, self.total


def choose(problem: HierarchyProblem, budget: Budget) -> Hierarchy:
    """Returns the best hierarchy that is found."""
    start = _assigned(problem, problem.seniors_in(problem.links.kept), budget)
    if not problem.links.remaining(problem.links.kept)[0].any():
        return start
    found: list[Hierarchy] = []
    pairs, stuck = start.pairs, np.zeros(len(problem.scores), bool)
    while len(found) < _ROUNDS_WHILE_SHORT:
        values = _values(problem, pairs, stuck)
        links = best_total(replace(problem.links, scores=values), budget).solution.pairs
        senior_of = problem.seniors_in(links)
        if any(np.array_equal(senior_of, earlier.senior_of) for earlier in found):
            break
        if len(problem.clashing(senior_of, start.pairs)):
            found.append(_assigned(problem, senior_of, budget))
        else:
            found.append(_evaluated(problem, senior_of, start.pairs))
        if found[-1].missing > start.missing:
            stuck |= problem.chairs.remaining(found[-1].pairs)[0] > 0
        elif len(found) >= _ROUNDS or problem.chairs.scores.size > _LARGEST_FOR_TWO_ROUNDS:
            break
        else:
            pairs = found[-1].pairs
    best = max(found, key=lambda each: each.merit)
    if best.missing == start.missing or start.missing:
        return best
    return _by_milp(problem, best, values, budget)


def with_other_seniors(
    problem: HierarchyProblem, short: Hierarchy, movable: Bools, budget: Budget
) -> Hierarchy | None:
    """Fills the open seats by giving a few `movable` area chairs another senior, chosen greedily.

    Nobody loses a paper by such a move. Returns None if a seat stays open.
    """
    found, movable = short, movable.copy()
    for _ in range(_MOST_MOVES):
        gains = _gains_of_moves(problem, found) * movable[:, None]
        if not gains.any():
            break
        chair, senior = np.unravel_index(gains.argmax(), gains.shape)
        senior_of = found.senior_of.copy()
        senior_of[chair], movable[chair] = senior, False
        found = _assigned(problem, senior_of, budget)
        if not found.missing:
            return found
    return None


def _gains_of_moves(problem: HierarchyProblem, short: Hierarchy) -> Ints:
    """Returns how many open seats each move would let be filled: (area chairs, seniors)."""
    unfilled, _, room = problem.chairs.remaining(short.pairs)
    rows, closed = np.flatnonzero(unfilled > 0), problem.closed[:, :-1]
    is_kept_off = (
        np.isfinite(problem.chairs.scores[rows]) & problem.closed[rows][:, short.senior_of]
    )
    gains = np.minimum(is_kept_off.T.astype(int) @ ~closed[rows], room.clip(0)[:, None])

    papers, chairs = problem.chairs.split(short.pairs)
    is_barred = ~np.isfinite(problem.links.scores)
    np.logical_or.at(is_barred, chairs, closed[papers])
    load = np.bincount(short.senior_of[short.senior_of != NO_SENIOR], minlength=closed.shape[1])
    return np.where(is_barred | (load >= problem.links.max_load), 0, gains)


def _by_milp(
    problem: HierarchyProblem, short: Hierarchy, values: Floats, budget: Budget
) -> Hierarchy:
    """Returns a hierarchy that fills every seat if the MILP finds one, or else `short`."""
    from peerage.services.matching.solvers import hierarchy_milp

    if np.isfinite(problem.chairs.scores).sum() > _LARGEST_MILP:
        return replace(short, is_proven=False)
    try:
        links, has_finished = hierarchy_milp.solve(
            problem.chairs,
            problem.firm,
            problem.closed,
            replace(problem.links, scores=values),
            budget,
        )
    except OutOfTimeError:
        links, has_finished = None, False
    if links is None:
        return replace(short, is_proven=has_finished)
    full = _assigned(problem, problem.seniors_in(links), budget)
    return replace(max(short, full, key=lambda each: each.merit), is_proven=False)


def _assigned(problem: HierarchyProblem, senior_of: Ints, budget: Budget) -> Hierarchy:
    pairs = best_total(problem.under(senior_of), budget).solution.pairs
    return _evaluated(problem, senior_of, pairs)


def _evaluated(problem: HierarchyProblem, senior_of: Ints, pairs: Ints) -> Hierarchy:
    papers, chairs = problem.chairs.split(pairs)
    has_senior = senior_of[chairs] != NO_SENIOR
    fits = problem.scores[papers[has_senior], senior_of[chairs[has_senior]]]
    return Hierarchy(
        senior_of,
        pairs,
        missing=problem.chairs.missing(pairs) + len(problem.clashing(senior_of, problem.firm)),
        released=len(problem.released(senior_of)),
        total=float(problem.chairs.scores_of(pairs).sum() + fits[np.isfinite(fits)].sum()),
    )


def _values(problem: HierarchyProblem, pairs: Ints, stuck: Bools) -> Floats:
    """Returns how well each senior suits each area chair's papers: (area chairs, seniors).

    The `stuck` papers are those that found no other area chair when they had to move.
    """
    papers, chairs = problem.chairs.split(pairs)
    own, fits = problem.chairs.scores_of(pairs), problem.scores[papers].astype(np.float64)
    is_open = np.isfinite(fits)
    others = problem.chairs.scores[papers]
    others[np.arange(len(pairs)), chairs] = FORBIDDEN
    next_best = others.max(axis=1, initial=FORBIDDEN)
    usual_fit = fits.sum(axis=1, where=is_open) / is_open.sum(axis=1).clip(1)

    # Three tiers of cost for moving a paper: ordinary, kept, and immovable. Each tier outweighs all
    # that one area chair's papers can gain in the tiers before it.
    score_range = np.abs(fits[is_open]).max(initial=0) + np.abs(own).max(initial=0) or 1
    step = 4 * (np.bincount(chairs).max(initial=0) + 1)
    cost = np.maximum(own - next_best, 0) + 1e-3 * score_range
    cost[np.isin(pairs, problem.chairs.kept)] = step * score_range
    cost[np.isin(pairs, problem.firm) | stuck[papers] | np.isinf(next_best)] = step**2 * score_range

    values = problem.links.scores.astype(np.float64)
    np.add.at(values, chairs, np.where(is_open, fits, (usual_fit - cost)[:, None]))
    return values
