"""Measures of how well a model ranks."""

import numpy as np

from peerage.services.scoring.models.study import Ratings
from peerage.shared.numerics.arrays import Floats, row_blocks

_RESAMPLES = 2000


def loss(ratings: Ratings, scores: Floats, seed: int) -> tuple[float, float, float] | None:
    """Returns the share of each reviewer's rated papers that are misordered, with its interval.

    Two papers are weighted by the gap between their ratings, and a tie counts half (Stelmakh et
    al., 2023). The 95% interval is a bootstrap over reviewers. Returns None if no reviewer gave two
    different ratings.
    """
    wrong, total = mistakes(ratings, scores).T
    if not len(total):
        return None
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(total), size=len(total)) for _ in range(_RESAMPLES))
    low, high = np.quantile([wrong[at].sum() / total[at].sum() for at in draws], [0.025, 0.975])
    return float(wrong.sum() / total.sum()), float(low), float(high)


def mistakes(ratings: Ratings, scores: Floats) -> Floats:
    """Returns for each reviewer the weight of their misordered couples of papers, and of all.

    The shape is (reviewers with differing ratings, 2).
    """
    order = np.argsort(ratings.reviewers, kind="stable")
    weights = []
    for own in np.split(order, np.flatnonzero(np.diff(ratings.reviewers[order])) + 1):
        gaps = np.maximum(np.subtract.outer(ratings.values[own], ratings.values[own]), 0)
        leads = np.nan_to_num(np.sign(np.subtract.outer(scores[own], scores[own])))
        if gaps.any():
            weights.append(((gaps * (1 - leads) / 2).sum(), gaps.sum()))
    return np.array(weights).reshape(-1, 2)


def ndcg(scores: Floats, reference: Floats, depth: int) -> float | None:
    """Returns the mean NDCG of each paper's reviewers when `scores` ranks them.

    A reviewer's gain is their `reference` score above the paper's lowest.
    """
    discounts = 1 / np.log2(np.arange(min(depth, scores.shape[1])) + 2)
    ratios: list[float] = []
    for rows in row_blocks(scores.shape):
        gains = np.nan_to_num(reference[rows] - np.fmin.reduce(reference[rows], 1, keepdims=True))
        ranked = np.argsort(-scores[rows], axis=1, kind="stable")[:, :depth]
        ideal = -np.sort(-gains, axis=1)[:, :depth] @ discounts
        reached = np.take_along_axis(gains, ranked, axis=1) @ discounts
        ratios.extend(reached[ideal > 0] / ideal[ideal > 0])
    return float(np.mean(ratios)) if ratios else None
