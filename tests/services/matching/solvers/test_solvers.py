from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from benchmarks import instances
from peerage.services.matching.solvers import check, concave, cuts, fair, flow, lp, search
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.clashes import Rings
from peerage.services.matching.solvers.problem import Problem, Quota
from peerage.services.matching.solvers.total import TotalSolver
from tests.services.matching.solvers.oracle import Dense, random_case

MIXES = [
    ("max",),
    ("min",),
    ("distinct",),
    ("mutual",),
    ("min", "min"),
    ("max", "distinct"),
    ("distinct", "distinct", "mutual"),
    ("max", "min", "distinct", "mutual"),
]
LATER_MIXES = [
    ("apart",),
    ("rings",),
    ("cover",),
    ("soft", "min"),
    ("soft", "max", "distinct", "apart"),
    ("soft", "rings"),
    ("soft", "mutual", "cover"),
    ("max", "apart", "rings", "cover"),
]


def solved(case):
    problem = case.problem()
    solution = TotalSolver(problem, Budget()).best()
    return problem, solution, check.verify(problem, solution)


def verified(problem, result):
    return check.verify(replace(problem, floors=result.floors), result.solution)


def near(value, oracle):
    return pytest.approx(value, abs=2e-5 * oracle.scale)


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_the_flow_is_optimal_and_every_shortage_is_proven(first):
    infeasible = 0
    for seed in range(first, first + 100):
        oracle = Dense(random_case(seed))
        problem, solution, verdict = solved(oracle.case)
        assert verdict.missing == oracle.least_missing(), seed
        assert verdict.total == near(oracle.best_total(), oracle), seed
        assert verdict.optimal or verdict.missing, seed
        assert (cuts.explain(problem, solution.pairs) is None) == (verdict.missing == 0)
        infeasible += verdict.missing > 0
    assert 20 < infeasible < 90


@pytest.mark.parametrize("rules", MIXES, ids="+".join)
def test_every_mix_of_rules_reaches_the_dense_optimum(rules):
    for seed in range(40):
        oracle = Dense(random_case(seed, rules, roomy=seed % 4 > 0))
        _, _, verdict = solved(oracle.case)
        assert verdict.missing == oracle.least_missing(), seed
        assert verdict.total == near(oracle.best_total(), oracle), seed
        assert verdict.optimal or verdict.missing, seed


@pytest.mark.parametrize("rules", LATER_MIXES, ids="+".join)
def test_rings_soft_rules_and_subjects_reach_the_dense_optimum(rules):
    for seed in range(20):
        oracle = Dense(random_case(seed, rules, roomy=seed % 4 > 0))
        _, _, verdict = solved(oracle.case)
        assert verdict.missing == oracle.least_missing(), seed
        assert verdict.value == near(oracle.best_total(), oracle), seed
        assert verdict.optimal or verdict.missing, seed


@pytest.mark.parametrize("seed", range(6))
def test_without_the_exact_last_step_the_bound_is_true_and_near(seed, monkeypatch):
    monkeypatch.setattr(search.Search, "_fix_by_reduced_cost", lambda *_: None)
    monkeypatch.setattr(search, "_PAPERS_IN_DOUBT", 2)
    oracle = Dense(random_case(seed, ("distinct", "distinct", "mutual"), (30, 44), roomy=True))
    _, _, verdict = solved(oracle.case)
    assert verdict.missing == oracle.least_missing()
    assert verdict.bound >= oracle.best_total() - 1e-6 * oracle.scale
    assert verdict.gap < 0.02


def test_the_approximate_relaxation_of_the_largest_problems_ends_near_its_bound(monkeypatch):
    problem = instances.panel_rules((240, 340))
    exact = check.verify(problem, TotalSolver(problem, Budget(gap=0.1)).best())
    for module in (lp, search):
        monkeypatch.setattr(module, "MOST_SEATS_SOLVED_EXACTLY", 900)
    verdict = check.verify(problem, TotalSolver(problem, Budget(gap=0.1)).best())
    assert not verdict.missing
    assert exact.total <= verdict.bound <= 1.01 * verdict.total


@pytest.mark.parametrize("rules", [(), ("max",), ("distinct", "mutual")], ids="+".join)
def test_fair_lifts_the_worst_paper_and_then_the_total(rules):
    lifted = 0
    for seed in range(25):
        oracle = Dense(random_case(seed, rules, roomy=True))
        problem, start, verdict = solved(oracle.case)
        if oracle.least_missing():
            continue
        found = fair.solve(problem, start, Budget())
        assert fair.worst_sum(problem, found.solution) == near(oracle.best_floor(), oracle), seed
        assert verified(problem, found).total == near(oracle.best_total(), oracle)
        assert found.settled, seed
        lifted += problem.value(found.solution.pairs) < verdict.total
    assert lifted


