"""Stored results as files, streamed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
from pydantic import BaseModel

from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.domain.ids import natural_key
from peerage.shared.files import spreadsheets
from peerage.shared.files.disk import file_chunks
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.results import runs
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.storage.array_files import npy_chunks, npy_header
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Database, Query, Row
from peerage.shared.storage.score_matrix import ScoreMatrix

MOST_PAIRS_IN_CSV = 2_000_000


def blob(digest: str, _: Database, blobs: Blobs) -> Iterator[bytes]:
    """Yields the content of a blob."""
    with blobs.local(digest) as path:
        yield from file_chunks(path)


def table(query: Query, columns: Sequence[str], database: Database, _: Blobs) -> Iterator[bytes]:
    """Yields the rows of a query as CSV."""
    with database.read() as tx:  # Ended before the first chunk, however slowly the caller reads.
        rows = tx.execute(query).all()
    yield from rows_as_csv(rows, columns)


def model(value: BaseModel, _database: Database, _blobs: Blobs) -> Iterator[bytes]:
    yield value.model_dump_json(indent=2).encode() + b"\n"


def models(
    kind: type[BaseModel], rows: Sequence[BaseModel], _database: Database, _blobs: Blobs
) -> Iterator[bytes]:
    """Yields a CSV file with a column for each field of the rows' model."""
    return csv_chunks(list(kind.model_fields), ([value for _, value in row] for row in rows))


def workbook(
    sheets: Mapping[str, tuple[Query, Sequence[str]]], database: Database, _: Blobs
) -> Iterator[bytes]:
    """Yields an xlsx file that has a sheet for each query."""
    with database.read() as tx:
        tables = {
            name: [columns, *([getattr(row, c) for c in columns] for row in tx.execute(query))]
            for name, (query, columns) in sheets.items()
        }
    yield spreadsheets.workbook(tables)


def assignment(
    viewer: Viewer, run: StoredAssignment, database: Database, _: Blobs
) -> Iterator[bytes]:
    """Yields an assignment as CSV, with each source of the score, and any problem of today's."""
    with database.read() as tx:
        query = viewer.screen.rows(runs.rows(run.kind, run.id))
        own = query.selected_columns["paper", "reviewer", "score", "role", "parts"]
        rows = tx.execute(query.with_only_columns(*own)).all()
        problems = viewer.problems(tx, run)
    sources = list(run.summary.weights)
    yield from csv_chunks(
        ["paper", "reviewer", "score", "role", *(f"{name}_score" for name in sources), "problem"],
        (
            (
                paper,
                reviewer,
                score,
                role,
                *map(parts.get, sources),
                problems.get((paper, reviewer)),
            )
            for paper, reviewer, score, role, parts in rows
        ),
    )


def seniors(run: StoredAssignment, _database: Database, _blobs: Blobs) -> Iterator[bytes]:
    links = sorted(run.summary.seniors.items(), key=lambda link: natural_key(link[0]))
    return csv_chunks(("area_chair", "senior"), links)


def rows_as_csv(rows: Sequence[Row], columns: Sequence[str]) -> Iterator[bytes]:
    """Yields these columns of the rows. They are picked by position, which is far quicker."""
    places = [rows[0]._fields.index(column) for column in columns] if rows else []
    return csv_chunks(columns, ([row[at] for at in places] for row in rows))


def reviews_as_csv(reviews: Sequence[Row], columns: Sequence[str]) -> Iterator[bytes]:
    """Yields reviews as an import reads them: each question of the form is a column."""
    questions = list(dict.fromkeys(name for review in reviews for name in review.answers))
    changed = list(dict.fromkeys(name for review in reviews for name in review.earlier))
    fixed = [column for column in columns if column not in ("answers", "earlier")]
    if not (questions or changed):
        return rows_as_csv(reviews, [column for column in columns if column != "earlier"])
    rows = (
        [
            *(getattr(r, c) for c in fixed),
            *map(r.answers.get, questions),
            *map(r.earlier.get, changed),
        ]
        for r in reviews
    )
    return csv_chunks([*fixed, *questions, *(f"earlier_{name}" for name in changed)], rows)


def scores_npz(digest: str, _: Database, blobs: Blobs) -> Iterator[bytes]:
    """Yields a score matrix and its ids as NumPy's `.npz`."""
    with ScoreMatrix.open(blobs, digest) as matrix:
        header = npy_header(next(matrix.blocks()).dtype, matrix.shape)
        members = {
            "scores.npy": chain([header], (block.tobytes() for block in matrix.blocks())),
            "papers.npy": map(bytes, npy_chunks(np.asarray(matrix.papers))),
            "reviewers.npy": map(bytes, npy_chunks(np.asarray(matrix.reviewers))),
        }
        yield from zip_chunks(members.items())


def scores_csv(digest: str, _: Database, blobs: Blobs) -> Iterator[bytes]:
    """Yields a score matrix as CSV, a row for each pair. A pair with no evidence has no row."""
    with ScoreMatrix.open(blobs, digest) as matrix:
        rows = (
            (paper, reviewer, score)
            for paper, scores in zip(
                matrix.papers, chain.from_iterable(matrix.blocks()), strict=True
            )
            for reviewer, score in zip(matrix.reviewers, scores, strict=True)
            if score == score  # False for NaN, and quicker than a call.
        )
        yield from csv_chunks(("paper", "reviewer", "score"), rows)
