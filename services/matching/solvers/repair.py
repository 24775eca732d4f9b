"""Mending an assignment: drop the pairs that break a rule, then fill the open seats greedily."""

import numpy as np

from peerage.services.matching.solvers import flow
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem, merged, no_pairs
from peerage.shared.numerics.arrays import Bools, Floats, Ints

_MOST_CELLS = 2**25


def repaired(problem: Problem, pairs: Ints, seed: int) -> Ints:
    """It breaks no rule but the floors, and may fall short where it need not."""
    pairs = stripped(problem, pairs)
    height = max(1, _MOST_CELLS // len(problem.max_load))
    while True:
        before, short = len(pairs), np.flatnonzero(problem.remaining(pairs)[0])
        for start in range(0, len(short), height):
            more = _one_more_each(problem, pairs, short[start : start + height], seed)
            pairs = merged(
                pairs, more[lawful(problem, np.concatenate([pairs, more]))[len(pairs) :]]
            )
        if len(pairs) == before:
            return pairs


def stripped(problem: Problem, pairs: Ints) -> Ints:
    """Of pairs that break a rule together, those that must stay do, and then the best."""
    others = np.setdiff1d(pairs, problem.kept, assume_unique=True)
    ordered = np.concatenate([problem.kept, others[np.argsort(-problem.scores_of(others))]])
    return merged(problem.kept, ordered[lawful(problem, ordered)])


def lawful(problem: Problem, ordered: Ints) -> Bools:
    """Which break no rule together with those before them."""
    papers, reviewers = problem.split(ordered)
    fine = (_earlier(papers) < problem.demand[papers]) & (
        _earlier(reviewers) < problem.max_load[reviewers]
    )
    for quota in problem.quotas:
        cells = quota.cells(ordered)
        fine &= (cells < 0) | (_earlier(cells) < quota.most[papers])
    order = np.argsort(ordered)
    fine[order[np.searchsorted(ordered[order], problem.couples(ordered))].max(axis=1)] = False
    return fine


def _earlier(owners: Ints) -> Ints:
    """How many equal values come before each."""
    order = np.argsort(owners, kind="stable")
    counts = np.empty(len(owners), int)
    counts[order] = np.arange(len(owners)) - np.searchsorted(owners[order], owners[order])
    return counts


def _one_more_each(problem: Problem, pairs: Ints, papers: Ints, seed: int) -> Ints:
    _, least, most = problem.remaining(pairs)
    scores = _open_scores(problem, pairs, papers)
    scores[:, most == 0] = FORBIDDEN
    if not np.isfinite(scores.max()):
        return no_pairs()
    step = Problem(scores, np.ones(len(papers), int), least, most)
    rows, reviewers = step.split(flow.solve(step, seed).pairs)
    return papers[rows] * len(most) + reviewers


def _open_scores(problem: Problem, pairs: Ints, papers: Ints) -> Floats:
    """Of these papers, with every pair forbidden that may not join `pairs`."""
    scores, row_of = problem.scores[papers], np.full(len(problem.demand), -1)
    row_of[papers] = np.arange(len(papers))
    owners, reviewers = problem.split(np.concatenate([pairs, problem.mirrors(pairs)[1]]))
    inside = row_of[owners] >= 0
    scores[row_of[owners[inside]], reviewers[inside]] = FORBIDDEN
    for quota in problem.quotas:
        cells = papers[:, None] * quota.width + np.arange(quota.width)
        full = quota.room(cells, pairs) == 0
        scores[full[:, quota.classes] & (quota.classes >= 0)] = FORBIDDEN
    return scores