def test_the_concave_utility_reaches_the_dense_optimum():
    for seed in range(25):
        oracle = Dense(random_case(seed, ("max",), roomy=True))
        problem, start, _ = solved(oracle.case)
        if not oracle.least_missing():
            found = concave.solve(problem, start, Budget())
            best = oracle.best_utility(found.floors.levels, found.floors.weights)
            assert verified(problem, found).value == near(best, oracle), seed


@pytest.mark.parametrize("rules", [(), ("max",), ("distinct",)], ids="+".join)
def test_a_lottery_has_the_best_expected_total_under_its_cap(rules):
    for seed in range(30):
        case, cap = random_case(seed, rules, roomy=True), Fraction(1 + seed % 2, 3)
        oracle, problem = Dense(case), replace(case.problem(), cap=cap)
        oracle.upper[oracle.x] *= float(cap)
        oracle.upper[case.kept] = 1
        verdict = check.verify(problem, flow.solve(problem, seed))
        assert verdict.missing == pytest.approx(oracle.least_missing(whole=False), abs=1e-4), seed
        assert verdict.value == near(oracle.best_total(whole=False), oracle), seed


def test_draws_are_as_frequent_as_their_probabilities_and_keep_the_rules():
    scores = np.random.default_rng(0).random((6, 9))
    group = Quota("group", np.array([0, 0, 0, 0, -1, -1, -1, -1, -1]), np.ones(6, int))
    loads = np.ones(9, int), np.full(9, 2)
    problem = Problem(scores, np.full(6, 2), *loads, quotas=(group,), cap=Fraction(2, 5))
    draws = [flow.solve(problem, seed) for seed in range(1000)]
    assert not any(
        problem.missing(d.pairs) or list(check.breaches(problem, d.pairs)) for d in draws
    )
    seen = np.bincount(np.concatenate([draw.pairs for draw in draws]), minlength=54) / 1000
    stated = np.bincount(draws[0].lottery.pairs, draws[0].lottery.probabilities, 54)
    assert stated.max() == 0.4
    assert seen == pytest.approx(stated, abs=4 * np.sqrt(0.24 / 1000))
    assert (flow.solve(problem, 7).pairs == draws[7].pairs).all()


@pytest.mark.parametrize("levels", [None, 3])
def test_pricing_finds_the_optimum_among_many_pairs(levels):
    rng = np.random.default_rng(0)
    scores = (rng.random((300, 400)) + 2 * rng.random(400) ** 4).astype(np.float32)
    scores = np.round(scores * levels) if levels else scores
    problem = Problem(scores, np.ones(300, int), np.zeros(400, int), np.ones(400, int))
    solution = flow.solve(problem)
    best = scores[linear_sum_assignment(scores, maximize=True)].sum(dtype=float)
    verdict = check.verify(problem, solution)
    assert (verdict.total, verdict.optimal) == (pytest.approx(best, abs=1e-5), True)
    assert len(solution.candidates) < scores.size / 4


def test_with_no_time_left_the_result_still_obeys_the_rules():
    problem = random_case(1, MIXES[-1], (30, 44), roomy=True).problem()
    budget = Budget(seconds=0)
    verdict = check.verify(problem, TotalSolver(problem, budget).best())
    assert budget.ran_out
    assert not verdict.optimal


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([0, 1], "reviewers_per_paper"),
        ([0, 3], "max_load"),
        ([1, 3], "no_mutual_reviewing"),
        ([2, 3], "juniors"),
        ([1, 5], "forbidden"),
        ([1, 1], "twice"),
    ],
)
def test_the_checker_refuses_a_broken_rule(pairs, message):
    scores = np.array([[1, 1, 1], [1, 1, -np.inf]])
    juniors = Quota("juniors", np.array([-1, -1, 0]), np.zeros(2, int))
    plain = Problem(scores, np.ones(2, int), np.zeros(3, int), np.ones(3, int))
    problem = replace(
        plain, quotas=(juniors,), clash_rules=(Rings("no_mutual_reviewing", np.array([0, 4])),)
    )
    with pytest.raises(check.BrokenRuleError, match=message):
        check.verify(problem, replace(flow.solve(plain), pairs=np.array(pairs)))


def test_the_checker_does_not_call_a_worse_assignment_optimal():
    problem = Problem(np.eye(2), np.ones(2, int), np.zeros(2, int), np.ones(2, int))
    verdict = check.verify(problem, replace(flow.solve(problem), pairs=np.array([1, 2])))
    assert (verdict.optimal, verdict.bound) == (False, pytest.approx(2))
