"""Putting each area chair under a senior.

The two choices depend on each other: a senior should fit their area chairs' papers, and an area
chair cannot take a paper that is closed to their senior. So they are made in turn. Area chairs get
papers as if they had no seniors. Each then gets the senior who fits those papers best within the
seniors' loads, where a paper that would have to move counts at what moving it would lose. The
papers are assigned again under those seniors, and so on while that changes anything.

If that leaves a seat open which some other hierarchy might fill, a MILP settles the question.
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
_LARGEST_FOR_TWO_ROUNDS = 1_000_000  # pairs. At IJCNN's size, the second gains about 0.02%.
_LARGEST_MILP = 30_000  # pairs of a paper and an area chair


@dataclass(frozen=True)
class HierarchyProblem:
    chairs: Problem  # papers to area chairs, as if they had no seniors
    firm: Ints  # the kept pairs that no senior may take apart
    scores: Floats  # (papers, seniors); FORBIDDEN where a paper is closed to a senior
    # Area chairs to seniors, as its "papers" and "reviewers". Scores say only what is forbidden.
    links: Problem

    @cached_property
    def closed(self) -> Bools:
        """(papers, seniors + 1). Nothing is closed to the last, who stands for NO_SENIOR."""
        return np.pad(~np.isfinite(self.scores), ((0, 0), (0, 1)))

    def seniors_in(self, links: Ints) -> Ints:
        """Returns each area chair's senior among these links: (area chairs,)."""
        senior_of = np.full(self.chairs.width, NO_SENIOR)
        chairs, seniors = self.links.split(links)
        senior_of[chairs] = seniors
        return senior_of

    def clashing(self, senior_of: Ints, pairs: Ints) -> Ints:
        """Returns those of area chairs' pairs whose paper is closed to their senior."""
        papers, chairs = self.chairs.split(pairs)
        return np.asarray(pairs[self.closed[papers, senior_of[chairs]]])

    def released(self, senior_of: Ints) -> Ints:
        """Returns the kept pairs that these seniors take apart."""
        return np.setdiff1d(self.clashing(senior_of, self.chairs.kept), self.firm)

    def under(self, senior_of: Ints) -> Problem:
        """Returns the problem of area chairs who have these seniors."""
        kept = np.setdiff1d(self.chairs.kept, self.released(senior_of))
        scores = self.chairs.scores.copy()
        scores[self.closed[:, senior_of]] = FORBIDDEN
        scores.flat[kept] = self.chairs.scores.flat[kept]
        return replace(self.chairs, scores=scores, kept=kept)


@dataclass(frozen=True)
class Hierarchy:
    """Each area chair's senior, and the best that area chairs can be given under them."""

    senior_of: Ints
    pairs: Ints
    missing: int  # seats and minimum loads of area chairs, and firm pairs left without a senior
    released: int
    total: float  # of area chairs' scores and their seniors'
    is_proven: bool = True  # If anything is missing: whether no hierarchy fills all seats.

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
            found.append(_judged(problem, senior_of, start.pairs))
        if found[-1].missing > start.missing:
            stuck |= problem.chairs.remaining(found[-1].pairs)[0] > 0
        elif len(found) >= _ROUNDS or problem.chairs.scores.size > _LARGEST_FOR_TWO_ROUNDS:
            break
        else:
            pairs = found[-1].pairs
    best = max(found, key=lambda each: each.merit)
    if best.missing == start.missing or start.missing:
        return best
    return _settled(problem, best, values, budget)


def _settled(
    problem: HierarchyProblem, short: Hierarchy, values: Floats, budget: Budget
) -> Hierarchy:
    """Returns a hierarchy that fills every seat if the MILP finds one, or else the short one."""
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
    return _judged(problem, senior_of, pairs)


def _judged(problem: HierarchyProblem, senior_of: Ints, pairs: Ints) -> Hierarchy:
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
    """Returns the worth of each senior to each area chair with these papers: (chairs, seniors).

    The `stuck` papers are those that found no other area chair when they had to move.
    """
    papers, chairs = problem.chairs.split(pairs)
    own, fits = problem.chairs.scores_of(pairs), problem.scores[papers].astype(np.float64)
    is_open = np.isfinite(fits)
    others = problem.chairs.scores[papers]
    others[np.arange(len(pairs)), chairs] = FORBIDDEN
    next_best = others.max(axis=1, initial=FORBIDDEN)
    usual_fit = fits.sum(axis=1, where=is_open) / is_open.sum(axis=1).clip(1)

    # Each of these costs outweighs all that one area chair's papers can gain from those before it.
    reach = np.abs(fits[is_open]).max(initial=0) + np.abs(own).max(initial=0) or 1
    step = 4 * (np.bincount(chairs).max(initial=0) + 1)
    cost = np.maximum(own - next_best, 0) + 1e-3 * reach
    cost[np.isin(pairs, problem.chairs.kept)] = step * reach
    cost[np.isin(pairs, problem.firm) | stuck[papers] | np.isinf(next_best)] = step**2 * reach

    values = problem.links.scores.astype(np.float64)
    np.add.at(values, chairs, np.where(is_open, fits, (usual_fit - cost)[:, None]))
    return values
