"""Who has what, as a sparse matrix."""

import numpy as np
from scipy import sparse


def incidence(members: list[list[int]], width: int) -> sparse.csr_array:
    """A row for each list, with 1 in the columns that it names."""
    columns = np.array([column for row in members for column in row], np.int32)
    ends = np.cumsum([0, *map(len, members)], dtype=np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, ends), shape=(len(members), width))
