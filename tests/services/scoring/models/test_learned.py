import numpy as np
import pytest

from peerage.services.scoring.models import selection
from peerage.services.scoring.models.comparison import Comparison
from peerage.services.scoring.models.learned import LEARNED, shared_regression
from peerage.shared.domain.texts import tfidf
from tests.services.scoring.models.studies import random_study, ratings_of


def test_the_dual_solution_is_that_of_equation_5_written_out():
    study, rng = random_study(0), np.random.default_rng(0)
    ratings = ratings_of(rng.normal(size=study.shape), 0.5, 0)
    f = tfidf.weighted(study.counts).toarray().astype(float)
    g = study.archives @ f
    g /= np.maximum(np.linalg.norm(g, axis=1, keepdims=True), 1e-9)
    choice = {"bias": 0.5, "by_reviewer": 2, "by_paper": 0.3, "shared": 1}
    variances = [0.5, 2, 0.3, 2 + 1, 0.3 + 1]

    def features(p, r):
        paper, reviewer = np.eye(study.shape[0])[p], np.eye(study.shape[1])[r]
        parts = reviewer, np.kron(reviewer, f[p]), np.kron(paper, g[r]), f[p], g[r]
        return np.concatenate([np.sqrt(v) * part for v, part in zip(variances, parts, strict=True)])

    design = np.array([features(*pair) for pair in np.ndindex(study.shape)]).reshape(
        *study.shape, -1
    )
    known = design[ratings.papers, ratings.reviewers]
    weights = np.linalg.solve(known.T @ known + np.eye(known.shape[1]), known.T @ ratings.values)
    found = shared_regression.learner(study, ratings).predict(ratings.values, choice)
    assert found == pytest.approx(design @ weights, abs=1e-5)


@pytest.mark.parametrize("model", LEARNED)
def test_a_reviewer_with_no_ratings_is_ranked_as_by_the_initial_score(model):
    study = random_study(1)
    ratings = ratings_of(np.random.default_rng(0).normal(size=study.shape), 0.6, 0)
    scores = selection.score(model, study, ratings.only(ratings.reviewers < 5)).scores
    initial = selection.standard_scores(LEARNED[model].initial, study)
    assert np.argsort(scores[:, 5]).tolist() == np.argsort(initial[:, 5]).tolist()
    assert not np.isnan(scores[:, 0]).any()  # no archive, but ratings


def tastes(study):
    return study.vectors[study.papers] @ np.random.default_rng(0).normal(size=(8, study.shape[1]))


def test_auto_turns_to_ratings_only_when_they_help():
    study = random_study(2, papers=60)
    initial = np.nan_to_num(selection.standard_scores("hybrid", study))
    noise = np.random.default_rng(0).normal(size=study.shape)
    for truth, share, model in [
        (tastes(study), 0.5, "supervised"),
        (tastes(study), 0.05, "hybrid"),
        (initial + noise, 0.5, "hybrid"),
    ]:
        assert selection.score("auto", study, ratings_of(truth, share, 0)).model == model


@pytest.mark.parametrize("model", LEARNED)
def test_no_model_sees_the_ratings_that_it_is_judged_on(model):
    study = random_study(3, papers=60)
    noise = ratings_of(np.random.default_rng(0).normal(size=study.shape), 0.7, 0)
    comparison = Comparison(study, noise, "lm")
    assert comparison.evaluate(model).rmse > 0.98 * comparison.evaluate("constant").rmse


@pytest.mark.parametrize("model", ["supervised", "pmf"])
def test_tastes_are_learned(model):
    study = random_study(4, papers=60, sizes=[2] * 30)
    comparison = Comparison(study, ratings_of(tastes(study), 0.7, 0), "lm")
    assert comparison.evaluate(model).rmse < 0.6 * comparison.evaluate("constant").rmse
