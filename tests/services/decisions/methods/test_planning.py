from itertools import product

import numpy as np
import pytest
from scipy import special

from peerage.services.decisions.methods import planning


@pytest.mark.parametrize("owed", [0, 2])
def test_the_chance_of_a_wrong_decision_is_that_of_a_simulation(owed):
    rng, variance, noise = np.random.default_rng(0), 0.5, 1.5
    mean = special.ndtri(0.7) * variance**0.5
    truth = rng.normal(mean, variance**0.5, 400_000)
    seen = truth + rng.normal(0, (noise / 3) ** 0.5, len(truth))
    estimate = (mean / variance + 3 * seen / noise) / (1 / variance + 3 / noise)
    chances, variances, most = np.array([0.7]), np.array([variance]), np.array([3])
    plan = planning.plan(chances, variances, noise, most, 3 - owed, np.array([owed]))
    assert plan.extra.tolist() == [3 - owed]
    assert (plan.wrong_now == pytest.approx(0.3)) == (owed == 0)
    assert plan.wrong_after == pytest.approx(np.mean((truth > 0) != (estimate > 0)), abs=0.002)


@pytest.mark.parametrize("seed", range(5))
def test_a_plan_is_near_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    chances, variances = rng.random(5), 0.3 + rng.random(5)

    def wrong(paper, count):
        z, information = special.ndtri(chances[paper]), max(count * variances[paper] / 1.5, 1e-300)
        return 2 * special.owens_t(z, information**-0.5)

    ways = (way for way in product(range(4), repeat=5) if sum(way) <= 6)
    best = min(sum(map(wrong, range(5), way)) for way in ways)
    plan = planning.plan(chances, variances, 1.5, np.full(5, 3), 6, np.zeros(5, int))
    assert plan.extra.sum() <= 6
    assert best - 1e-9 <= plan.wrong_after < best + 0.01


def test_papers_that_are_alike_share_the_budget_and_sure_ones_get_none():
    chances = np.array([0.5] * 10 + [0, 1])
    plan = planning.plan(chances, np.ones(12), 1, np.full(12, 6), 13, np.zeros(12, int))
    assert sorted(plan.extra[:10]) == [1] * 7 + [2] * 3
    assert not plan.extra[10:].any()


def test_a_paper_that_is_owed_reviews_comes_after_its_like():
    plan = planning.plan(np.full(2, 0.5), np.ones(2), 1, np.full(2, 6), 2, np.array([2, 0]))
    assert plan.extra.tolist() == [0, 2]
