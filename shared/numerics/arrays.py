"""Array types, and helpers for working through a large array in blocks and on several cores."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_CELLS_PER_BLOCK = 2**18
_MOST_THREADS = 4  # More would only wait for memory.
THREADS = min(os.cpu_count() or 1, _MOST_THREADS)

Part = TypeVar("Part")
Result = TypeVar("Result")


def row_blocks(shape: tuple[int, ...]) -> Iterator[slice]:
    """Yields slices of rows small enough for their temporaries to stay in the CPU's cache."""
    height = max(1, _CELLS_PER_BLOCK // max(1, shape[1]))
    for start in range(0, shape[0], height):
        yield slice(start, min(start + height, shape[0]))


def on_all_cores(work: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    """Maps `work` over the parts in threads. numpy releases the GIL while it computes."""
    if len(parts := list(parts)) <= 1:
        return list(map(work, parts))
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, parts))


def shares_of_blocks(shape: tuple[int, ...]) -> list[list[slice]]:
    """Divides the `row_blocks` into a few runs for threads, alike on any number of cores."""
    blocks = list(row_blocks(shape))
    each = len(blocks) // _MOST_THREADS + 1
    return [blocks[start : start + each] for start in range(0, len(blocks), each)]


def on_all_blocks(work: Callable[[slice], Result], shape: tuple[int, ...]) -> list[Result]:
    """Maps `work` over the `row_blocks`, on all cores."""
    shares = on_all_cores(lambda blocks: list(map(work, blocks)), shares_of_blocks(shape))
    return [result for share in shares for result in share]
