"""Conversions to and from sparse matrices. They are not in `arrays`, as SciPy is slow to import."""

from typing import Any

import numpy as np
from scipy import sparse

from peerage.shared.numerics.arrays import Floats


def incidence(members: list[list[int]], width: int) -> sparse.csr_array:
    """Returns a matrix that has a row for each list, with 1 in the columns that it names."""
    columns = np.array([column for row in members for column in row], np.int32)
    ends = np.cumsum([0, *map(len, members)], dtype=np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, ends), shape=(len(members), width))


def dense(matrix: Any) -> Floats:
    """Returns a dense or sparse matrix as a dense array."""
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())
