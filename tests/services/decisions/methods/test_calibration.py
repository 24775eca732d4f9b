import numpy as np
import pytest
from scipy import optimize

from peerage.services.decisions.methods import (
    calibration,
    crossed,
    dequantization,
    uncertainty,
)
from peerage.services.decisions.methods.calibration import Calibration
from peerage.services.decisions.methods.crossed import Design, System
from peerage.shared.numerics.acceptance import Rule
from tests.services.decisions.methods.simulation import Dense, calibration_error, decide, simulate
from tests.support.folders import read_csv, reference


@pytest.mark.parametrize(
    ("scores", "penalty", "clipped", "exact"),
    [
        ([0, 0, 3], 4, [1 / 5, 1 / 5, 11 / 4], [11 / 52, 11 / 52, 11 / 4]),
        ([0, 1, 5], 100, [2 / 101, 102 / 101, 502 / 101], [2 / 101, 102 / 101, 502 / 101]),
    ],
)
def test_dequantization_by_hand(scores, penalty, clipped, exact):
    arguments = np.zeros(3, int), np.array(scores, float), 0.5, penalty
    assert dequantization.clipped(*arguments) == pytest.approx(clipped, abs=1e-12)
    assert dequantization.exact(*arguments) == pytest.approx(exact, abs=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_exact_dequantization_minimises_equation_7(seed):
    scores = np.random.default_rng(seed).integers(-6, 7, 5) / 2
    terms = np.vstack([np.eye(5) - 1 / 5, 2 * np.eye(5)]), np.r_[np.zeros(5), 2 * scores]
    best = optimize.lsq_linear(*terms, (scores - 0.25, scores + 0.25), "bvls").x
    assert dequantization.exact(np.zeros(5, int), scores, 0.5, 4) == pytest.approx(best, abs=1e-9)


def test_calibration_by_hand():
    design = Design(np.array([0, 0, 1, 1, 2, 2]), np.array([0, 1, 1, 2, 2, 0]), (3, 3))
    scores, system = np.array([5.0, 3, 1, 0, -1, 4]), System(design, np.array([2.0, 1]))
    fit = Calibration(system, scores, noise=1)
    assert 13 * fit.quality == pytest.approx([40, 18, 20])
    assert 13 * fit.bias == pytest.approx([19, -2, -17])
    assert 13 * fit.calibrated == pytest.approx([46, 41, 15, 17, 4, 33])
    assert 91 * np.array(system.variances()) == pytest.approx(np.array([[54] * 3, [45] * 3]))
    likelihood = calibration.negative_log_likelihood(system, (scores - 2)[:, None], noise=1)
    assert likelihood == pytest.approx(12.8207664)
    best = Rule(np.zeros(3, int), np.array([1]), np.zeros(3, int))
    found = uncertainty.sample(
        fit, best, np.full(3, np.nan), None, 20_000, np.random.default_rng(0)
    )
    assert found.accept_probability == pytest.approx([0.917, 0.033, 0.050], abs=0.007)


@pytest.mark.parametrize("seed", range(20))
def test_the_fit_agrees_with_the_dense_formulas(seed):
    sizes = np.random.default_rng(seed).integers(3, 20, 2)
    reviews, _ = simulate(*sizes, 3 * sizes[0], (1, 0.6, 1), seed)
    fit = reviews.calibrated(0)
    dense, spreads = (
        Dense(reviews, fit.variances),
        fit.noise * np.concatenate(fit.system.variances()),
    )
    (quality, variance), (calibrated, covariance) = dense.quality(), dense.calibrated()
    assert fit.quality == pytest.approx(quality, abs=1e-8)
    assert fit.calibrated == pytest.approx(calibrated, abs=1e-8)
    assert spreads[: sizes[0]] == pytest.approx(variance, abs=1e-8)
    assert spreads[sizes[0] + reviews.reviewers] == pytest.approx(np.diag(covariance), abs=1e-8)
    likeliest = optimize.minimize(
        lambda v: Dense(reviews, v).negative_log_likelihood(), [1, 1, 1], bounds=[(1e-6, None)] * 3
    )
    assert dense.negative_log_likelihood() <= likeliest.fun + 1e-6


@pytest.mark.parametrize(("largest_dense", "tolerance"), [(10_000, 1e-4), (0, 5e-3)])
@pytest.mark.parametrize(
    ("name", "expected"),
    [("nih", [0.956524, 0.160417, 1.682780]), ("penicillin", [0.714992, 3.135191, 0.302425])],
)
def test_the_variances_are_lme4s(name, expected, largest_dense, tolerance, monkeypatch):
    monkeypatch.setattr(crossed, "LARGEST_DENSE", largest_dense)
    rows = read_csv(reference(name) / "reviews.csv")
    levels = [
        np.unique([r[side] for r in rows], return_inverse=True)[1] for side in ("paper", "reviewer")
    ]
    design = Design(*levels, tuple(side.max() + 1 for side in levels))
    fit = calibration.calibrate(design, np.array([float(row["score"]) for row in rows]))
    assert fit.variances == pytest.approx(expected, rel=tolerance)


def test_probabilities_and_intervals_come_true_at_ijcnns_size():
    reviews, truth = simulate(5526, 7877, 18_996)
    outcome = decide(reviews, cap=2210)
    found, deserving = outcome.uncertainty, truth > np.sort(truth)[-2211]
    assert calibration_error(found.accept_probability, deserving) <= 0.02
    inside = np.abs(outcome.fit.quality - 5 - truth) < 1.96 * found.quality_spread
    assert inside.mean() == pytest.approx(0.95, abs=0.012)

    error = np.sqrt((0.240 + 1.268) / reviews.counts)
    again = truth + error * np.random.default_rng(1).normal(size=len(truth))
    accepted, kept = outcome.rankings.deciding.accepted, again > np.sort(again)[-2211]
    assert found.second_chance[accepted].mean() == pytest.approx(kept[accepted].mean(), abs=0.025)
