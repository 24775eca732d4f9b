"""Stored results as files, streamed."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from pydantic import BaseModel

from peerage.services.gateway.reporting import decision_tables
from peerage.services.gateway.reporting.decision_tables import DecisionTable
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.records import ROLES
from peerage.shared.domain.ids import natural_key
from peerage.shared.files import labelled_tables, spreadsheets
from peerage.shared.files.disk import file_chunks
from peerage.shared.files.spreadsheets import SCORE_DECIMALS, csv_chunks, rounded, unescape_formula
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.results import runs
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.storage.array_files import npy_chunks, npy_header
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Database, Query, Row, Tx
from peerage.shared.storage.score_matrix import ScoreMatrix

MOST_PAIRS_IN_CSV = 2_000_000
_DECIMALS = 4  # in the tables of decisions, where `rank` and `agenda` keep the exact order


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


def labelled(
    viewer: Viewer,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    database: Database,
    _: Blobs,
) -> Iterator[bytes]:
    """Yields a table as CSV, with today's titles and names for its ids."""
    with database.read() as tx:
        names = Names.of(tx, viewer.scope)
    yield from labelled_tables.as_csv(header, rows, names.plain_title, names.plain_name)


def labelled_models(
    viewer: Viewer,
    kind: type[BaseModel],
    rows: Sequence[BaseModel],
    database: Database,
    blobs: Blobs,
) -> Iterator[bytes]:
    """Yields what `models` does, with titles and names."""
    cells = ([value for _, value in row] for row in rows)
    return labelled(viewer, list(kind.model_fields), cells, database, blobs)


def labelled_blob(viewer: Viewer, digest: str, database: Database, blobs: Blobs) -> Iterator[bytes]:
    """Yields a CSV file that a job wrote, with titles and names."""

    def value(column: str, cell: str) -> str | list[str]:
        text = unescape_formula(cell)
        return text.split("; ") if text and column in labelled_tables.COLUMNS_OF_LISTS else text

    with blobs.local(digest) as path, path.open(encoding="utf-8", newline="") as file:
        header = next(lines := csv.reader(file))
        rows = (list(map(value, header, cells)) for cells in lines)
        yield from labelled(viewer, header, rows, database, blobs)


def decision_table(
    viewer: Viewer, run: str, table: DecisionTable, database: Database, _: Blobs
) -> Iterator[bytes]:
    with database.read() as tx:
        header, *rows = _with_names(tx, viewer, run, table)
    yield from csv_chunks(header, rows)


def decisions_workbook(
    viewer: Viewer, run: str, tables: Sequence[DecisionTable], database: Database, _: Blobs
) -> Iterator[bytes]:
    """Yields an xlsx file that has a sheet for each table."""
    with database.read() as tx:
        sheets = {table.file: _with_names(tx, viewer, run, table) for table in tables}
    yield spreadsheets.workbook(sheets)


def _with_names(tx: Tx, viewer: Viewer, run: str, table: DecisionTable) -> list[list[Any]]:
    """Returns a table's header and its rows, rounded, with titles and names at the end."""
    names, columns = Names.of(tx, viewer.scope), list(table.model.model_fields)
    query = table.rows(run, viewer.screen)
    rows = tx.execute(query.with_only_columns(*query.selected_columns[tuple(columns)])).all()
    added: dict[str, list[str]] = {}
    if table.is_by_paper:
        added["title"] = [names.plain_title(row.paper) for row in rows]
    if "reviewer" in columns:
        added["name"] = [names.plain_name(row.reviewer) for row in rows]
    else:
        writers = defaultdict(list)
        reviews = decision_tables.REVIEWS.rows(run, viewer.screen)
        reviews = reviews.with_only_columns(*reviews.selected_columns["paper", "role", "reviewer"])
        for paper, role, reviewer in tx.execute(reviews):
            writers[paper, role].append(names.person(reviewer))
        for role in ROLES:
            added[f"{role}_names"] = ["; ".join(writers[row.paper, role]) for row in rows]
    cells = ([rounded(v, _DECIMALS) if type(v) is float else v for v in row] for row in rows)
    ends = zip(*added.values(), strict=True)
    return [[*columns, *added], *([*own, *end] for own, end in zip(cells, ends, strict=True))]


def assignment(
    viewer: Viewer, run: StoredAssignment, database: Database, _: Blobs
) -> Iterator[bytes]:
    """Yields an assignment as CSV, with each source of the score, and any problem of today's."""
    with database.read() as tx:
        query = viewer.screen.rows(runs.rows(run.kind, run.id))
        own = query.selected_columns["paper", "reviewer", "score", "role", "parts"]
        rows = tx.execute(query.with_only_columns(*own)).all()
        problems, names = viewer.problems(tx, run), Names.of(tx, viewer.scope)
    sources = list(run.summary.weights)
    of_sources = (f"{name}_score" for name in sources)
    yield from csv_chunks(
        ["paper", "reviewer", "score", "role", *of_sources, "problem", "title", "name"],
        (
            (
                paper,
                reviewer,
                rounded(score, SCORE_DECIMALS),
                role,
                *(rounded(parts.get(name), SCORE_DECIMALS) for name in sources),
                problems.get((paper, reviewer)),
                names.plain_title(paper),
                names.plain_name(reviewer),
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
