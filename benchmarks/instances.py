"""Synthetic assignment problems: topical scores, 0.5% conflicts, and 4 reviewers a paper."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from peerage.services.matching.solvers.clashes import Rings, Separation
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem, Quota
from peerage.shared import synthetic

IJCNN, AAAI = (5526, 7877), (22495, 24854)


def plain(size):
    conference, rng = synthetic.generate(*size, area_chairs=0), np.random.default_rng(1)
    scores = conference.scores()
    for row in scores:
        row[rng.integers(size[1], size=size[1] // 200)] = FORBIDDEN
    scores.flat[_authorship(size)] = FORBIDDEN
    load = math.ceil(4 * size[0] / size[1]) + 1
    return Problem(scores, np.full(size[0], 4), np.zeros(size[1], int), np.full(size[1], load))


def heavy_ties(size):
    problem = plain(size)
    return replace(problem, scores=np.round(problem.scores * 4) / 4)


def no_spare_capacity(size):
    loads = np.bincount(np.arange(4 * size[0]) % size[1])
    return replace(plain(size), max_load=loads)


def hub_reviewers(size):
    problem = plain(size)
    problem.scores[:, ::50] += 0.5
    return problem


def infeasible(size):
    """IJCNN's rule of one author a paper, at a load that the others cannot meet it with."""
    return replace(plain(size), max_load=np.full(size[1], 3), quotas=_quotas(size)[:1])


def three_rules(size):
    """One author at most, a senior at least, and distinct institutions."""
    problem = panel_rules(size)
    return problem.with_only(*problem.rules[:3])


def minimum_loads(size):
    return replace(three_rules(size), min_load=np.ones(size[1], int))


def drawn(size):
    """The three rules under a cap and a spread, with distinct regions and co-authors soft."""
    problem = panel_rules(size)
    *hard, regions = problem.quotas
    return replace(
        problem.with_only(),
        quotas=(*hard, replace(regions, price=0.1)),
        clash_rules=(Separation("distinct.coauthors", _coauthors(problem), 0.1),),
        cap=Fraction(4, 5),
        spread=0.1,
    )


def _coauthors(problem):
    """About six each, among the 40 best reviewers of some paper, so that they meet on panels."""
    rng, count = np.random.default_rng(3), 3 * problem.width
    papers = rng.integers(len(problem.demand), size=count // 10)
    best = np.array([np.argpartition(-problem.scores[paper], 40)[:40] for paper in papers])
    couples = np.take_along_axis(best, rng.integers(40, size=(len(best), 20)), 1).reshape(-1, 2)
    return np.unique(np.sort(couples[couples[:, 0] != couples[:, 1]]), axis=0)


def panel_rules(size):
    """One author at most, a senior at least, distinct institutions and regions, none mutual."""
    problem = plain(size)
    return replace(
        problem,
        max_load=problem.max_load + 1,
        quotas=_quotas(size),
        clash_rules=(Rings("no_mutual_reviewing", _authorship(size)),),
    )


def _authorship(size):
    author = synthetic.generate(*size, area_chairs=0).author
    return np.flatnonzero(author >= 0) * size[1] + author[author >= 0]


def _quotas(size):
    rng, (papers, reviewers) = np.random.default_rng(2), size
    authors = np.full(reviewers, -1)
    authors[_authorship(size) % reviewers] = 0
    juniors = np.where(rng.random(reviewers) < 0.35, -1, 0)
    one = np.ones(papers, int)
    return (
        Quota("group_max.author", authors, one),
        Quota("group_min.senior", juniors, 3 * one),
        Quota("distinct.institution", rng.integers(reviewers // 8, size=reviewers), one),
        Quota("distinct.region", rng.integers(5, size=reviewers), one),
    )
