"""Scores that were computed elsewhere, from a table or an npz file."""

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
from peerage.services.ingest.readers.tables import Columns, Table
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.errors import MOST_FAULTS_LISTED, Place, ValidationReport, listed, shown
from peerage.shared.numerics.arrays import Floats, Ints, row_blocks
from peerage.shared.records.batch import RecordBatch
from peerage.shared.storage.score_matrix import ScoreMatrix

_COLUMNS = Columns(required=("paper", "reviewer", "score"))
_ARRAYS = ("scores", "papers", "reviewers")
_LARGEST = 1e15
_BAD_HEADER = ValueError, SyntaxError, TokenError  # numpy reads it as Python.
_DAMAGE = *_BAD_HEADER, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error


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


class Collector:
    """A matrix from rows of scores.

    A pair with no row is 0. A paper or reviewer with no row at all is not in the matrix.
    """

    def __init__(self, batch: RecordBatch) -> None:
        self._batch, self._file = batch, ""
        self._papers = _Axis("paper", batch.papers)
        self._reviewers = _Axis("reviewer", batch.reviewers)
        # Arrays, not objects: a table of scores can have tens of millions of rows.
        self._places, self._values = array("i"), array("d")

    def add(self, file: str, number: int, paper: str, reviewer: str, score: float) -> None:
        if (row := self._papers.numbers.get(paper)) is None:
            row, self._file = self._papers.add(paper, Place(file, number)), file
        if (column := self._reviewers.numbers.get(reviewer)) is None:
            column = self._reviewers.add(reviewer, Place(file, number))
        self._places.extend((row, column, number))
        self._values.append(score)

    def add_table(
        self, table: Table, columns: Sequence[str], spell: Callable[[str], str] = str
    ) -> None:
        """`columns` are those of the paper, the reviewer and the score. `spell` gives an id."""
        at_paper, at_reviewer, at_score = map(table.columns.index, columns)
        for number, cells in table.rows():
            value = score_in(cells[at_score], table, number, self._batch.report)
            if value is not None:
                self.add(table.file, number, cells[at_paper], spell(cells[at_reviewer]), value)

    def matrix(self) -> ScoreMatrix | None:
        paper_ids, row_of = _distinct(self._papers.resolve())
        reviewer_ids, column_of = _distinct(self._reviewers.resolve())
        if not (paper_ids and reviewer_ids):
            return None
        rows, columns, numbers = np.asarray(self._places).reshape(-1, 3).T
        known = (row_of >= 0)[rows] & (column_of >= 0)[columns]
        cells = (row_of[rows] * len(reviewer_ids) + column_of[columns])[known]
        scores = np.zeros((len(paper_ids), len(reviewer_ids)))
        values = np.asarray(self._values)[known]
        scores.flat[cells] = values
        _check_repeats(cells, values, numbers[known], self._file, self._batch.report)
        return _noting_left_out(
            ScoreMatrix(scores, paper_ids, reviewer_ids), self._file, self._batch
        )


def from_table(file: FileContent, batch: RecordBatch) -> ScoreMatrix | None:
    collector = Collector(batch)
    for table in tables.read(file, _COLUMNS, batch.report):
        collector.add_table(table, _COLUMNS.required)
    return collector.matrix()


def from_npz(source: IO[bytes], file: str, batch: RecordBatch) -> ScoreMatrix | None:
    report, place = batch.report, Place(file)
    try:
        scores, *labels = _arrays(source)
    except _DAMAGE as error:
        report.fault(place, None, str(error))
        return None
    sides = []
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
        sides.append(_distinct(names)[0])
    if scores.size == 0 or scores.shape != tuple(map(len, sides)):
        return None
    matrix = ScoreMatrix(scores, *sides)
    _check_magnitudes(matrix, place, report)
    return _noting_left_out(matrix, file, batch)


def _arrays(source: IO[bytes]) -> tuple[Floats, Any, Any]:
    if source.read(2) != b"PK":
        raise ValueError("is not an npz file; write it with numpy.savez")
    source.seek(0)
    with np.load(source, allow_pickle=False) as arrays:
        if missing := [name for name in _ARRAYS if name not in arrays]:
            raise ValueError(f"lacks the array {listed(missing)}; it has {listed(arrays)}")
        try:
            scores, papers, reviewers = (np.asarray(arrays[name]) for name in _ARRAYS)
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            advice = "save the ids as numpy.array(ids, dtype=str)"
            raise ValueError(f"holds Python objects, which are unsafe to load; {advice}") from error
    if scores.dtype.kind not in "fiub":
        raise ValueError(f"`scores` should hold numbers, not {scores.dtype}")
    if scores.shape != (*papers.shape, *reviewers.shape) or {papers.ndim, reviewers.ndim} != {1}:
        raise ValueError(
            f"`scores` has shape {scores.shape}, but should be papers {papers.shape} "
            f"by reviewers {reviewers.shape}"
        )
    narrow = np.can_cast(scores.dtype, np.float32)
    return scores.astype(np.float32 if narrow else np.float64, copy=False), papers, reviewers


def score_in(cell: str, table: Table, number: int, report: ValidationReport) -> float | None:
    try:
        value = float(cell)
    except ValueError:
        try:
            value = _or_nan(table.with_point(cell))
        except ValueError as ambiguity:
            report.fault(Place(table.file, number), "score", str(ambiguity))
            return None
    if -_LARGEST <= value <= _LARGEST:
        return value
    message = f"got {shown(cell)}: should be a finite number" if cell else "a value is required"
    report.fault(Place(table.file, number), "score", message)
    return None


def _or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _distinct(names: list[str | None]) -> tuple[list[str], Ints]:
    """The ids once each, and where each of `names` stands among them: -1 for None."""
    position: dict[str, int] = {}
    at = [-1 if name is None else position.setdefault(name, len(position)) for name in names]
    return list(position), np.array(at, np.int64)


def _check_repeats(
    cells: Ints, values: Floats, numbers: Ints, file: str, report: ValidationReport
) -> None:
    order = np.argsort(cells, kind="stable")
    repeats = np.flatnonzero(np.diff(cells[order]) == 0)
    earlier, later = order[repeats], order[repeats + 1]
    differ = values[earlier] != values[later]
    for first, again in zip(earlier[differ][:MOST_FAULTS_LISTED], later[differ], strict=False):
        message = f"{values[again]} contradicts {values[first]} in row {numbers[first]}"
        report.fault(Place(file, int(numbers[again])), "score", message)
    if same := int((~differ).sum()):
        report.tally(file, "repeated records, read once", same)


def _check_magnitudes(matrix: ScoreMatrix, place: Place, report: ValidationReport) -> None:
    for rows in row_blocks(matrix.scores.shape):
        if (huge := np.abs(matrix.scores[rows]) > _LARGEST).any():
            row, column = np.argwhere(huge)[0]
            paper, reviewer = matrix.papers[rows.start + row], matrix.reviewers[column]
            report.fault(
                place,
                "scores",
                f"paper {shown(paper)} and reviewer {shown(reviewer)} have "
                f"{matrix.scores[rows][row, column]}: should be finite, or NaN for no evidence; "
                "list conflicts in conflicts.csv",
            )
            return


def _noting_left_out(matrix: ScoreMatrix, file: str, batch: RecordBatch) -> ScoreMatrix:
    """Their rows can stay: every stage lines the matrix up with the papers that take part."""
    for paper in matrix.papers:
        batch.takes_part(paper, file)
    return matrix
