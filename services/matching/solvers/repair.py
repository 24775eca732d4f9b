"""Repairs an assignment: drops the pairs that break a rule, then fills open seats greedily."""

import numpy as np

from peerage.services.matching.solvers import flow
from peerage.services.matching.solvers.clashes import NOBODY
from peerage.services.matching.solvers.pairs import merged, no_pairs
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem
from peerage.shared.numerics.arrays import Bools, Floats, Ints

_MOST_CELLS = 2**25


def repaired(problem: Problem, pairs: Ints, seed: int) -> Ints:
    """Returns an assignment near `pairs` that breaks no hard rule, floors aside.

    It may leave seats open that a better search could fill.
    """
    pairs = without_breaches(problem, pairs)
    height = max(1, _MOST_CELLS // len(problem.max_load))
    while True:
        before = len(pairs)
        short = np.flatnonzero(problem.remaining(pairs)[0])
        for start in range(0, len(short), height):
            more = _one_more_each(problem, pairs, short[start : start + height], seed)
            pairs = merged(pairs, more[may_follow(problem, pairs, more)])
        if len(pairs) == before:
            return pairs


def without_breaches(problem: Problem, pairs: Ints) -> Ints:
    """Returns the pairs without those that break a hard rule.

    Where several pairs break a rule together, kept pairs stay first, and then the highest scores.
    """
    others = np.setdiff1d(pairs, problem.kept, assume_unique=True)
    best_first = others[np.argsort(-problem.scores_of(others))]
    return merged(problem.kept, best_first[may_follow(problem, problem.kept, best_first)])


def may_follow(problem: Problem, pairs: Ints, new: Ints) -> Bools:
    """Returns which `new` pairs break no hard rule with `pairs` and the new pairs before them."""
    ordered = np.concatenate([pairs, new])
    papers, reviewers = problem.split(ordered)
    allowed = _rank_in_group(papers) < problem.demand[papers]
    allowed &= _rank_in_group(reviewers) < problem.max_load[reviewers]
    hard = problem.with_hard_rules()
    for quota in hard.quotas:
        cells = quota.cells(ordered)
        allowed &= (cells < 0) | (_rank_in_group(cells) < quota.most[papers])
    order = np.argsort(ordered)
    for rule in hard.clash_rules:
        clashes = rule.among(ordered, problem.width)
        places = order[np.searchsorted(ordered[order], clashes)]
        allowed[np.where(clashes == NOBODY, 0, places).max(axis=1)] = False
    return allowed[len(pairs) :]


def _rank_in_group(owners: Ints) -> Ints:
    """Returns for each element how many equal elements come before it."""
    order = np.argsort(owners, kind="stable")
    counts = np.empty(len(owners), int)
    counts[order] = np.arange(len(owners)) - np.searchsorted(owners[order], owners[order])
    return counts


def _one_more_each(problem: Problem, pairs: Ints, papers: Ints, seed: int) -> Ints:
    """Returns the best new pair for each of these papers that can have one."""
    _, least, most = problem.remaining(pairs)
    scores = _open_scores(problem, pairs, papers)
    scores[:, most == 0] = FORBIDDEN
    if not np.isfinite(scores.max()):
        return no_pairs()
    step = Problem(scores, np.ones(len(papers), int), least, most)
    rows, reviewers = step.split(flow.solve(step, seed).pairs)
    return papers[rows] * len(most) + reviewers


def _open_scores(problem: Problem, pairs: Ints, papers: Ints) -> Floats:
    """Returns these papers' scores, with every pair forbidden that may not join `pairs`."""
    scores = problem.scores[papers]
    row_of = np.full(len(problem.demand), -1)
    row_of[papers] = np.arange(len(papers))
    owners, reviewers = problem.split(np.concatenate([pairs, problem.barred(pairs, papers)]))
    inside = row_of[owners] >= 0
    scores[row_of[owners[inside]], reviewers[inside]] = FORBIDDEN
    for quota in problem.with_hard_rules().quotas:
        cells = papers[:, None] * quota.width + np.arange(quota.width)
        full = quota.room(cells, pairs) == 0
        scores[full[:, quota.classes] & (quota.classes >= 0)] = FORBIDDEN
    return scores
