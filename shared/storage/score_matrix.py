"""A papers-by-reviewers matrix of scores, and how it is stored.

The blob is a `.npy` array followed by the ids as JSON, so that the scores can be memory-mapped and
one row read without the rest. For a large sparse matrix, the array has only the listed cells, each
with its flat index.
"""

import hashlib
import io
import json
import mmap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peerage.shared.domain.ids import positions
from peerage.shared.numerics.arrays import Floats, Ints, row_blocks
from peerage.shared.storage.blobs import Blobs

_CELL = np.dtype([("at", "<i8"), ("score", "<f8")])
_ALWAYS_DENSE = 100_000  # cells
_BELOW = 0.01  # how far unlisted cells are below the lowest score, as a share of the scores' range
_FEW_COLUMNS = 8  # With under one column in this many, picking cells is quicker than copying rows.


def npy_chunks(array: NDArray[Any]) -> Iterator[bytes]:
    """Yields an array in NumPy's file format, without a second copy of it in memory."""
    header = io.BytesIO()
    layout = {
        "descr": np.lib.format.dtype_to_descr(array.dtype),
        "fortran_order": False,
        "shape": array.shape,
    }
    np.lib.format.write_array_header_1_0(header, layout)
    yield header.getvalue()
    for rows in row_blocks((len(array), array[:1].size)):
        yield array[rows].tobytes()


@dataclass(frozen=True)
class ScoreMatrix:
    scores: Floats  # (papers, reviewers); NaN where there is no evidence
    papers: list[str]
    reviewers: list[str]
    cells: NDArray[np.void] | None = None  # the listed cells, if it is stored sparsely

    @classmethod
    def of_cells(
        cls, at: Ints, values: Floats, papers: list[str], reviewers: list[str]
    ) -> "ScoreMatrix":
        """Returns the matrix that has these scores at these flat indices, and 0 elsewhere.

        If any score is negative, the other cells are just below the lowest score instead.
        """
        size = len(papers) * len(reviewers)
        # Pages that are never written to take no memory.
        flat = np.frombuffer(mmap.mmap(-1, 8 * size, access=mmap.ACCESS_COPY), np.float64)
        if len(at) < size and (lowest := values.min(initial=0)) < 0:
            flat[:] = lowest - _BELOW * (values.max() - lowest or -lowest)
        flat[at] = values
        cells = None
        if size > max(_ALWAYS_DENSE, 4 * len(at)):
            places = np.unique(at)
            cells = np.empty(len(places), _CELL)
            cells["at"], cells["score"] = places, flat[places]
        return cls(flat.reshape(len(papers), len(reviewers)), papers, reviewers, cells)

    def save(self, blobs: Blobs) -> str:
        """Stores the matrix as a blob, and returns its digest."""
        return blobs.put_chunks(self._chunks())

    def digest(self) -> str:
        """Returns the digest that its blob would have."""
        hashed = hashlib.sha256()
        for chunk in self._chunks():
            hashed.update(chunk)
        return hashed.hexdigest()

    def _chunks(self) -> Iterator[bytes]:
        yield from npy_chunks(self.scores if self.cells is None else self.cells)
        yield json.dumps([self.papers, self.reviewers]).encode()

    @classmethod
    @contextmanager
    def open(cls, blobs: Blobs, digest: str) -> Iterator["ScoreMatrix"]:
        """Memory-maps a stored matrix, for the duration of the `with` block."""
        with blobs.local(digest) as path, path.open("rb") as file:
            scores = np.load(path, mmap_mode="r")
            file.seek(scores.offset + scores.nbytes)
            if scores.dtype == _CELL:
                yield cls.of_cells(scores["at"], scores["score"], *json.load(file))
            else:
                yield cls(np.asarray(scores), *json.load(file))

    def bounds(self) -> tuple[float, float]:
        """Returns the lowest and the highest score, or 0 for both if none is known."""
        low, high = np.inf, -np.inf
        for rows in row_blocks(self.scores.shape):
            low = np.fmin.reduce(self.scores[rows], axis=None, initial=low)
            high = np.fmax.reduce(self.scores[rows], axis=None, initial=high)
        return (float(low), float(high)) if low <= high else (0, 0)

    def pick(self, papers: Sequence[str], reviewers: Sequence[str]) -> Floats:
        """Returns the scores of these papers by these reviewers, with NaN for an unknown id."""
        return self.aligned(papers, reviewers)(slice(None))

    def aligned(self, papers: Sequence[str], reviewers: Sequence[str]) -> Callable[[slice], Floats]:
        """Returns a function that reads blocks of rows as if the matrix had exactly these ids.

        An id that the matrix lacks gets NaN.
        """
        rows, columns = _indices(papers, self.papers), _indices(reviewers, self.reviewers)
        is_a_run = len(columns) and columns[0] >= 0 and bool((np.diff(columns) == 1).all())

        def read(block: slice) -> Floats:
            scores: Floats
            if is_a_run:
                scores = self.scores[rows[block], columns[0] : columns[-1] + 1]
            elif len(columns) * _FEW_COLUMNS < len(self.reviewers):
                scores = self.scores[np.ix_(rows[block], columns)]
            else:
                scores = self.scores[rows[block]].take(columns, axis=1)
            scores[:, columns < 0] = np.nan
            scores[rows[block] < 0] = np.nan
            return scores

        return read


def _indices(wanted: Sequence[str], present: Sequence[str]) -> Ints:
    """Returns the index in `present` of each wanted id, or -1 where it is missing."""
    position = positions(present)
    return np.array([position.get(name, -1) for name in wanted], np.intp)
