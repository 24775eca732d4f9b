"""Solving with as few suspected conflicts and unwilling reviewers as a full assignment needs."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers import objectives
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.objectives import Solved
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem
from peerage.shared.api.assignments import Shortage
from peerage.shared.numerics.arrays import Ints


class Avoided(NamedTuple):
    """The numbers of the pairs to avoid, by kind, from the most harmful kind to the least."""

    authors: Ints  # probable authors: a seat stays open rather than go to one
    suspected: Ints  # suspected of any other conflict of interest
    unwilling: Ints  # the reviewer bid against the paper

    def without(self, kept: Ints) -> "Avoided":
        return Avoided(*(own[~np.isin(own, kept)] for own in self))


def solve_avoiding(
    problem: Problem,
    avoided: Avoided,
    budget: Budget,
    solve: Callable[[Problem], Solved],
    explain: Callable[[Solved], Shortage],
) -> tuple[Solved, Shortage | None]:
    """Solves with no more avoided pairs than are needed, and explains any shortage.

    The avoided pairs that are not needed are forbidden in `problem.scores`, which `explain` also
    reads.
    """
    scores, avoided = problem.scores, avoided.without(problem.kept)
    every = merged(*avoided)
    held = scores.flat[every]
    scores.flat[every] = FORBIDDEN
    solved = solve(problem)
    if not (solved.short and np.isfinite(held).any()):
        return solved, explain(solved) if solved.short else None

    scores.flat[every] = held
    problem = _without_seats_of(problem, avoided.authors, budget)
    shortage, is_optimal = None, True
    for pairs in (own for own in (avoided.suspected, avoided.unwilling) if len(own)):
        fewest = with_fewest(problem, pairs, budget)
        shortage = shortage or (explain(fewest) if fewest.short else None)
        needed = (fewest.solution.lottery or fewest.solution).pairs
        scores.flat[np.setdiff1d(pairs, needed)] = FORBIDDEN
        is_optimal &= fewest.optimal
    solved = solve(problem)
    solved.optimal &= is_optimal
    return solved, shortage or (explain(solved) if solved.short else None)


def _without_seats_of(problem: Problem, authors: Ints, budget: Budget) -> Problem:
    """Forbids probable authors, and returns the problem without the seats only they could fill."""
    if not len(authors):
        return problem
    fewest = with_fewest(problem.unrandomised(), authors, budget)
    problem.scores.flat[authors] = FORBIDDEN
    if fewest.short:
        return problem
    seats, loads = problem.counts(np.intersect1d(authors, fewest.solution.pairs))
    least = np.maximum(problem.min_load - loads, 0)
    return replace(problem, demand=problem.demand - seats, min_load=least)


def with_fewest(problem: Problem, avoided: Ints, budget: Budget) -> Solved:
    """Returns the fullest assignment that has the fewest `avoided` pairs, then the best total."""
    is_open = np.isfinite(problem.scores)
    lowest = problem.scores.min(where=is_open, initial=0)
    highest = problem.scores.max(where=is_open, initial=0)
    # Scale the scores so that one avoided pair costs more than a whole assignment can gain.
    scores = problem.scores / ((highest - lowest or 1) * (problem.demand.sum() + 1))
    scores.flat[avoided] -= 1
    return objectives.best_total(replace(problem.essentials(), scores=scores), budget)
