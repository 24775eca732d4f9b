"""Selects a paper's few best reviewers among all, in compiled code."""

import numpy as np

from peerage.services.matching.solvers.compiling import inner
from peerage.shared.numerics.arrays import Floats, Ints

_CHUNK = 64  # reviewers, whom the processor can compare with a threshold at once


@inner
def highest(gains: Floats, count: int, paper: int) -> Ints:
    """Returns the `count` reviewers with the highest gains, from the best.

    Each paper starts its scan at a different reviewer. Otherwise ties would make all papers choose
    the same few.
    """
    best, size = np.empty(count + 1, np.int64), 0
    bar = np.float32(-np.inf)
    chunks = (len(gains) + _CHUNK - 1) // _CHUNK
    start = paper * 7919 % chunks * _CHUNK
    for _ in range(chunks):
        start = start + _CHUNK if start + _CHUNK < len(gains) else 0
        chunk, is_worth_a_look = gains[start : start + _CHUNK], False
        for at in range(len(chunk)):
            is_worth_a_look |= chunk[at] > bar
        for reviewer in range(start, start + len(chunk) if is_worth_a_look else start):
            if gains[reviewer] > bar:
                at = size
                while at > 0 and gains[best[at - 1]] < gains[reviewer]:
                    best[at] = best[at - 1]
                    at -= 1
                best[at], size = reviewer, min(size + 1, count)
                bar = gains[best[size - 1]] if size == count else bar
    return best[:size]
