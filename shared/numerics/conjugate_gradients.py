"""Conjugate gradients on many right-hand sides at once, which SciPy's solvers do not offer."""

from collections.abc import Callable

import numpy as np

from peerage.shared.numerics.arrays import Floats

_MOST_STEPS = 2000


def solve(
    times: Callable[[Floats], Floats], right: Floats, diagonal: Floats, tolerance: float
) -> Floats:
    """X with A X = `right`, column by column, where `times` applies the positive definite A.

    `diagonal` is A's, or near it, as a column.
    """
    solution, residual = np.zeros_like(right), right.copy()
    direction = residual / diagonal
    size = _dot(residual, direction)
    goal = tolerance**2 * size
    for _ in range(_MOST_STEPS):
        if (size <= goal).all():
            break
        image = times(direction)
        step = _ratio(size, _dot(direction, image))
        solution += step * direction
        residual -= step * image
        scaled = residual / diagonal
        before, size = size, _dot(residual, scaled)
        direction *= _ratio(size, before)
        direction += scaled
    return solution


def _dot(these: Floats, those: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", these, those))


def _ratio(above: Floats, below: Floats) -> Floats:
    """0 for a column that is solved exactly."""
    return np.asarray(above / np.where(below > 0, below, np.inf))
