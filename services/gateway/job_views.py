"""A job as its owner sees it."""

from typing import Any

from peerage.services.gateway.run_views import run_url
from peerage.shared.api.resources import Job
from peerage.shared.database import Tx
from peerage.shared.errors import NotFoundError
from peerage.shared.jobs.kinds import State
from peerage.shared.schema import jobs


def get(tx: Tx, organisation: str, job: str) -> Job:
    row = tx.execute(jobs.select().filter_by(id=job, organisation_id=organisation)).first()
    if row is None:
        raise NotFoundError(f"There is no job {job!r}.")
    return view(tx, row)


def view(tx: Tx, row: Any) -> Job:
    state = row.state
    if state == State.WAITING:
        state = State.RUNNING if row.started_at else State.QUEUED
    return Job(
        id=row.id,
        conference=row.conference_id,
        kind=row.kind,
        state=state,
        progress=_progress(tx, row),
        step=row.step,
        error=row.error,
        result=run_url(row) if state == State.SUCCEEDED else None,
        parent=row.parent_id,
        failures=row.failures,
        created_at=row.created_at,
        started_at=row.started_at,
        finished_at=row.finished_at,
    )


def _progress(tx: Tx, row: Any) -> float:
    """While a job waits, the jobs that it started move it on."""
    own: float = row.progress
    if row.state != State.WAITING:
        return own
    children = tx.execute(jobs.select().filter_by(parent_id=row.id)).all()
    done = sum(_progress(tx, child) for child in children) / max(len(children), 1)
    return own + done * max(float(row.progress_after_wait) - own, 0)
