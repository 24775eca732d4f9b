"""The compiled solvers, against a MILP on small cases and against the exact path on larger ones."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import instances
from peerage.services.matching.solvers import budget, check, concave, fair, flow, objectives, paths
from peerage.services.matching.solvers.auction import rounds
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.problem import Quota
from peerage.services.matching.solvers.search import Search
from peerage.services.matching.solvers.total import TotalSolver
from tests.services.matching.solvers.oracle import Dense, random_case
from tests.services.matching.solvers.test_solvers import LATER_MIXES, MIXES

pytestmark = pytest.mark.xdist_group("compiled")  # so that one process compiles

SIZE = 300, 420


@pytest.fixture
def large(monkeypatch):
    """Has every problem count as large."""
    monkeypatch.setattr(budget, "_LARGE", 2)


@pytest.mark.parametrize("rules", MIXES + LATER_MIXES, ids="+".join)
def test_the_auction_keeps_the_rules_and_its_bound_holds_over_all_pairs(rules, large):
    shortfalls = []
    for seed in range(12):
        oracle = Dense(random_case(seed, rules, (7, 40), roomy=True))
        problem = oracle.case.problem()
        outcome = rounds.solve(problem, Budget())
        verdict = check.verify(problem, outcome.solution)
        assert outcome.is_complete == (verdict.missing == 0), seed
        if oracle.least_missing() == 0 and outcome.is_complete:
            best = oracle.best_total()
            assert (
                verdict.value - 1e-5 * oracle.scale <= best <= verdict.bound + 1e-5 * oracle.scale
            )
            assert verdict.gap < 2e-3 or not outcome.is_near, seed
            shortfalls.append((best - verdict.value) / oracle.scale / problem.demand.sum())
    assert len(shortfalls) >= 6
    assert np.median(shortfalls) < 2e-3


@pytest.mark.parametrize("rules", [MIXES[-1], LATER_MIXES[-1]], ids="+".join)
def test_what_the_auction_cannot_finish_the_exact_path_does(rules, large):
    for seed in range(20):
        oracle = Dense(random_case(seed, rules, roomy=seed % 2 > 0))
        problem = oracle.case.problem()
        verdict = check.verify(problem, TotalSolver(problem, Budget()).best())
        assert verdict.missing == oracle.least_missing(), seed
        assert verdict.value == pytest.approx(oracle.best_total(), abs=0.02 * oracle.scale), seed


def with_ties(problem):
    return replace(problem, scores=np.round(problem.scores * 4) / 4)


def with_no_spare_capacity(problem):
    loads = instances.no_spare_capacity(SIZE).max_load
    return replace(problem.with_only(*problem.rules[1:]), max_load=loads)


def with_minimum_loads(problem):
    return replace(problem, min_load=problem.min_load + 1)


def with_kept_pairs(problem):
    return replace(problem, kept=flow.solve(problem.with_only()).pairs[::3])


@pytest.mark.parametrize(
    "vary", [replace, with_ties, with_no_spare_capacity, with_minimum_loads, with_kept_pairs]
)
def test_the_auction_alone_comes_near_the_exact_path(vary, large):
    problem = vary(instances.three_rules(SIZE))
    outcome = rounds.solve(problem, Budget())
    verdict = check.verify(problem, outcome.solution)
    exact = check.verify(problem, TotalSolver(problem, Budget(gap=4e-4)).best())
    assert not verdict.missing
    assert exact.total <= verdict.bound < 1.003 * verdict.total


def test_a_tighter_gap_keeps_the_exact_path(large, monkeypatch):
    monkeypatch.setattr(rounds, "solve", None)
    assert (
        objectives.best_total(instances.three_rules((60, 90)), Budget(gap=1e-5)).verdict.gap < 1e-4
    )


def test_an_infeasible_case_is_proven_whichever_path_comes_first(large):
    problem = instances.three_rules(SIZE)
    problem.scores[:3, 2:] = -np.inf
    solved = objectives.best_total(problem, Budget())
    assert solved.verdict.missing >= 6
    assert solved.totals.impossible


@pytest.mark.parametrize("case", [instances.no_spare_capacity, instances.three_rules])
def test_fair_is_never_below_concave_on_the_worst_paper(case, large, monkeypatch):
    monkeypatch.setattr(Search, "_fix_by_reduced_cost", lambda *_: None)
    problem = case(SIZE)
    start = TotalSolver(problem, Budget()).best()
    results = [module.solve(problem, start, Budget()) for module in (concave, fair)]
    for result in results:
        assert not check.verify(replace(problem, floors=result.floors), result.solution).missing
    concaves, fairs = (fair.worst_sum(problem, result.solution) for result in results)
    assert fairs >= concaves
    assert fairs > fair.worst_sum(problem, start)


def test_fair_has_concaves_worst_paper_when_its_own_trials_all_fail(monkeypatch):
    problem = instances.no_spare_capacity((40, 56))
    start = TotalSolver(problem, Budget()).best()
    lifted = fair.worst_sum(problem, concave.solve(problem, start, Budget()).solution)
    monkeypatch.setattr(fair.floors, "solve_on_hard_floor", lambda *_, **__: (None, False))
    result = fair.solve(problem, start, Budget())
    assert fair.worst_sum(problem, result.solution) == lifted > fair.worst_sum(problem, start)
    assert not result.settled


def test_shortest_paths_are_exact_or_give_up():
    solved = 0
    for seed in range(150):
        case = random_case(seed, size=(9, 45), roomy=seed % 3 > 0)
        case.scores, case.min_load = case.scores.astype("f4"), 0 * case.min_load
        oracle, problem = Dense(case), case.problem()
        solution = paths.solve(problem)
        assert (solution is None) == (oracle.least_missing() > 0), seed
        if solution:
            verdict = check.verify(problem, solution)
            assert verdict.total == pytest.approx(oracle.best_total(), abs=2e-5 * oracle.scale)
            assert verdict.optimal, seed
            solved += 1
    assert solved > 100


@pytest.mark.parametrize("rule", ["max", "min", "distinct"])
def test_shortest_paths_are_exact_under_a_quota(rule):
    solved = 0
    for seed in range(60):
        case = random_case(seed, [rule], size=(9, 45), roomy=True)
        case.scores, case.min_load = case.scores.astype("f4"), 0 * case.min_load
        problem = case.problem()
        if flow._suits_paths(problem) and (solution := paths.solve(problem)):
            verdict, oracle = check.verify(problem, solution), Dense(case)
            assert oracle.least_missing() == 0
            assert verdict.total == pytest.approx(oracle.best_total(), abs=2e-5 * oracle.scale)
            assert (verdict.optimal, verdict.missing) == (True, 0), seed
            solved += 1
    assert solved >= 8


def with_quota(number, ties=False):
    def case(size):
        problem = instances.panel_rules(size)
        scores = np.round(problem.scores * 4) / 4 if ties else problem.scores
        alone = replace(problem.with_only(problem.rules[number]), scores=scores)
        return replace(alone, kept=flow.solve(alone).pairs[::50])

    return case


def two_disjoint_quotas(size):
    problem, classes = instances.plain(size), np.arange(size[1]) % 4
    one = np.ones(size[0], int)
    quotas = (Quota(f"group {n}", np.where(classes == n, 0, -1), one + n) for n in range(2))
    return replace(problem, quotas=tuple(quotas))


@pytest.mark.parametrize(
    "case",
    [
        *(instances.plain, instances.heavy_ties, instances.hub_reviewers, two_disjoint_quotas),
        *(with_quota(number, ties) for number in range(4) for ties in (False, True)),
    ],
)
def test_shortest_paths_agree_with_the_flow_where_shortlists_run_out(case):
    problem = case((600, 850))
    ours, theirs = (check.verify(problem, solver.solve(problem)) for solver in (paths, flow))
    assert (ours.total, ours.optimal) == (pytest.approx(theirs.total, abs=1e-4), True)
