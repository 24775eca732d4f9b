"""Random assignments under any rules: each draw keeps them, and no pair passes the cap."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy import optimize

from benchmarks import instances
from peerage.services.matching.solvers import budget, check, objectives, rounding
from peerage.services.matching.solvers.budget import Budget
from peerage.services.matching.solvers.clashes import Separation
from peerage.services.matching.solvers.draws import drawing, marginals, mending
from peerage.services.matching.solvers.problem import Lottery, Problem, Quota
from tests.services.matching.solvers.oracle import Dense, random_case


def unlimited(scores, demand, load, **more):
    papers, reviewers = scores.shape
    loads = np.zeros(reviewers, int), np.full(reviewers, load)
    return Problem(scores, np.full(papers, demand), *loads, **more)


def draws_of(problem, count, monkeypatch):
    best = marginals.optimise(problem, Budget())
    monkeypatch.setattr(marginals, "optimise", lambda *_: best)
    draws = [drawing.solve(problem, Budget(seed=seed)) for seed in range(count)]
    assert not any(check.verify(problem, d).missing or problem.missing(d.pairs) for d in draws)
    pairs = np.concatenate([draw.pairs for draw in draws])
    return draws, np.bincount(pairs, minlength=problem.scores.size) / count


@pytest.mark.parametrize("lowest", [0.1, 20])
def test_spread_solves_its_quadratic_program(lowest):
    scores = lowest + np.random.default_rng(0).random((4, 6))
    problem = unlimited(scores, 2, 2, cap=Fraction(4, 5), spread=0.5)
    s, rows, columns = scores.ravel(), np.eye(4).repeat(6, 1), np.tile(np.eye(6), 4)
    best = optimize.minimize(
        lambda x: -s @ (x - 0.5 * x**2),
        np.full(24, 1 / 3),
        bounds=optimize.Bounds(0, 0.8),
        constraints=[
            optimize.LinearConstraint(rows, 2, 2),
            optimize.LinearConstraint(columns, 0, 2),
        ],
        tol=1e-12,
    )
    solved = objectives.best_total(problem, Budget())
    lottery = solved.solution.lottery
    assert np.bincount(lottery.pairs, lottery.probabilities, 24) == pytest.approx(best.x, abs=2e-3)
    assert (solved.verdict.value, solved.verdict.bound) == pytest.approx([-best.fun] * 2, abs=1e-3)
    assert lottery.exact


@pytest.mark.parametrize(
    "rules",
    [("max", "distinct"), ("mutual",), ("min", "apart"), ("soft", "distinct", "cover")],
    ids="+".join,
)
def test_without_spread_the_probabilities_solve_the_linear_program(rules):
    checked = 0
    for seed in range(15):
        case = random_case(seed, rules, roomy=True)
        oracle, problem = Dense(case), replace(case.problem(), cap=Fraction(2, 3))
        oracle.upper[oracle.x] *= 2 / 3
        oracle.upper[case.kept] = 1
        solved = objectives.best_total(problem, Budget(seed=seed))
        if oracle.least_missing(whole=False):
            assert solved.short, seed
        elif not solved.solution.lottery.among:
            best = oracle.best_total(whole=False)
            assert solved.verdict.value == pytest.approx(best, abs=0.02 * oracle.scale), seed
        checked += not solved.short
    assert checked >= 4


def test_exact_probabilities_come_true(monkeypatch):
    group = Quota("group", np.array([0, 0, 0, 0, -1, -1, -1, -1, -1]), np.ones(6, int))
    scores = np.random.default_rng(0).random((6, 9))
    problem = unlimited(scores, 2, 2, quotas=(group,), cap=Fraction(3, 5), spread=0.3)
    draws, seen = draws_of(problem, 500, monkeypatch)
    lottery = draws[0].lottery
    assert lottery.exact
    stated = np.bincount(lottery.pairs, lottery.probabilities, 54)
    assert seen == pytest.approx(stated, abs=4 * np.sqrt(0.25 / 500))


def test_mended_draws_keep_the_rules_and_the_cap(monkeypatch):
    everybody, one = np.arange(12), np.ones(3, int)
    quotas = Quota("rows", everybody // 3, one), Quota("columns", everybody % 3, one)
    scores = np.tile(1 / (1 + everybody), (3, 1))
    problem = unlimited(scores, 2, 3, quotas=quotas, cap=Fraction(1, 2), spread=0.1)
    draws, seen = draws_of(problem, 120, monkeypatch)
    assert np.mean([draw.lottery.moved for draw in draws]) > 0.02
    assert seen.max() < 0.5 + 3 * np.sqrt(0.25 / 120)


def test_a_pair_is_drawn_or_open_to_the_mending_with_just_the_caps_probability():
    problem = unlimited(np.ones((1, 4)), 1, 1, cap=Fraction(3, 5))
    lottery, rng = Lottery(np.arange(3), np.array([0.6, 0.3, 0.1])), np.random.default_rng(0)
    is_open = []
    for drawn in rng.choice(3, (4000, 1), p=lottery.probabilities):
        copy = replace(problem, scores=problem.scores.copy())
        mending._Throws(problem, lottery, drawn, rng).close(copy, np.arange(1))
        is_open.append(np.isfinite(copy.scores[0]))
    assert np.mean(is_open, axis=0) == pytest.approx(0.6, abs=0.03)


def test_rules_too_tight_to_mend_are_drawn_among_whole_assignments(monkeypatch):
    """Only 0 with 1, and 2 with 3, may share the panel."""
    apart = Separation("apart", np.array([[0, 2], [0, 3], [1, 2], [1, 3]]))
    problem = unlimited(np.array([[4.0, 3, 2, 1]]), 2, 1, clash_rules=(apart,), cap=Fraction(1, 2))
    draws, seen = draws_of(problem, 60, monkeypatch)
    assert {draw.lottery.among for draw in draws} >= {2}
    assert seen.max() < 0.55 + 3 * np.sqrt(0.25 / 60)


def test_a_cap_that_only_fractions_could_keep_is_a_shortage():
    """A panel of two can have one of three who are kept apart, so the fourth is always on it."""
    apart = Separation("apart", np.array([[0, 1], [0, 2], [1, 2]]))
    problem = unlimited(np.ones((1, 4)), 2, 1, clash_rules=(apart,), cap=Fraction(1, 2))
    assert all(objectives.best_total(problem, Budget(seed=seed)).short for seed in range(10))


@pytest.mark.xdist_group("compiled")
def test_a_large_draw_is_near_its_bound_and_the_same_for_a_seed(monkeypatch):
    monkeypatch.setattr(budget, "_LARGE", 2)
    monkeypatch.setattr(marginals, "_MOST_TAKEN_WHOLE", 0)
    monkeypatch.setattr(rounding, "_MOST_INTERPRETED", 0)
    problem = instances.drawn((200, 280))
    first, again, other = (objectives.best_total(problem, Budget(seed=seed)) for seed in (1, 1, 2))
    assert not first.short
    assert first.verdict.gap < 1e-3
    assert first.solution.pairs.tolist() == again.solution.pairs.tolist()
    assert first.solution.pairs.tolist() != other.solution.pairs.tolist()
