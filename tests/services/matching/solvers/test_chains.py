"""The chain of moves that fills a seat, against an integer program."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from peerage.services.matching.solvers import chains, check
from peerage.services.matching.solvers.problem import FORBIDDEN, Problem

PAPERS, REVIEWERS = 8, 9


def with_one_open_seat(seed):
    """Paper 0 is empty. Each other paper has the reviewer of its number, and 0 alone has room."""
    rng = np.random.default_rng(seed)
    scores = np.where(rng.random((PAPERS, REVIEWERS)) < 0.3, 1.0, FORBIDDEN)
    seated = np.arange(1, PAPERS)
    scores[seated, seated], scores[0, 0] = 1, FORBIDDEN
    max_load = np.append(np.ones(PAPERS, int), 0)
    problem = Problem(scores, np.ones(PAPERS, int), 0 * max_load, max_load, np.empty(0, int))
    return problem, seated * REVIEWERS + seated


def fewest_new_pairs(problem, pairs, fixed):
    cost, least = np.ones(problem.scores.size), np.zeros(problem.scores.size)
    cost[pairs], least[fixed] = 0, 1
    rules = [
        LinearConstraint(np.kron(np.eye(PAPERS), np.ones(REVIEWERS)), 1, 1),
        LinearConstraint(np.kron(np.ones(PAPERS), np.eye(REVIEWERS)), 0, problem.max_load),
    ]
    bounds = Bounds(least, np.isfinite(problem.scores).ravel())
    best = milp(cost, constraints=rules, bounds=bounds, integrality=np.ones_like(cost))
    return round(best.fun) if best.success else 0


@pytest.mark.parametrize("fixed", [0, 2])
def test_the_chain_is_the_shortest_and_keeps_the_rules(fixed):
    lengths = set()
    for seed in range(60):
        problem, pairs = with_one_open_seat(seed)
        moves = chains.shortest(problem, pairs, pairs[fixed:], 0)
        assert len(moves) == fewest_new_pairs(problem, pairs, pairs[:fixed])
        if moves:
            after = chains.applied(problem, pairs, moves)
            assert not list(check.breaches(replace(problem, kept=pairs[:fixed]), after))
        lengths.add(len(moves))
    assert lengths >= {0, 2, 3, 4}
