"""Which papers' reviews are far apart."""

import numpy as np

from peerage.shared.numerics.arrays import Bools, Floats, Ints


def least_step(scores: Floats) -> float:
    """Returns the least by which two of the scores differ, or 1 if none do."""
    gaps = np.diff(np.unique(scores.round(9)))
    return float(gaps.min() if len(gaps) else 1)


def is_wide(papers: Ints, scores: Floats, count: int, share: float, step: float) -> Bools:
    """Returns which of so many papers have scores `share` of the range apart, and over a step."""
    highest, lowest = np.full(count, -np.inf), np.full(count, np.inf)
    np.maximum.at(highest, papers, scores)
    np.minimum.at(lowest, papers, scores)
    apart = highest - lowest
    return np.asarray((apart >= share * np.ptp(scores)) & (apart > 1.5 * step))
