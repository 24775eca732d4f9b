from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from peerage import synthetic
from peerage.services.matching import check, flow, shortage
from peerage.services.matching.problem import FORBIDDEN, Problem
from tests.services.matching.oracle import optimum, random_problem


def test_the_flow_agrees_with_a_dense_lp_on_600_random_problems():
    outcomes = Counter()
    for seed in range(600):
        problem = random_problem(seed)
        solution = flow.solve(problem, seed)
        verdict, best = check.verify(problem, solution), optimum(problem)
        outcomes[verdict.short] += 1
        assert verdict.short == (best is None), seed
        if best is None:
            assert shortage.explain(problem, solution.pairs).missing > 0, seed
        else:
            assert verdict.optimal, seed
            assert verdict.total == pytest.approx(best, rel=1e-6, abs=1e-9), seed
    assert min(outcomes[True], outcomes[False]) > 150


@pytest.mark.parametrize("shape", ["plain", "ties", "hubs"])
def test_pricing_finds_the_optimum_that_the_first_candidates_miss(shape):
    scores = synthetic.generate(400, 400).scores().astype(float)
    if shape == "ties":
        scores = (scores * 4).round()
    if shape == "hubs":
        scores *= np.random.default_rng(0).lognormal(size=400)
    ones = np.ones(400, int)
    problem = Problem(scores, ones, 0 * ones, ones)
    verdict = check.verify(problem, flow.solve(problem))
    assert verdict.total == pytest.approx(scores[linear_sum_assignment(-scores)].sum())
    assert verdict.optimal


@pytest.mark.parametrize(
    ("pairs", "rule"),
    [([0, 0], "twice"), ([0, 2], "forbidden"), ([0, 1], "too many"), ([1, 4], "over their load")],
)
def test_the_checker_catches_a_broken_rule(pairs, rule):
    scores = np.array([[1, 0, FORBIDDEN], [0, 1, 0]])
    problem = Problem(scores, np.ones(2, int), np.zeros(3, int), np.ones(3, int))
    with pytest.raises(check.BrokenRuleError, match=rule):
        check.verify(problem, replace(flow.solve(problem), pairs=np.array(pairs)))


def test_the_checker_does_not_call_a_worse_assignment_optimal():
    problem = Problem(np.eye(2), np.ones(2, int), np.zeros(2, int), np.ones(2, int))
    verdict = check.verify(problem, replace(flow.solve(problem), pairs=np.array([1, 2])))
    assert (verdict.optimal, verdict.total, verdict.bound) == (False, 0, pytest.approx(2))
