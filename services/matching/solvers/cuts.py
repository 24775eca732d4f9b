"""Explains why no assignment is complete, by a set that violates Hall's condition."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from peerage.services.matching.solvers.check import BrokenRuleError
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Bools, Ints


@dataclass(frozen=True)
class Cut:
    """Papers that need more reviews than their reviewers can give, or the reverse for min_load."""

    rule: Literal["demand", "min_load"]
    papers: Ints
    reviewers: Ints
    needed: int
    missing: int


def explain(problem: Problem, pairs: Ints) -> Cut | None:
    """Returns the set that cannot be served, or None if `pairs` is complete.

    The shortfall is counted independently of the solver, which proves that no assignment does
    better.
    """
    allowed = np.isfinite(problem.scores)
    movable = problem.split(np.setdiff1d(pairs, problem.kept))
    open_pairs = allowed.copy()
    open_pairs[problem.split(problem.kept)] = False
    demand, min_load, max_load = problem.remaining(problem.kept)
    unfilled, underload, _ = problem.remaining(pairs)
    reviewers: Ints
    if unfilled.any():
        papers, missing = _hall_set(open_pairs, movable, demand, max_load, unfilled)
        reviewers = np.flatnonzero(allowed[papers].any(axis=0))
        return Cut("demand", papers, reviewers, int(problem.demand[papers].sum()), missing)
    if underload.any():
        reviewers, missing = _hall_set(open_pairs.T, movable[::-1], min_load, demand, underload)
        papers = np.flatnonzero(allowed[:, reviewers].any(axis=1))
        return Cut("min_load", papers, reviewers, int(problem.min_load[reviewers].sum()), missing)
    return None


def _hall_set(
    allowed: Bools, chosen: tuple[Ints, Ints], need: Ints, capacity: Ints, short: Ints
) -> tuple[Ints, int]:
    """Returns the rows that cannot all be served, and how many columns they lack in all.

    They are the rows reached by alternating paths: the rows that are short, the rows that these
    could take a column from, and so on.
    """
    rows, columns = chosen
    offers = allowed.copy()
    offers[rows, columns] = False
    starved = frontier = short > 0
    while frontier.any():
        wanted = np.asarray(offers[frontier].any(axis=0))
        frontier = (np.bincount(rows[wanted[columns]], minlength=len(need)) > 0) & ~starved
        starved = starved | frontier
    available = np.minimum(capacity, allowed[starved].sum(axis=0)).sum()
    missing = int(need[starved].sum() - available)
    if missing != short.sum():
        raise BrokenRuleError(f"{short.sum()} reviews are missing, but only {missing} have to be")
    return np.flatnonzero(starved), missing
