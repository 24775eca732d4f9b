"""Finds jobs, and converts them to their replies."""

import sqlalchemy as sa

from peerage.services.gateway.reporting import hidden_jobs, screened
from peerage.services.gateway.reporting.run_views import run_url
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.identity.keys import Caller
from peerage.shared.records.screens import Screen, screen_of
from peerage.shared.runtime.jobs import State
from peerage.shared.storage.database import Row, Tx
from peerage.shared.storage.schema import job_waits, jobs

_FIND = jobs.select().filter_by(
    id=sa.bindparam("job"), organisation_id=sa.bindparam("organisation")
)
_PARTS_LEFT = sa.select(
    *jobs.c["id", "state", "parts", "parts_left", "progress", "progress_after_wait"]
).where(job_waits.c.awaited_id == jobs.c.id, job_waits.c.job_id == sa.bindparam("job"))
_FEW_PARTS = 20


def job_url(job: str) -> str:
    return f"/v1/jobs/{job}"


def get(tx: Tx, caller: Caller, job: str) -> Job:
    """Returns a job as the API shows it, if the caller may reach it."""
    row = find(tx, caller, job)
    scope = Scope(row.organisation_id, row.conference_id)
    # Only an error or a name can mention a paper, and polls must be quick.
    return view(tx, row, screen_of(tx, scope, caller.person) if row.error or row.name else Screen())


def find(tx: Tx, caller: Caller, job: str) -> Row:
    """Returns a job's row, or raises NotFoundError if the caller may not reach it."""
    row = tx.execute(_FIND, {"job": job, "organisation": caller.organisation}).first()
    if (
        row is None
        or caller.conference not in (None, row.conference_id)
        or (caller.organizer and is_hidden_from(tx, row, caller.person))
    ):
        raise NotFoundError(f"There is no job {job!r}.")
    return row


def is_hidden_from(tx: Tx, job: Row, organizer: str) -> bool:
    """Returns whether a job is only about papers that are hidden from the person at an address."""
    scope = Scope(job.organisation_id, job.conference_id)
    may_be = job.kind in hidden_jobs.KINDS  # Polls of the other kinds must stay quick.
    return may_be and hidden_jobs.is_hidden(job, screen_of(tx, scope, organizer))


def view(tx: Tx, row: Row, screen: Screen) -> Job:
    """Converts a job's row to what the API shows, where a waiting job is queued or running."""
    state = row.state
    if state == State.WAITING:
        state = State.RUNNING if row.started_at else State.QUEUED
    return Job(
        id=row.id,
        conference=row.conference_id,
        kind=row.kind,
        name=name_of(row, screen),
        state=state,
        progress=_progress(tx, row),
        step=row.step,
        error=screened.problem(row, screen) if row.error else None,
        result=run_url(row) if state == State.SUCCEEDED else None,
        parent=row.parent_id,
        failures=row.failures,
        created_at=row.created_at,
        started_at=row.started_at,
        finished_at=row.finished_at,
    )


def name_of(job: Row, screen: Screen) -> str:
    """Returns a job's name. Another person's is withheld, as it could tell of a hidden paper."""
    return "" if screen and job.requested_by not in screen.callers else str(job.name)


def _progress(tx: Tx, row: Row) -> float:
    """Returns a job's progress. While it waits, the jobs that it started or joined move it on."""
    own: float = row.progress
    if row.state != State.WAITING or not row.parts or row.progress_after_wait <= own:
        return own
    if row.parts_left > _FEW_PARTS:  # With many parts left, counting them is precise enough.
        done = row.parts - row.parts_left
    else:  # A poll reads without a snapshot, so a part may have ended since `row` was read.
        left = tx.execute(_PARTS_LEFT, {"job": row.id}).all()
        done = row.parts - sum(1 - _progress(tx, part) for part in left)
    return own + float(done / row.parts) * (float(row.progress_after_wait) - own)
