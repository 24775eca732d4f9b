"""A papers-by-reviewers matrix of scores, and how it is stored.

A blob is a `.npy` array followed by JSON with the ids, so that the scores can be memory-mapped and
one row read without the rest. The array holds every cell, only the listed cells, only the rows and
columns that differ from another stored matrix, or nothing if the scores stay in a user's own file.
"""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import count, repeat

import numpy as np
from numpy.typing import NDArray

from peerage.shared.numerics.arrays import Floats, Ints, row_blocks
from peerage.shared.storage.array_files import ArrayLink, Chunks, npy_chunks
from peerage.shared.storage.blobs import Blobs

_CELL = np.dtype([("at", "<i8"), ("score", "<f8")])
_ALWAYS_DENSE = 100_000  # cells
_BELOW = 0.01  # how far unlisted cells are below the lowest score, as a share of the scores' range
_FEW_COLUMNS = 8  # With under one column in this many, picking cells is quicker than copying rows.

Reader = Callable[[slice], Floats]  # returns a new array, for a block of rows


@dataclass(frozen=True)
class ScoreMatrix(ABC):
    """A score for each paper and reviewer. It is NaN where there is no evidence."""

    papers: list[str]
    reviewers: list[str]

    @staticmethod
    @contextmanager
    def open(blobs: Blobs, digest: str) -> Iterator["ScoreMatrix"]:
        """Memory-maps a stored matrix, for the duration of the `with` block."""
        with blobs.local(digest) as path, path.open("rb") as file:
            mapped = np.load(path, mmap_mode="r")
            file.seek(mapped.offset + mapped.nbytes)
            papers, reviewers, *source = json.load(file)
            array = np.asarray(mapped)
            if not source:
                kind = SparseMatrix if array.dtype == _CELL else DenseMatrix
                yield kind(papers, reviewers, array)
                return
            if isinstance(source[0], dict):
                yield DenseMatrix(papers, reviewers, ArrayLink(**source[0]).map())
                return
            base_digest, new_papers, new_reviewers = source
            rows, columns = np.split(array, [len(new_papers) * len(reviewers)])
            with ScoreMatrix.open(blobs, base_digest) as base:
                yield PatchedMatrix(
                    papers,
                    reviewers,
                    base,
                    base_digest,
                    DenseMatrix(new_papers, reviewers, rows.reshape(-1, len(reviewers))),
                    DenseMatrix(papers, new_reviewers, columns.reshape(len(papers), -1)),
                )

    @abstractmethod
    def aligned(self, papers: Sequence[str], reviewers: Sequence[str]) -> Reader:
        """Returns a function that reads blocks of rows as if the matrix had exactly these ids.

        An id that the matrix lacks gets NaN.
        """

    def pick(self, papers: Sequence[str], reviewers: Sequence[str]) -> Floats:
        """Returns the scores of these papers by these reviewers, with NaN for an unknown id."""
        return self.aligned(papers, reviewers)(slice(None))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.papers), len(self.reviewers)

    def rows_of(self, papers: Sequence[str]) -> Ints:
        """Returns each paper's row, or -1 if the matrix lacks the paper."""
        return _indices(papers, self.papers)

    def columns_of(self, reviewers: Sequence[str]) -> Ints:
        """Returns each reviewer's column, or -1 if the matrix lacks the reviewer."""
        return _indices(reviewers, self.reviewers)

    def blocks(self) -> Iterator[Floats]:
        """Yields all the scores, some rows at a time. The blocks must not be written to."""
        return map(self.aligned(self.papers, self.reviewers), row_blocks(self.shape))

    def bounds(self) -> tuple[float, float]:
        """Returns the lowest and the highest score, or 0 for both if none is known."""
        low, high = np.inf, -np.inf
        for block in self.blocks():
            low = np.fmin.reduce(block, axis=None, initial=low)
            high = np.fmax.reduce(block, axis=None, initial=high)
        return (float(low), float(high)) if low <= high else (0, 0)

    def save(self, blobs: Blobs) -> str:
        """Stores the matrix as a blob, and returns its digest."""
        return blobs.put_chunks(self._chunks())

    def digest(self) -> str:
        """Returns the digest that its blob would have."""
        hashed = hashlib.sha256()
        for chunk in self._chunks():
            hashed.update(chunk)
        return hashed.hexdigest()

    @abstractmethod
    def _chunks(self) -> Chunks:
        """Yields the content of its blob."""


@dataclass(frozen=True)
class DenseMatrix(ScoreMatrix):
    """A matrix that holds every cell."""

    scores: Floats  # (papers, reviewers)

    def aligned(self, papers: Sequence[str], reviewers: Sequence[str]) -> Reader:
        rows, columns = self.rows_of(papers), self.columns_of(reviewers)
        is_a_run = len(columns) and columns[0] >= 0 and bool((np.diff(columns) == 1).all())
        unknown_columns = np.flatnonzero(columns < 0)

        def read(block: slice) -> Floats:
            scores: Floats
            if is_a_run:
                scores = self.scores[rows[block], columns[0] : columns[-1] + 1]
            elif len(columns) * _FEW_COLUMNS < len(self.reviewers):
                scores = self.scores[np.ix_(rows[block], columns)]
            else:
                scores = self.scores[rows[block]].take(columns, axis=1)
            scores[:, unknown_columns] = np.nan
            scores[rows[block] < 0] = np.nan
            return scores

        return read

    def blocks(self) -> Iterator[Floats]:
        return (self.scores[rows] for rows in row_blocks(self.shape))

    def _chunks(self) -> Chunks:
        yield from npy_chunks(self.scores)
        yield json.dumps([self.papers, self.reviewers]).encode()


