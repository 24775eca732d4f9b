"""Stored results as files, streamed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from fastapi.responses import StreamingResponse

from peerage.shared import runs, spreadsheets
from peerage.shared.blobs import Blobs, file_chunks
from peerage.shared.database import Database, Query, Row
from peerage.shared.matrix import ScoreMatrix, npy_chunks
from peerage.shared.spreadsheets import csv_chunks
from peerage.shared.zipstream import zip_chunks

MOST_PAIRS_IN_CSV = 2_000_000

_MEDIA_TYPES = {".csv": "text/csv", ".json": "application/json", ".xml": "application/xml"}
RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"description": "The file.", "content": {"*/*": {}}}
}


def attachment(name: str, chunks: Iterable[bytes]) -> StreamingResponse:
    """`name` is always one of ours, never a user's text."""
    media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix, "application/octet-stream")
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(chunks, headers=headers, media_type=media_type)


def blob(digest: str, _: Database, blobs: Blobs) -> Iterator[bytes]:
    with blobs.local(digest) as path:
        yield from file_chunks(path)


def table(query: Query, columns: Sequence[str], database: Database, _: Blobs) -> Iterator[bytes]:
    with database.read() as tx:  # Ended before the first chunk, however slowly the caller reads.
        rows = tx.execute(query).all()
    yield from rows_as_csv(rows, columns)


def workbook(
    sheets: Mapping[str, tuple[Query, Sequence[str]]], database: Database, _: Blobs
) -> Iterator[bytes]:
    with database.read() as tx:
        tables = {
            name: [columns, *([getattr(row, c) for c in columns] for row in tx.execute(query))]
            for name, (query, columns) in sheets.items()
        }
    yield spreadsheets.workbook(tables)


def assignment(run: Row, database: Database, _: Blobs) -> Iterator[bytes]:
    """With a column for each source of the score."""
    with database.read() as tx:
        rows = tx.execute(runs.rows(run.kind, run.id)).all()
    sources = list(run.summary["weights"])
    yield from csv_chunks(
        ["paper", "reviewer", "score", "role", *(f"{name}_score" for name in sources)],
        ([r.paper, r.reviewer, r.score, r.role, *map(r.parts.get, sources)] for r in rows),
    )


def rows_as_csv(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[bytes]:
    return csv_chunks(columns, ([getattr(row, column) for column in columns] for row in rows))


def scores_npz(digest: str, _: Database, blobs: Blobs) -> Iterator[bytes]:
    with ScoreMatrix.open(blobs, digest) as matrix:
        arrays = {"scores": matrix.scores, "papers": matrix.papers, "reviewers": matrix.reviewers}
        yield from zip_chunks((f"{n}.npy", npy_chunks(np.asarray(a))) for n, a in arrays.items())


def scores_csv(digest: str, _: Database, blobs: Blobs) -> Iterator[bytes]:
    """A pair with no evidence has no row."""
    with ScoreMatrix.open(blobs, digest) as matrix:
        rows = (
            (paper, reviewer, score)
            for paper, scores in zip(matrix.papers, matrix.scores, strict=True)
            for reviewer, score in zip(matrix.reviewers, scores, strict=True)
            if score == score
        )
        yield from csv_chunks(("paper", "reviewer", "score"), rows)
