"""A run as its owner sees it: where it lives, and the files that it offers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import sqlalchemy as sa
from fastapi import Response

from peerage.services.gateway import decision_tables, downloads
from peerage.shared import runs
from peerage.shared.api.records import Expertise
from peerage.shared.api.results import COLLECTIONS, Run
from peerage.shared.blobs import Blobs
from peerage.shared.database import Database, Row, Tx
from peerage.shared.errors import NotFoundError, listed
from peerage.shared.jobs.kinds import ASSIGNING, DECIDING, Kind
from peerage.shared.scope import Scope
from peerage.shared.service import Backend

File = Callable[[Database, Blobs], Iterator[bytes]]


def run_url(row: Row) -> str | None:
    """From the row of the run or of its job. A shard has no run."""
    kind = kind_of_run(row.kind)
    if kind not in COLLECTIONS:
        return None
    return f"/v1/conferences/{row.conference_id}/{COLLECTIONS[kind].path}/{row.id}"


def kind_of_run(job: str) -> Kind:
    return next((kinds[0] for kinds in (ASSIGNING, DECIDING) if job in kinds), Kind(job))


def latest(tx: Tx, scope: Scope, kind: Kind) -> Any | None:
    """The current run. If no assignment was ever feasible, the last one that was tried."""
    row = runs.current(tx, scope.conference, kind) or runs.latest(tx, scope.conference, kind)
    return row and view(row)


def download(backend: Backend, scope: Scope, kind: Kind, run: str, name: str) -> Response:
    with backend.database.read() as tx:
        offered = files(runs.find(tx, scope.conference, kind, run))
    if name not in offered:
        raise NotFoundError(f"The run has no file {name!r}; it has {listed(offered) or 'none'}.")
    return downloads.attachment(
        name, offered[name](backend.database, backend.blobs(scope.organisation))
    )


def view(row: Row) -> Run:
    urls = {name: f"{run_url(row)}/files/{name}" for name in files(row)}
    identity = {"id": row.id, "conference": row.conference_id, "created_at": row.created_at}
    return COLLECTIONS[row.kind].model.model_validate(row.summary | identity | {"files": urls})


def files(row: Row) -> dict[str, File]:
    def summary(*_: object) -> Iterator[bytes]:
        yield view(row).model_dump_json(indent=2, exclude={"files"}).encode() + b"\n"

    stored = {name: blob for name, blob in row.blobs.items() if "." in name}
    offered: dict[str, File] = {
        name: partial(downloads.blob, blob) for name, blob in stored.items()
    }
    if row.kind not in (Kind.IMPORT, Kind.HARVEST, Kind.EXPORT):
        offered[f"{row.kind}.json"] = summary
    if row.kind == Kind.ELICITATION:
        form = runs.rows(row.kind, row.id).add_columns(sa.null().label("expertise"))
        offered["elicitation.csv"] = partial(downloads.table, form, list(Expertise.model_fields))
    elif row.kind == Kind.SCORES:
        offered["scores.npz"] = partial(downloads.scores_npz, row.blobs[runs.MATRIX])
        if row.summary["papers"] * row.summary["reviewers"] <= downloads.MOST_PAIRS_IN_CSV:
            offered["scores.csv"] = partial(downloads.scores_csv, row.blobs[runs.MATRIX])
    elif row.kind == Kind.ASSIGNMENT:
        if row.summary["status"] != "infeasible":
            offered["assignment.csv"] = partial(downloads.assignment, row)
    elif row.kind == Kind.DECISIONS:
        tables = {t.file: (t.rows(row.id), list(t.model.model_fields)) for t in decision_tables.ALL}
        offered |= {f"{name}.csv": partial(downloads.table, *t) for name, t in tables.items()}
        offered["decisions.xlsx"] = partial(downloads.workbook, tables)
    return offered
