"""Telling a job's user of the earlier jobs that failed, and whose changes it therefore lacks."""

from collections.abc import Collection

from peerage.shared.api.jobs import Kind
from peerage.shared.notices import Notice, RunNotice
from peerage.shared.runtime.jobs import State, specs
from peerage.shared.storage.database import Query, Row, Tx
from peerage.shared.storage.schema import jobs

_ASSIGNING = Kind.ASSIGNMENT, Kind.SWAP, Kind.REFILL, Kind.ADOPTION
_DECIDING = Kind.DECISIONS, Kind.OVERRIDE
# The results that each kind of job starts from, besides the records.
_STARTS_FROM: dict[str, list[Collection[Kind]]] = {
    Kind.SWAP: [_ASSIGNING],
    Kind.REFILL: [_ASSIGNING],
    Kind.OVERRIDE: [_DECIDING],
    Kind.EXPORT: [_ASSIGNING, _DECIDING],
}


def notices(tx: Tx, job: str) -> list[Notice]:
    """Returns a notice for each earlier job that failed, and that no later job has replaced.

    These are the last import, and the last attempt at each result that the job starts from. For an
    export, a revision that failed while the export waited counts too.
    """
    own, earlier = _with_earlier_jobs(tx, job)
    tries = [_last_import(tx, earlier)]
    for kinds in _STARTS_FROM.get(own.kind, ()):
        tries.append(tx.execute(earlier.where(jobs.c.kind.in_(kinds)).limit(1)).first())
    if own.kind == Kind.EXPORT:
        revisions = earlier.where(jobs.c.kind.in_((Kind.SWAP, Kind.OVERRIDE)))
        tries += tx.execute(revisions.where(jobs.c.finished_at >= own.created_at))

    failed = {t.id: t.kind for t in tries if t and t.state == State.FAILED and t.kind != own.kind}
    return [RunNotice.EARLIER_JOB_FAILED(kind=kind, job=id) for id, kind in sorted(failed.items())]


def import_since(tx: Tx, job: str, run: str, *kinds: Kind) -> str | None:
    """Returns the last import before a job, if it failed after `run` was requested.

    Whoever starts a job of these kinds after an import has failed chooses to go on without it.
    """
    _, earlier = _with_earlier_jobs(tx, job)
    last = _last_import(tx, earlier)
    if last is None or last.state != State.FAILED:
        return None
    made = earlier.filter_by(state=State.SUCCEEDED).where(jobs.c.kind.in_(kinds))
    knowing = made.where(jobs.c.id <= run, jobs.c.created_at >= last.finished_at)
    return None if tx.execute(knowing.limit(1)).first() else str(last.id)


def _with_earlier_jobs(tx: Tx, job: str) -> tuple[Row, Query]:
    """Returns a job's row, and selects its conference's earlier jobs, the newest first."""
    own = tx.execute(jobs.select().filter_by(id=job)).one()
    earlier = jobs.select().filter_by(conference_id=own.conference_id, parent_id=None)
    return own, earlier.where(jobs.c.id < job).order_by(jobs.c.id.desc())


def _last_import(tx: Tx, earlier: Query) -> Row | None:
    with tx.execute(earlier.filter_by(kind=Kind.IMPORT)) as imports:
        return next(filter(_is_chairs_import, imports), None)


def _is_chairs_import(job: Row) -> bool:
    return not specs.IMPORT.is_dispensable(specs.IMPORT.parse(job.request))
