"""Converts a stored run to its reply, with its URL and the files that it offers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerage.services.gateway.reporting import decision_tables, files, screened
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import RunTable
from peerage.shared.api.jobs import Kind
from peerage.shared.api.records import Expertise
from peerage.shared.api.recruiting import Duty, Gap, Recruit
from peerage.shared.api.results import COLLECTIONS, Run
from peerage.shared.errors import NotFoundError, listed
from peerage.shared.records.acknowledgements import worded_for
from peerage.shared.records.screens import Screen
from peerage.shared.results import runs
from peerage.shared.results.runs import AnyRun
from peerage.shared.runtime.jobs.specs import SPECS
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Database, Row, Tx


class PanelsFile(NamedTuple):
    """Stands for a run's panels.csv, which needs the answers of several workers."""

    run: AnyRun


# The function that writes a file, or the query to a worker whose answer has the file's rows.
File = Callable[[Database, Blobs], Iterator[bytes]] | RunTable | PanelsFile

# Jobs write these tables with ids only. Titles and names are added at each download.
_LABELLED = "breaches.csv", "integrity.csv", "probabilities.csv", "removals.csv"


def run_url(row: Row | AnyRun) -> str | None:
    """Returns the URL of a run, from its own row or its job's. A shard has none."""
    if (kind := SPECS[row.kind].run) is None:
        return None
    return f"/v1/conferences/{row.conference_id}/{COLLECTIONS[kind].path}/{row.id}"


def latest(tx: Tx, viewer: Viewer, kind: Kind) -> Any | None:
    """Returns the current run of a kind, as the API shows it.

    If no assignment was ever feasible, it is the last one that was tried.
    """
    conference = viewer.scope.conference
    row = runs.SPECS[kind].current(tx, conference) or runs.SPECS[kind].latest(tx, conference)
    return None if row is None or (viewer.screen and kind == Kind.AUDIT) else view(tx, viewer, row)


def find_file(tx: Tx, viewer: Viewer, kind: Kind, run: str, name: str) -> File:
    """Returns the function that writes a run's file, or raises NotFoundError."""
    row = runs.SPECS[kind].find(tx, viewer.scope.conference, run)
    offered = offered_files(viewer, row)
    if name not in offered:
        if name in offered_files(replace(viewer, screen=Screen()), row):
            viewer.screen.require_nothing_hidden()
        raise NotFoundError(f"The run has no file {name!r}; it has {listed(offered) or 'none'}.")
    return offered[name]


def view(tx: Tx, viewer: Viewer, row: AnyRun) -> Run:
    """Converts a run's row to what the API shows, with its files' URLs and why it is stale."""
    summary = screened.summary(tx, row, viewer.screen)
    return COLLECTIONS[row.kind].model.model_validate(
        dict(summary)
        | {"id": row.id, "conference": row.conference_id, "created_at": row.created_at}
        | {"files": {name: f"{run_url(row)}/files/{name}" for name in offered_files(viewer, row)}}
        | dict(worded_for(tx, viewer.scope, screened.notices(row, viewer.screen)))
        | {"stale": viewer.stale(tx, row)}
    )


def offered_files(viewer: Viewer, row: AnyRun) -> dict[str, File]:
    """Returns what writes each of a run's files, by the file's name."""
    screen = viewer.screen

    def summary(database: Database, _: Blobs) -> Iterator[bytes]:
        with database.read() as tx:
            run = view(tx, viewer, row)
        yield run.model_dump_json(indent=2, exclude={"files"}).encode() + b"\n"

    # A file that a job wrote cannot be screened afterwards.
    # A trial keeps its tables until it is adopted, or they would pass for the assignment's.
    is_clear = row.kind != Kind.TRIAL and screened.covers_no_hidden_paper(row, screen)
    stored = {name: blob for name, blob in row.blobs.items() if "." in name and is_clear}
    offered = {name: _stored_file(viewer, name, blob) for name, blob in stored.items()}
    has_pairs = row.kind == Kind.ASSIGNMENT and row.summary.has_seats
    if row.kind not in (Kind.IMPORT, Kind.HARVEST, Kind.EXPORT) and not (
        screen and row.kind == Kind.AUDIT
    ):
        offered[f"{row.kind}.json"] = summary
    if row.kind == Kind.ELICITATION:
        form = screen.rows(runs.rows(row.kind, row.id)).add_columns(sa.null().label("expertise"))
        offered["elicitation.csv"] = partial(files.table, form, list(Expertise.model_fields))
    elif row.kind == Kind.SCORES and not screen:
        offered["scores.npz"] = partial(files.scores_npz, row.blobs[runs.MATRIX])
        if row.summary.papers * row.summary.reviewers <= files.MOST_PAIRS_IN_CSV:
            offered["scores.csv"] = partial(files.scores_csv, row.blobs[runs.MATRIX])
    elif row.kind == Kind.RECRUITING:
        offered |= _of_recruiting(viewer, row, is_clear=is_clear)
    elif has_pairs:
        offered = _of_assignment(viewer, row) | offered
    elif row.kind == Kind.DECISIONS:
        tables = [table for table in decision_tables.ALL if table.is_by_paper or not screen]
        for table in tables:
            offered[f"{table.file}.csv"] = partial(files.decision_table, viewer, row.id, table)
        offered["decisions.xlsx"] = partial(files.decisions_workbook, viewer, row.id, tables)
    return offered


def _stored_file(viewer: Viewer, name: str, digest: str) -> File:
    if name in _LABELLED:
        return partial(files.labelled_blob, viewer, digest)
    return partial(files.blob, digest)


def _of_assignment(viewer: Viewer, row: AnyRun) -> dict[str, File]:
    offered: dict[str, File] = {"assignment.csv": partial(files.assignment, viewer, row)}
    offered["panels.csv"] = PanelsFile(row)
    if row.summary.seniors:
        offered["seniors.csv"] = partial(files.seniors, row)
    if not viewer.screen:
        offered["integrity.csv"] = RunTable(run=row.id, name="integrity.csv")
        if row.summary.settings.alternates:
            offered["alternates.csv"] = RunTable(run=row.id, name="alternates.csv")
    return offered


def _of_recruiting(viewer: Viewer, row: AnyRun, *, is_clear: bool) -> dict[str, File]:
    summary = row.summary
    offered: dict[str, File] = {"forecast.json": partial(files.model, summary.forecast)}
    if summary.papers and is_clear:
        offered["gaps.csv"] = partial(files.labelled_models, viewer, Gap, summary.gaps)
        offered["recruits.csv"] = partial(files.models, Recruit, summary.recruits)
        offered["duties.csv"] = partial(files.labelled_models, viewer, Duty, summary.duties)
    return offered
