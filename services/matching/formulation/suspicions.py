"""Suspected conflicts: assigning as few of them as can be, and naming those that are."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from peerage.services.matching.formulation.snapshot import Snapshot
from peerage.services.matching.solvers import objectives
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.objectives import Solved
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem
from peerage.shared.api.assignments import Shortage
from peerage.shared.domain import doubts
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import ValidationReport, listed
from peerage.shared.numerics.arrays import Ints

_MOST_EXPLAINED = 20


def solve_avoiding(
    problem: Problem,
    suspected: Ints,
    budget: Budget,
    solve: Callable[[], Solved],
    explain: Callable[[Solved], Shortage],
) -> tuple[Solved, Shortage | None]:
    """Solves with only those of the suspected pairs that are needed, and explains any shortage.

    The others are forbidden in `problem.scores`, which `solve` and `explain` read.
    """
    scores = problem.scores
    suspected = np.setdiff1d(suspected, problem.kept)
    held = scores.flat[suspected]
    scores.flat[suspected] = FORBIDDEN
    solved = solve()
    shortage = None
    if solved.short and np.isfinite(held).any():
        scores.flat[suspected] = held
        fewest = with_fewest(problem, suspected, budget)
        shortage = explain(fewest) if fewest.short else None
        needed = (fewest.solution.lottery or fewest.solution).pairs
        scores.flat[np.setdiff1d(suspected, needed)] = FORBIDDEN
        solved = solve()
        solved.optimal &= fewest.optimal
    return solved, shortage or (explain(solved) if solved.short else None)


def with_fewest(problem: Problem, suspected: Ints, budget: Budget) -> Solved:
    """Returns the fullest assignment with the fewest `suspected` pairs, and then the best total."""
    is_open = np.isfinite(problem.scores)
    lowest = problem.scores.min(where=is_open, initial=0)
    highest = problem.scores.max(where=is_open, initial=0)
    # One suspected pair costs more than all the scores of an assignment can make up for.
    scores = problem.scores / ((highest - lowest or 1) * (problem.demand.sum() + 1))
    scores.flat[suspected] -= 1
    return objectives.best_total(replace(problem.essentials(), scores=scores), budget)


def warn(snapshot: Snapshot, assigned: Iterable[PairIds], report: ValidationReport) -> None:
    """Names each suspected pair that is assigned, and says how far conflicts could be checked."""
    committee = {member.id: member for member in snapshot.committee}
    conflicts = snapshot.conflicts
    suspected = [pair for pair in assigned if pair in conflicts.suspected]
    for paper, reviewer in suspected[:_MOST_EXPLAINED]:
        evidence = conflicts.suspected[paper, reviewer].sentence(committee[reviewer])
        report.warn(
            f"{reviewer} is assigned to paper {paper} despite a suspected conflict: {evidence}. "
            "Confirm it or clear it"
        )
    if rest := [f"{r} on paper {paper}" for paper, r in suspected[_MOST_EXPLAINED:]]:
        report.warn(f"Also assigned despite a suspected conflict: {listed(rest, len(rest))}")
    duplicates = doubts.suspected_duplicates(snapshot.committee)
    report.warn_of_some(duplicates, "groups of reviewers may be the same person")
    report.warn_of_some(doubts.doubled_entries(snapshot.committee), "people are listed twice")
    for note in conflicts.notes:
        report.warn(note)
