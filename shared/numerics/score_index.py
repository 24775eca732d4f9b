"""IJCNN 2025's score index (its equations 2 to 6). Higher is better throughout."""

import numpy as np

from peerage.shared.numerics.arrays import Floats, Ints

Range = tuple[float, float]


def weighted_means(papers: Ints, scores: Floats, weights: Floats, count: int) -> Floats:
    """Returns each of `count` papers' weighted mean score (equation 2), or NaN if it has none."""
    # If all of a paper's reviewers have a confidence of 0, they are weighted equally.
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


def score_index(reviews: Floats, metas: Floats, meta_range: Range | None = None) -> Floats:
    """Returns the harmonic mean of the normalised review and meta-review scores (equation 6).

    A paper with no meta-review gets its review score. With a `meta_range`, meta-reviews are
    normalised over that range instead of their observed range.
    """
    reviews = normalised(reviews)
    if meta_range is None:
        metas = normalised(metas)
    else:
        metas = np.clip(100 * (metas - meta_range[0]) / (meta_range[1] - meta_range[0]), 0, 100)
    both = reviews + metas
    return np.where(np.isnan(metas), reviews, 2 * reviews * metas / np.where(both > 0, both, 1))


def range_for(metas: Floats, possible: Range | None) -> Range | None:
    """Returns the `possible` range of meta-reviews, or None if the observed ones span its middle.

    If a few meta-reviews all recommend acceptance, the lowest would otherwise be normalised to 0,
    and sink its paper.
    """
    known = metas[~np.isnan(metas)]
    if possible is None or not len(known) or known.min() < sum(possible) / 2 < known.max():
        return None
    return possible
