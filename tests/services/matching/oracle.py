"""Small random problems, and their optimum by a dense program that shares nothing with ours."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from peerage.services.matching.problem import FORBIDDEN, Problem


def random_problem(seed):
    rng = np.random.default_rng(seed)
    papers, reviewers = rng.integers(1, 14), rng.integers(1, 30)
    scores = rng.normal(size=(papers, reviewers)) * 10.0 ** rng.integers(-3, 4)
    if seed % 3 == 0:
        scores = rng.integers(0, 3, scores.shape) / 2  # heavy ties
    scores[rng.random(scores.shape) < rng.choice([0, 0.1, 0.5])] = FORBIDDEN
    demand, max_load = rng.integers(0, 4, papers), rng.integers(0, 5, reviewers)
    min_load = np.minimum(max_load, rng.integers(0, 3, reviewers) * (rng.random(reviewers) < 0.2))
    kept = np.zeros(scores.shape, bool)
    for p, r in zip(rng.integers(0, papers, 2), rng.integers(0, reviewers, 2), strict=True):
        room = kept[p].sum() < demand[p] and kept[:, r].sum() < max_load[r]
        kept[p, r] |= room and np.isfinite(scores[p, r])
    return Problem(scores, demand, min_load, max_load, np.flatnonzero(kept))


def optimum(problem):
    """None if there is no assignment. The matrix is totally unimodular, so an LP is exact."""
    papers, reviewers = problem.scores.shape
    allowed = np.isfinite(problem.scores).ravel()
    scores = np.where(allowed, problem.scores.ravel(), 0)
    result = milp(
        -scores / (np.abs(scores).max() or 1),
        bounds=Bounds(np.isin(np.arange(allowed.size), problem.kept), allowed),
        constraints=[
            LinearConstraint(np.kron(np.eye(papers), np.ones(reviewers)), *[problem.demand] * 2),
            LinearConstraint(
                np.tile(np.eye(reviewers), papers), problem.min_load, problem.max_load
            ),
        ],
    )
    return scores @ result.x if result.success else None
