"""Conjugate gradients on many right-hand sides at once, which SciPy's solvers do not offer."""

from collections.abc import Callable

import numpy as np

from peerage.shared.numerics.arrays import Floats

_MOST_STEPS = 2000


def solve(
    times: Callable[[Floats], Floats], right: Floats, diagonal: Floats, tolerance: float
) -> Floats:
    """Solves A X = `right` column by column, where `times` multiplies by the positive definite A.

    `diagonal`, a column vector near A's diagonal, is the preconditioner.
    """
    solution = np.zeros_like(right)
    residual = right.copy()
    direction = residual / diagonal
    squared_norm = _dot(residual, direction)
    goal = tolerance**2 * squared_norm
    for _ in range(_MOST_STEPS):
        if (squared_norm <= goal).all():
            break
        image = times(direction)
        step = _ratio(squared_norm, _dot(direction, image))
        solution += step * direction
        residual -= step * image
        preconditioned = residual / diagonal
        previous_squared_norm = squared_norm
        squared_norm = _dot(residual, preconditioned)
        direction *= _ratio(squared_norm, previous_squared_norm)
        direction += preconditioned
    return solution


def _dot(first: Floats, second: Floats) -> Floats:
    """Returns the dot product of each pair of columns."""
    return np.asarray(np.einsum("ij,ij->j", first, second))


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Divides column by column, and gives 0 for a column that is solved exactly."""
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.inf))
