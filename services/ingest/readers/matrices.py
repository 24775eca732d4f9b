"""Reads scores that were computed elsewhere, from a table or an npz file."""

import math
import zipfile
import zlib
from array import array
from collections.abc import Callable, Sequence
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from peerage.services.ingest.readers import tables
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.entries import plain_ids
from peerage.services.ingest.readers.record_columns import SCORES
from peerage.services.ingest.readers.rows import Table
from peerage.shared.domain.affinity import too_many_pairs
from peerage.shared.domain.fields import LARGEST_NUMBER
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.errors import MOST_FAULTS_LISTED, Place, ValidationReport, listed, shown
from peerage.shared.notices import FileNotice
from peerage.shared.numerics.arrays import Floats, Ints, row_blocks
from peerage.shared.records.batch import RecordBatch
from peerage.shared.storage.array_files import ArrayLink, map_member, read_header
from peerage.shared.storage.score_matrix import DenseMatrix, LinkedMatrix, ScoreMatrix, from_cells

_ARRAYS = ("scores", "papers", "reviewers")
_MOST_BYTES_OF_IDS = 2**28  # enough for a million ids
_HEADER_ERRORS = ValueError, SyntaxError, TokenError  # numpy parses the header as Python.
_DAMAGE_ERRORS = *_HEADER_ERRORS, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error


class _Axis:
    """The ids along one side of a matrix, numbered in the order in which they first appear."""

    def __init__(self, field: str, resolver: IdResolver) -> None:
        self.numbers: dict[str, int] = {}
        self.places: list[Place] = []
        self._field = field
        self._resolver = resolver

    def add(self, name: str, place: Place) -> int:
        self.places.append(place)
        return self.numbers.setdefault(name, len(self.numbers))

    def resolve(self) -> list[str | None]:
        spelling = plain_ids(self.numbers)
        return [
            self._resolver.resolve(spelling[name], place, self._field)
            for name, place in zip(self.numbers, self.places, strict=True)
        ]


class MatrixBuilder:
    """Builds a score matrix from rows of paper, reviewer and score.

    A pair without a row never outranks a pair with one. A paper or reviewer without any row is not
    in the matrix.
    """

    def __init__(self, batch: RecordBatch) -> None:
        self._batch = batch
        self._file = ""
        self._papers = _Axis("paper", batch.papers)
        self._reviewers = _Axis("reviewer", batch.reviewers)
        # Arrays, not objects: a table of scores can have tens of millions of rows.
        self._places = array("i")  # for each score: matrix row, matrix column, row in the file
        self._values = array("d")

    def add(self, file: str, number: int, paper: str, reviewer: str, score: float) -> None:
        """Adds the score that row `number` of the file gives."""
        if (row := self._papers.numbers.get(paper)) is None:
            row = self._papers.add(paper, Place(file, number))
            self._file = file
        if (column := self._reviewers.numbers.get(reviewer)) is None:
            column = self._reviewers.add(reviewer, Place(file, number))
        self._places.extend((row, column, number))
        self._values.append(score)

    def add_table(
        self, table: Table, columns: Sequence[str], spell: Callable[[str], str] = str
    ) -> None:
        """Adds a table's scores.

        `columns` names the paper, reviewer and score columns. `spell` turns a reviewer's cell into
        an id.
        """
        paper_at, reviewer_at, score_at = map(table.columns.index, columns)
        for number, cells in table.rows():
            if (value := score_in(cells[score_at], table, number)) is not None:
                self.add(table.file, number, cells[paper_at], spell(cells[reviewer_at]), value)

    def matrix(self) -> ScoreMatrix | None:
        """Returns the matrix, or None if no paper or no reviewer in it is known."""
        paper_ids, row_of = _distinct(self._papers.resolve())
        reviewer_ids, column_of = _distinct(self._reviewers.resolve())
        if not (paper_ids and reviewer_ids):
            return None
        if excess := too_many_pairs(len(paper_ids), len(reviewer_ids), self._batch.most_pairs):
            self._batch.report.fault(Place(self._file), None, f"has {excess}")
            return None
        rows, columns, numbers = np.asarray(self._places).reshape(-1, 3).T
        known = (row_of >= 0)[rows] & (column_of >= 0)[columns]
        cells = (row_of[rows] * len(reviewer_ids) + column_of[columns])[known]
        values = np.asarray(self._values)[known]
        _check_repeats(cells, values, numbers[known], self._file, self._batch.report)
        return from_cells(cells, values, paper_ids, reviewer_ids)


def from_table(file: FileContent, batch: RecordBatch) -> ScoreMatrix | None:
    builder = MatrixBuilder(batch)
    for table in tables.read(file, SCORES, batch.report):
        builder.add_table(table, SCORES.required)
    return builder.matrix()


def from_npz(
    source: IO[bytes], file: str, batch: RecordBatch, on_disk: str | None = None
) -> ScoreMatrix | None:
    """Reads the arrays `scores`, `papers` and `reviewers`, or reports why it cannot.

    If the file is `on_disk` at a path, scores that can be used as they are stay there.
    """
    report = batch.report
    place = Place(file)
    try:
        scores, member, *labels = _load_arrays(source, batch.most_pairs)
    except _DAMAGE_ERRORS as error:
        report.fault(place, None, str(error))
        return None
    axis_ids = []
    axes = zip(_ARRAYS[1:], (batch.papers, batch.reviewers), labels, strict=True)
    for field, resolver, given in axes:
        axis = _Axis(field, resolver)
        for label in given.tolist():
            name = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
            if name not in axis.numbers:
                axis.add(name, place)
        names = axis.resolve()
        if None not in names and len(set(names)) < len(given):
            distinct, counts = np.unique(given, return_counts=True)
            twice = listed(map(shown, distinct[counts > 1].tolist())) or "in two spellings"
            report.fault(place, field, f"an id appears more than once: {twice}")
        axis_ids.append(_distinct(names)[0])
    if scores.size == 0 or scores.shape != tuple(map(len, axis_ids)):
        return None
    papers, reviewers = axis_ids
    usable = scores.astype(np.float32 if np.can_cast(scores.dtype, "f4") else float, copy=False)
    matrix = DenseMatrix(papers, reviewers, usable)
    _check_magnitudes(matrix, place, report)
    if on_disk and usable is scores and member.compress_type == zipfile.ZIP_STORED:
        return LinkedMatrix(papers, reviewers, scores, ArrayLink.to(on_disk, source, member))
    return matrix


