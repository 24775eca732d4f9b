"""Dequantization (equations 7 to 9): moves each score up to half a step toward its paper's mean."""

import numpy as np

from peerage.shared.numerics.arrays import Floats, Ints

_HALVINGS = 55


def exact(papers: Ints, scores: Floats, step: float, penalty: float) -> Floats:
    """Returns the optimum of equations 7 and 8, in which scores move toward their own new mean.

    The new mean is within half a step of the old mean, and is found by bisection.
    """
    centres = _means(papers, scores)
    width = step / 2
    for _ in range(_HALVINGS):
        width /= 2
        centres += width * np.sign(
            _means(papers, _pulled(scores, centres, step, penalty)) - centres
        )
    return _pulled(scores, centres, step, penalty)


def clipped(papers: Ints, scores: Floats, step: float, penalty: float) -> Floats:
    """Returns the scores of equation 9. They are the optimum only where nothing is clipped."""
    return _pulled(scores, _means(papers, scores), step, penalty)


def _pulled(scores: Floats, centres: Floats, step: float, penalty: float) -> Floats:
    return np.asarray(scores + np.clip((centres - scores) / (1 + penalty), -step / 2, step / 2))


def _means(papers: Ints, scores: Floats) -> Floats:
    """Returns for each review the mean score of its paper."""
    return np.bincount(papers, scores)[papers] / np.bincount(papers)[papers]
