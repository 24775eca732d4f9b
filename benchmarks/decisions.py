"""Calibration and sampling beside the dense Gaussian process, and what calibration buys."""

import numpy as np
from scipy import optimize

from benchmarks.measuring import apart, measured
from tests.services.decisions.methods.simulation import (
    NEURIPS_2014,
    Dense,
    calibration_error,
    decide,
    simulate,
)


def of_size(reviews, **options):
    """In IJCNN 2025's proportions."""
    return simulate(reviews * 5526 // 18_996, reviews * 7877 // 18_996, reviews, **options)


def ours(size):
    reviews, _ = of_size(size)
    with measured() as cost:
        decide(reviews, cap=int(0.4 * reviews.paper_count), step=0.5)
    return cost


def dense(size):
    reviews, _ = of_size(size)
    with measured() as cost:
        fit = optimize.minimize(
            lambda v: Dense(reviews, v).negative_log_likelihood(),
            [1, 0.3, 1],
            bounds=[(1e-6, None)] * 3,
        )
        mean, covariance = Dense(reviews, fit.x).calibrated()
        np.random.default_rng(0).multivariate_normal(mean, covariance, 2000, method="eigh")
    return cost


def worth(variances):
    found = []
    for seed in range(5):
        reviews, truth = of_size(18_996, variances=variances, seed=seed)
        deserving = truth > np.sort(truth)[-2211]
        outcome, papers = (decide(reviews, 2210, sample=what) for what in ("quality", "scores"))
        found.append(
            [
                (outcome.rankings.deciding.accepted != deserving).mean(),
                (outcome.rankings.calibrated.accepted != deserving).mean(),
                calibration_error(outcome.uncertainty.accept_probability, deserving),
                calibration_error(papers.uncertainty.accept_probability, deserving),
            ]
        )
    return np.mean(found, axis=0)


def main():
    for size in (1000, 2000):
        cost, baseline = apart(ours, size), apart(dense, size)
        ratio = baseline.cpu_seconds / cost.cpu_seconds
        print(f"{size:,} reviews: {cost}; dense {baseline}; {ratio:.0f}×")
    for size in (18_996, 189_960):
        print(f"{size:,} reviews: {apart(ours, size)}")
    for variances in (NEURIPS_2014, (1.278, 1.0, 1.268)):
        raw, calibrated, error, papers = worth(variances)
        print(
            f"variances {variances}: wrong decisions {raw:.1%} raw, {calibrated:.1%} calibrated; "
            f"calibration error {error:.3f} sampling quality, {papers:.3f} sampling scores"
        )


if __name__ == "__main__":
    main()
