"""A conference's jobs and runs, with their names and who started them."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerage.services.gateway.reporting import hidden_jobs, job_views
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.records import check_passes
from peerage.shared.results import runs
from peerage.shared.results.runs import StoredExport
from peerage.shared.runtime.jobs import State, specs
from peerage.shared.runtime.jobs.requests import ImportRequest
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Row, Tx

_DEFAULT_NAMES = {
    Kind.HARVEST: "Fetching publications",
    Kind.PREPARATION: "Preparing new texts for scoring",
    Kind.CHECK: "Checking the submissions and reviews",
    Kind.SCORES: "Scoring expertise",
    Kind.EVALUATION: "Comparing models",
    Kind.ELICITATION: "Choosing papers to rate",
    Kind.RECRUITING: "Looking for recruits",
    Kind.ADOPTION: "Adopted trial",
    Kind.DECISIONS: "Ranking the papers",
    Kind.LETTERS: "Drafting letters",
    Kind.REMINDERS: "Scheduled reminders",
    Kind.OVERRIDE: "A chair's decision",
}

# While reviews arrive there are hundreds of these, so only a failed one is listed.
_PASSES = [each.job.kind for each in check_passes.PASSES.values()]


class NamedJob(NamedTuple):
    id: str
    number: int  # its place in the list that it came from
    kind: str
    state: str
    created_at: datetime
    name: str
    by: str

    @property
    def label(self) -> str:
        return f"Run {self.number}: {self.name}"


class NamedRuns(dict[str, NamedJob]):
    def __missing__(self, run: str) -> NamedJob:
        """A run that changed only a hidden paper is shown as the run before it."""
        return self[max((id for id in self if id < run), default=min(self))]


def select_visible(tx: Tx, viewer: Viewer, table: sa.Table) -> Query:
    """Selects the conference's jobs or runs, except any that concern only hidden papers."""
    hidden = hidden_jobs.ids(tx, viewer.scope, viewer.screen)
    ours = table.select().filter_by(conference_id=viewer.scope.conference)
    # A pass of checks follows any change to a paper or a review, so it would tell of a hidden one.
    ours = ours.where(table.c.kind.not_in(_PASSES)) if viewer.screen else ours
    return ours.where(table.c.id.not_in(hidden))


def jobs(tx: Tx, viewer: Viewer, *conditions: Any, **match: object) -> list[NamedJob]:
    """Returns the matching jobs that a user started, the oldest first."""
    job, accounts, keys = schema.jobs.c, schema.accounts, schema.api_keys
    is_check = sa.case((job.kind == Kind.IMPORT, job.request["dry_run"].as_boolean()))
    by: sa.ColumnElement[str] = sa.func.coalesce(
        accounts.c.email, sa.func.trim("API key " + keys.c.name), ""
    )
    if viewer.screen:  # The author of a swap or an override may be who manages a hidden paper.
        by = sa.case((job.kind.in_(hidden_jobs.KINDS), ""), else_=by)
    query = (
        select_visible(tx, viewer, schema.jobs)
        .filter_by(parent_id=None, **match)
        .where(job.kind.not_in(_PASSES) | (job.state == State.FAILED))
        .with_only_columns(*job["id", "kind", "state", "created_at", "name", "requested_by"])
        .add_columns(is_check.label("is_check"), by.label("by"))
        .outerjoin_from(schema.jobs, accounts, accounts.c.id == job.requested_by)
        .outerjoin(keys, keys.c.id == job.requested_by)
    )
    return [
        NamedJob(row.id, number, row.kind, row.state, row.created_at, _name(row, viewer), row.by)
        for number, row in enumerate(tx.execute(query.where(*conditions).order_by(job.id)), 1)
    ]


def with_progress(tx: Tx, viewer: Viewer, named: list[NamedJob]) -> list[tuple[NamedJob, Job]]:
    """Pairs each job with its progress and its error, as REST shows them."""
    query = schema.jobs.select().where(schema.jobs.c.id.in_([job.id for job in named]))
    views = {row.id: job_views.view(tx, row, viewer.screen) for row in tx.execute(query).all()}
    return [(job, views[job.id]) for job in named]


def assignment_runs(tx: Tx, viewer: Viewer) -> NamedRuns:
    """Returns the assignment's runs by id, the newest first."""
    has_run = schema.jobs.c.id.in_(run_ids(tx, viewer.scope.conference, Kind.ASSIGNMENT))
    return NamedRuns((job.id, job) for job in reversed(jobs(tx, viewer, has_run)))


def assignment_figures(tx: Tx, viewer: Viewer, ids: Collection[str]) -> dict[str, dict[str, Any]]:
    """Returns each run's status, its average fit and the fit of its weakest panel."""
    # A total would reveal a hidden paper's fit, by subtraction.
    names = ["status"] if viewer.screen else ["status", "total", "pairs", "weakest_fit"]
    query = sa.select(schema.runs.c.id, *(schema.runs.c.summary[n].label(n) for n in names))
    found = {row.id: row._asdict() for row in tx.execute(query.where(schema.runs.c.id.in_(ids)))}
    return {
        run: own | {"fit": own["total"] / own["pairs"] if own.get("pairs") else None}
        for run, own in found.items()
    }


def run_ids(tx: Tx, conference: str, kind: Kind) -> list[str]:
    """Returns the ids of a conference's runs of one kind, the newest first."""
    return list(tx.scalars(runs.SPECS[kind].select(conference).with_only_columns(schema.runs.c.id)))


def import_of(tx: Tx, conference: str, checked: ImportRequest, after: str) -> str | None:
    """Returns the id of the job that imported an upload as it was checked, if any did."""
    job, wanted = schema.jobs.c, checked.model_copy(update={"dry_run": False}).model_dump()
    query = sa.select(job.id, job.request).filter_by(conference_id=conference, kind=Kind.IMPORT)
    later = tx.execute(query.filter_by(state=State.SUCCEEDED).where(job.id > after))
    same = (row.id for row in later if specs.IMPORT.parse(row.request).model_dump() == wanted)
    return min(same, default=None)


def adoption_of(tx: Tx, conference: str, trial: str) -> str | None:
    """Returns the id of the assignment run that a trial has become, if it has."""
    job, done = schema.jobs.c, {"kind": Kind.ADOPTION, "state": State.SUCCEEDED}
    query = sa.select(job.id).filter_by(conference_id=conference, **done)
    found: str | None = tx.scalar(query.where(job.request["trial"].as_string() == trial).limit(1))
    return found


def exports(tx: Tx, conference: str, most: int) -> list[StoredExport]:
    """Returns the latest exports that recorded which seats they sent."""
    latest = map(runs.of_row, tx.execute(runs.EXPORT.select(conference).limit(most)))
    return [row for row in latest if runs.SENT in row.blobs]


def _name(job: Row, viewer: Viewer) -> str:
    default = "Check of files" if job.is_check else _DEFAULT_NAMES.get(job.kind)
    by_kind: str = job.kind.replace("_", " ").capitalize()
    return job_views.name_of(job, viewer.screen) or default or by_kind
