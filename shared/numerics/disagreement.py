"""Finds the papers whose review scores are far apart."""

import numpy as np

from peerage.shared.numerics.arrays import Bools, Floats, Ints


def least_step(scores: Floats) -> float:
    """Returns the smallest difference between two distinct scores, or 1 if all are equal."""
    gaps = np.diff(np.unique(scores.round(9)))
    return float(gaps.min() if len(gaps) else 1)


def is_wide(papers: Ints, scores: Floats, count: int, share: float, step: float) -> Bools:
    """Returns which of `count` papers have scores over a step and `share` of the range apart."""
    highest, lowest = np.full(count, -np.inf), np.full(count, np.inf)
    np.maximum.at(highest, papers, scores)
    np.minimum.at(lowest, papers, scores)
    apart = highest - lowest
    return np.asarray((apart >= share * np.ptp(scores)) & (apart > 1.5 * step))
