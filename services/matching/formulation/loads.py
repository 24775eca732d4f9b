"""Tightening the load limits, to keep capacity in reserve or to share the work evenly."""

import math
from bisect import bisect_left
from dataclasses import replace

import numpy as np

from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Ints


def with_reserve(problem: Problem, share: float) -> Problem:
    """Returns the problem with a share of all capacity held back, in proportion to spare room.

    Nobody's limit falls below their minimum load, or below the number of seats that they keep.
    """
    room = (problem.max_load - _least_loads(problem)).clip(0)
    wanted = min(math.ceil(round(share * problem.max_load.sum(), 9)), int(room.sum()))
    # Rounding the running total spreads the remainder evenly over the committee.
    held = np.diff(room.cumsum() * wanted // max(room.sum(), 1), prepend=0)
    return replace(problem, max_load=problem.max_load - held)


def even(problem: Problem) -> Problem:
    """Returns the problem with loads that differ by one at most, as far as their limits allow."""
    least = _least_loads(problem)
    levels = range(len(problem.demand) + 1)
    level = bisect_left(
        levels, problem.demand.sum(), key=lambda n: np.clip(n, least, problem.max_load).sum()
    )
    lower, upper = (np.clip(n, least, problem.max_load) for n in (level - 1, level))
    return replace(problem, min_load=lower, max_load=upper)


def _least_loads(problem: Problem) -> Ints:
    return np.maximum(problem.min_load, problem.counts(problem.kept)[1])
