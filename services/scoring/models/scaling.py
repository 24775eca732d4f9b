"""Rescales a whole score matrix in place. The maps are linear, so order is kept. NaN stays."""

import numpy as np

from peerage.shared.numerics.arrays import Floats, row_blocks


def standardise(scores: Floats) -> Floats:
    """Scales to mean 0 and variance 1 over all pairs.

    Scaling each paper separately would hide the papers that no reviewer knows.
    """
    scores -= mean(scores)
    scores /= np.sqrt(mean(scores, power=2)) or 1
    return scores


def stretch(scores: Floats, *also: float) -> tuple[float, float]:
    """Scales the scores, with `also`, onto 0 to 1. Returns the values that became 0 and 1."""
    ends = float(np.fmin.reduce(scores, axis=None)), float(np.fmax.reduce(scores, axis=None))
    low, high = min(*ends, *also), max(*ends, *also)
    if low == high:
        low, high = low - 0.5, high + 0.5
    scores -= low
    scores /= high - low
    np.clip(scores, 0, 1, out=scores)
    return low, high


def mean(scores: Floats, power: int = 1) -> float:
    """Returns the mean of a power of the scores that are not NaN."""
    total, count = 0.0, 0
    for rows in row_blocks(scores.shape):
        known = scores[rows][~np.isnan(scores[rows])]
        total += (known**power).sum(dtype=np.float64)
        count += len(known)
    return float(total / max(count, 1))
