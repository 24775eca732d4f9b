"""The relevance of a reviewer's subject areas to a paper's, as CMT computes it.

The first area on each side is primary. An area may have a parent, written `Parent -> Child`.
Different areas under the same parent count for less than the same area does.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np
from scipy import sparse

from peerage.services.matching.formulation.areas import parent_area, plain_area
from peerage.shared.domain.ids import positions
from peerage.shared.numerics.arrays import Floats
from peerage.shared.numerics.sparse_matrices import dense, incidence

# The weights of a match: (the same area, another area under the same parent).
_BOTH_PRIMARY = 0.80, 0.32
_ONE_PRIMARY = 0.16, 0.05
_BOTH_SECONDARY = 0.04, 0.01
_SUM_OF_WEIGHTS = 1.59
_MOST_DENSE_ROWS = 400

Areas = Sequence[Sequence[str]]


class Relevance:
    def __init__(self, papers: Areas, reviewers: Areas) -> None:
        self._levels = [
            _Level(papers, reviewers, plain_area, 0),
            _Level(papers, reviewers, parent_area, 1),
        ]

    def rows(self, papers: slice) -> Floats:
        """Returns the relevance of every reviewer to these papers, from 0 to 1."""
        areas, parents = (level.weighted(papers) for level in self._levels)
        return np.asarray((areas + parents) / np.float32(_SUM_OF_WEIGHTS))


class Overlap:
    """Relevance where no area is primary: the cosine of the two sets of areas and of parents."""

    def __init__(self, papers: Areas, reviewers: Areas) -> None:
        of_areas, of_parents = (math.sqrt(weight / sum(_BOTH_PRIMARY)) for weight in _BOTH_PRIMARY)
        owners = [*papers, *reviewers]
        levels = [
            _unit_rows(owners, plain_area) * of_areas,
            _unit_rows(owners, parent_area) * of_parents,
        ]
        both = sparse.hstack(levels, format="csr", dtype=np.float32)
        self._ours = both[: len(papers)]
        self._theirs = _for_products(both[len(papers) :].T.tocsr())

    def rows(self, papers: slice) -> Floats:
        return np.minimum(dense(self._ours[papers] @ self._theirs), 1)


def _unit_rows(owners: Areas, name: Callable[[str], str]) -> sparse.csr_array:
    own = [set(map(name, areas)) for areas in owners]
    column = positions(sorted({area for areas in own for area in areas}))
    rows = incidence([sorted(column[area] for area in areas) for areas in own], len(column))
    lengths = np.sqrt(np.maximum(rows.sum(axis=1), 1))
    return sparse.csr_array(sparse.diags_array(1 / lengths) @ rows)


@lru_cache(maxsize=2)  # cached for two roles
def relevance_of(
    papers: tuple[tuple[str, ...], ...],
    reviewers: tuple[tuple[str, ...], ...],
    has_primary: bool = True,
) -> Relevance | Overlap:
    """Returns the subjects' relevance. It is cached, so a revision need not compute it again."""
    return Relevance(papers, reviewers) if has_primary else Overlap(papers, reviewers)


class _Level:
    """One level of relevance, areas or parents, over the names that both sides use."""

    def __init__(
        self, papers: Areas, reviewers: Areas, name: Callable[[str], str], depth: int
    ) -> None:
        ours, theirs = (set(map(name, set().union(*owners))) for owners in (papers, reviewers))
        column = positions(sorted(ours & theirs))

        @cache
        def columns_of(areas: Sequence[str]) -> list[int]:
            return sorted(column[each] for each in set(map(name, areas)) if each in column)

        def having(owners: Areas, part: slice) -> sparse.csr_array:
            return incidence([columns_of(tuple(areas[part])) for areas in owners], len(column))

        parts = slice(1), slice(1, None)
        primary, secondary = (having(papers, part) for part in parts)
        both, one = _BOTH_PRIMARY[depth], _ONE_PRIMARY[depth]
        weights = [both * primary + one * secondary, one * primary]
        # On reviewers' primary and secondary areas.
        self._weights = sparse.hstack(weights, format="csr")
        their_primary, their_secondary = (having(reviewers, part).T for part in parts)
        self._theirs = _for_products(sparse.vstack([their_primary, their_secondary], format="csr"))
        self._their_secondary = _for_products(their_secondary.tocsr())
        self._halves = secondary * 0.5
        self._both_secondary = np.float32(_BOTH_SECONDARY[depth])

    def weighted(self, papers: slice) -> Floats:
        """Returns this level's part of the relevance: (papers, reviewers)."""
        shared = dense(self._halves[papers] @ self._their_secondary)
        total: Floats = np.tanh(shared, out=shared)  # 2 / (1 + exp(-n)) - 1
        total *= self._both_secondary
        total += dense(self._weights[papers] @ self._theirs)
        return total


def _for_products(matrix: sparse.csr_array) -> Floats | sparse.csr_array:
    """Returns the matrix in the form that multiplies fastest: dense or sparse.

    With few areas, most pairs have an area in common, and dense is several times faster.
    """
    return matrix.toarray() if matrix.shape[0] <= _MOST_DENSE_ROWS else matrix