@dataclass(frozen=True)
class LinkedMatrix(DenseMatrix):
    """A matrix that stays in a user's file. Only a command's temporary store may keep one."""

    link: ArrayLink

    def _chunks(self) -> Chunks:
        yield from npy_chunks(np.zeros(1))  # An empty array cannot be mapped.
        yield json.dumps([self.papers, self.reviewers, asdict(self.link)]).encode()


@dataclass(frozen=True)
class SparseMatrix(ScoreMatrix):
    """A matrix that holds only the listed cells.

    The other cells are 0. If any score is negative, they are just below the lowest score instead.
    """

    cells: NDArray[np.void]  # each one's flat index `at`, in rising order, and its `score`

    def aligned(self, papers: Sequence[str], reviewers: Sequence[str]) -> Reader:
        rows, columns = self.rows_of(papers), self.columns_of(reviewers)
        distinct, places = np.unique(columns, return_inverse=True)
        place_of = np.full(len(self.reviewers), -1)
        place_of[distinct[distinct >= 0]] = np.flatnonzero(distinct >= 0)
        own_rows, own_columns = np.divmod(self.cells["at"], len(self.reviewers))
        is_wanted = place_of[own_columns] >= 0
        cell_places, values = place_of[own_columns[is_wanted]], self.cells["score"][is_wanted]
        starts = np.searchsorted(own_rows[is_wanted], rows)
        sizes = np.searchsorted(own_rows[is_wanted], rows, side="right") - starts
        empty_row = np.where(distinct < 0, np.nan, _unlisted_score(self.cells["score"]))

        def read(block: slice) -> Floats:
            counts = sizes[block]
            scores = np.tile(empty_row, (len(counts), 1))
            owners = np.repeat(np.arange(len(counts)), counts)
            listed = (starts[block] - counts.cumsum() + counts)[owners] + np.arange(len(owners))
            scores[owners, cell_places[listed]] = values[listed]
            scores[rows[block] < 0] = np.nan
            return scores.take(places, axis=1)

        return read

    def bounds(self) -> tuple[float, float]:
        unlisted = _unlisted_score(self.cells["score"])
        return unlisted, float(self.cells["score"].max(initial=unlisted))

    def _chunks(self) -> Chunks:
        yield from npy_chunks(self.cells)
        yield json.dumps([self.papers, self.reviewers]).encode()


@dataclass(frozen=True)
class PatchedMatrix(ScoreMatrix):
    """A stored matrix, with other scores for some papers and for some reviewers.

    Whatever refers to its blob must also refer to the base's, which could otherwise be collected.
    """

    base: ScoreMatrix
    base_digest: str
    rows: DenseMatrix  # those papers, by all reviewers
    columns: DenseMatrix  # all papers, by those reviewers

    def aligned(self, papers: Sequence[str], reviewers: Sequence[str]) -> Reader:
        read_base = self.base.aligned(papers, reviewers)
        new_rows = np.flatnonzero(self.rows.rows_of(papers) >= 0)
        new_columns = np.flatnonzero(self.columns.columns_of(reviewers) >= 0)
        read_rows = self.rows.aligned([papers[row] for row in new_rows.tolist()], reviewers)
        read_columns = self.columns.aligned(papers, [reviewers[at] for at in new_columns.tolist()])
        is_unknown_row = self.rows_of(papers) < 0
        unknown_columns = np.flatnonzero(self.columns_of(reviewers) < 0)

        def read(block: slice) -> Floats:
            scores = read_base(block)
            if len(new_columns):
                scores[:, new_columns] = read_columns(block)
            start, stop, _ = block.indices(len(papers))
            first, last = np.searchsorted(new_rows, [start, stop])
            if first < last:
                scores[new_rows[first:last] - start] = read_rows(slice(first, last))
            scores[:, unknown_columns] = np.nan
            scores[is_unknown_row[block]] = np.nan
            return scores

        return read

    def _chunks(self) -> Chunks:
        yield from npy_chunks(np.concatenate([self.rows.scores, self.columns.scores], axis=None))
        patch = self.base_digest, self.rows.papers, self.columns.reviewers
        yield json.dumps([self.papers, self.reviewers, *patch]).encode()


def from_cells(at: Ints, values: Floats, papers: list[str], reviewers: list[str]) -> ScoreMatrix:
    """Returns the matrix that lists these scores at these flat indices. See `SparseMatrix`."""
    if len(papers) * len(reviewers) <= max(_ALWAYS_DENSE, 4 * len(at)):
        scores = np.full((len(papers), len(reviewers)), _unlisted_score(values))
        scores.reshape(-1)[at] = values
        return DenseMatrix(papers, reviewers, scores)
    places, first = np.unique(at, return_index=True)
    cells = np.empty(len(places), _CELL)
    cells["at"], cells["score"] = places, values[first]
    return SparseMatrix(papers, reviewers, cells)


def _unlisted_score(listed: Floats) -> float:
    """Returns 0, or just less than the lowest listed score if that is negative."""
    lowest = float(listed.min(initial=0))
    return lowest - _BELOW * (float(listed.max()) - lowest or -lowest) if lowest < 0 else 0.0


def _indices(wanted: Sequence[str], present: Sequence[str]) -> Ints:
    """Returns the index in `present` of each wanted id, or -1 where it is missing."""
    if wanted == present:
        return np.arange(len(present))
    position = dict(zip(present, count(), strict=False))
    return np.fromiter(map(position.get, wanted, repeat(-1)), np.intp, len(wanted))