def _load_arrays(source: IO[bytes], most_pairs: int) -> tuple[Any, zipfile.ZipInfo, Any, Any]:
    """Returns the scores, their member of the zip, and the ids. Raises ValueError for the user."""
    if source.read(2) != b"PK":
        raise ValueError("is not an npz file; write it with numpy.savez")
    source.seek(0)
    with np.load(source, allow_pickle=False) as arrays:
        if missing := [name for name in _ARRAYS if name not in arrays]:
            raise ValueError(f"lacks the array {listed(missing)}; it has {listed(arrays)}")
        _check_headers(arrays.zip, most_pairs)
        papers, reviewers = np.asarray(arrays["papers"]), np.asarray(arrays["reviewers"])
        member = _member(arrays.zip, "scores")
        scores = map_member(source, arrays.zip, member)
    if scores.shape != (*papers.shape, *reviewers.shape) or {papers.ndim, reviewers.ndim} != {1}:
        raise ValueError(
            f"`scores` has shape {scores.shape}, but should be papers {papers.shape} "
            f"by reviewers {reviewers.shape}"
        )
    return scores, member, papers, reviewers


def _member(archive: zipfile.ZipFile, array_name: str) -> zipfile.ZipInfo:
    return archive.getinfo(array_name if array_name in archive.namelist() else f"{array_name}.npy")


def _check_headers(archive: zipfile.ZipFile, most_pairs: int) -> None:
    """Checks each array's size and type from its header, before loading. Raises ValueError."""
    for name in _ARRAYS:
        with archive.open(_member(archive, name)) as file:
            shape, _, dtype = read_header(file)
        size = math.prod(shape)
        if name == "scores" and size > most_pairs:
            raise ValueError(f"has {too_many_pairs(shape[0], math.prod(shape[1:]), most_pairs)}")
        if dtype.hasobject:
            advice = "save the ids as numpy.array(ids, dtype=str)"
            raise ValueError(f"holds Python objects, which are unsafe to load; {advice}")
        if name == "scores" and dtype.kind not in "fiub":
            raise ValueError(f"`scores` should hold numbers, not {dtype}")
        if name != "scores" and size * max(dtype.itemsize, 256) > _MOST_BYTES_OF_IDS:
            raise ValueError(f"`{name}` has too many ids, or too long ones")


def score_in(cell: str, table: Table, number: int | None) -> float | None:
    """Returns the score in a cell, or None after reporting why it is invalid."""
    try:
        value = float(cell)
    except ValueError:
        try:
            value = _float_or_nan(table.normalise_number(cell))
        except ValueError as ambiguity:
            table.report.fault(Place(table.file, number), "score", str(ambiguity))
            return None
    if -LARGEST_NUMBER <= value <= LARGEST_NUMBER:
        return value
    message = f"got {shown(cell)}: should be a finite number" if cell else "a value is required"
    table.report.fault(Place(table.file, number), "score", message)
    return None


def _float_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _distinct(names: list[str | None]) -> tuple[list[str], Ints]:
    """Returns the distinct ids, and each name's index among them (-1 for None)."""
    position: dict[str, int] = {}
    indices = [-1 if name is None else position.setdefault(name, len(position)) for name in names]
    return list(position), np.array(indices, np.int64)


def _check_repeats(
    cells: Ints, values: Floats, numbers: Ints, file: str, report: ValidationReport
) -> None:
    """Reports a fault for a pair with two different scores, and counts exact repeats."""
    order = np.argsort(cells, kind="stable")
    repeats = np.flatnonzero(np.diff(cells[order]) == 0)
    earlier, later = order[repeats], order[repeats + 1]
    differ = values[earlier] != values[later]
    for first, again in zip(earlier[differ][:MOST_FAULTS_LISTED], later[differ], strict=False):
        message = f"{values[again]} contradicts {values[first]} in row {numbers[first]}"
        report.fault(Place(file, int(numbers[again])), "score", message)
    if same := int((~differ).sum()):
        report.tally(FileNotice.RECORDS_REPEATED(file=file, count=same))


def _check_magnitudes(matrix: DenseMatrix, place: Place, report: ValidationReport) -> None:
    """Reports the first score that is infinite or too large."""
    for rows in row_blocks(matrix.scores.shape):
        if (huge := np.abs(matrix.scores[rows]) > LARGEST_NUMBER).any():
            row, column = np.argwhere(huge)[0]
            paper = matrix.papers[rows.start + row]
            reviewer = matrix.reviewers[column]
            report.fault(
                place,
                "scores",
                f"paper {shown(paper)} and reviewer {shown(reviewer)} have "
                f"{matrix.scores[rows][row, column]}: should be finite, or NaN for no evidence; "
                "list conflicts in conflicts.csv",
                papers=[paper],
            )
            return
