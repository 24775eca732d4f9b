"""IJCNN 2025's score index (its equations 2 to 6). Higher is better throughout."""

import numpy as np

from peerage.shared.numerics.arrays import Floats, Ints


def weighted_means(papers: Ints, scores: Floats, weights: Floats, count: int) -> Floats:
    """Returns equation 2 for each of `count` papers, or NaN for one that has no score."""
    # Reviewers who all have no confidence are at least equal to each other.
    weights = np.where(np.bincount(papers, weights, count)[papers] > 0, weights, 1)
    totals = np.bincount(papers, weights, count)
    sums = np.bincount(papers, weights * scores, count)
    return sums / np.where(totals > 0, totals, np.nan)


def normalised(scores: Floats) -> Floats:
    """Returns the scores scaled onto 0 to 100 along the last axis (equation 4).

    Scores that are all equal become 50.
    """
    low = np.fmin.reduce(scores, axis=-1, keepdims=True)
    span = np.fmax.reduce(scores, axis=-1, keepdims=True) - low
    varies = span > 1e-12 * np.abs(low)  # Equal means can differ by their rounding.
    middle = 50 + 0 * scores  # NaN stays NaN.
    return np.where(varies, 100 * (scores - low) / np.where(varies, span, 1), middle)


def score_index(reviews: Floats, metas: Floats) -> Floats:
    """Returns the harmonic mean of the two normalised scores (equation 6).

    A paper with no meta-review has its reviewers' score.
    """
    reviews, metas = normalised(reviews), normalised(metas)
    both = reviews + metas
    return np.where(np.isnan(metas), reviews, 2 * reviews * metas / np.where(both > 0, both, 1))
