"""CMT-style relevance of a reviewer's subject areas to a paper's.

The first area on each side is primary. An area may have a parent, written `Parent -> Child`, and
areas that differ but fall under one parent count for less than the same area does.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from peerage.shared.matrix import Floats

# For the same area, and for one under the same parent.
_BOTH_PRIMARY = 0.80, 0.32
_ONE_PRIMARY = 0.16, 0.05
_BOTH_SECONDARY = 0.04, 0.01
_SUM_OF_WEIGHTS = 1.59

Areas = Sequence[Sequence[str]]


class Relevance:
    def __init__(self, papers: Areas, reviewers: Areas) -> None:
        self._levels = [_Level(papers, reviewers, name) for name in (_area, _parent)]

    def rows(self, papers: slice) -> Floats:
        """(papers, reviewers), from 0 to 1."""
        total = sum(level.weighted(papers, depth) for depth, level in enumerate(self._levels))
        return np.asarray(total / np.float32(_SUM_OF_WEIGHTS))


class _Level:
    """Which areas, or which parents, each paper and reviewer has."""

    def __init__(self, papers: Areas, reviewers: Areas, name: Callable[[str], str]) -> None:
        names = sorted({name(area) for areas in (*papers, *reviewers) for area in areas})
        column = {area: position for position, area in enumerate(names)}

        def incidence(side: Areas, part: slice) -> "sparse.csr_array[np.float32]":
            own = [sorted({column[name(area)] for area in areas[part]}) for areas in side]
            ends = np.cumsum([0, *map(len, own)])
            columns = np.array([c for columns in own for c in columns], np.int64)
            ones = np.ones(len(columns), np.float32)
            return sparse.csr_array((ones, columns, ends), shape=(len(side), len(names)))

        primary, secondary = slice(1), slice(1, None)
        self._papers = incidence(papers, primary), incidence(papers, secondary)
        self._reviewers = [incidence(reviewers, part).T.tocsr() for part in (primary, secondary)]

    def weighted(self, papers: slice, depth: int) -> Floats:
        primary, secondary = (side[papers] for side in self._papers)
        their_primary, their_secondary = self._reviewers
        shared = secondary @ their_secondary
        shared.data = np.tanh(shared.data / 2)  # 2 / (1 + exp(-n)) - 1
        total = (
            _BOTH_PRIMARY[depth] * (primary @ their_primary)
            + _ONE_PRIMARY[depth] * (secondary @ their_primary + primary @ their_secondary)
            + _BOTH_SECONDARY[depth] * shared
        )
        return total.toarray().astype(np.float32, copy=False)


def _area(area: str) -> str:
    return "->".join(" ".join(part.casefold().split()) for part in area.split("->"))


def _parent(area: str) -> str:
    return _area(area).partition("->")[0]
