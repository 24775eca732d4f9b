"""The types of arrays, and a way to go through a large one in blocks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_CELLS_PER_BLOCK = 2**18


def row_blocks(shape: tuple[int, ...]) -> Iterator[slice]:
    """Yields slices of rows small enough for their temporaries to stay in the CPU's cache."""
    height = max(1, _CELLS_PER_BLOCK // max(1, shape[1]))
    for start in range(0, shape[0], height):
        yield slice(start, min(start + height, shape[0]))
