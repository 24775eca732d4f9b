"""Every change of a job's state. Each function runs in its caller's transaction.

A change to more than one job first locks the conference's jobs. So the last of several shards to
finish always sees that it is the last, and a cancellation that walks down the job tree cannot
deadlock with a failure that walks up it.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from pydantic import ValidationError

from peerage.shared.api.jobs import EVENTS, Kind
from peerage.shared.api.problems import Problem, ProblemType
from peerage.shared.domain.ids import new_id
from peerage.shared.domain.scope import Scope
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import UNFINISHED, State
from peerage.shared.runtime.jobs.specs import SPECS, JobRequest
from peerage.shared.storage.database import Row, Tx, lock, now
from peerage.shared.storage.schema import (
    deliveries,
    job_waits,
    jobs,
    organisations,
    outbox,
    webhooks,
)

PENDING = "pending"


class LostClaimError(Exception):
    """The job was cancelled or given to another worker. Nothing of this attempt may be kept."""


@dataclass(frozen=True)
class Claim:
    """One attempt at a job."""

    id: str
    attempt: int
    scope: Scope
    job: JobRequest
    was_announced: bool = True


def submit(tx: Tx, scope: Scope, request: JobRequest, requested_by: str = "") -> str:
    """Adds a user's job, which waits for the earlier jobs that write what it reads."""
    _lock(tx, scope.conference)
    spec = SPECS[request.kind]
    needed = unfinished(tx, scope.conference, *spec.needs)
    # Wait only for the last job of each chain: thousands of uploads must not each wait for all the
    # uploads before them.
    ahead = _unfinished(scope.conference, spec.follows)
    inside = sa.select(job_waits.c.awaited_id).where(job_waits.c.job_id.in_(ahead.correlate(None)))
    followed = list(tx.scalars(ahead.except_(inside)))
    job = _insert(tx, scope, request, State.WAITING if needed or followed else State.QUEUED)
    step = "Waiting for the jobs that were started before it" if needed or followed else ""
    tx.execute(jobs.update().filter_by(id=job).values(requested_by=requested_by, step=step))
    _await(tx, job, needed, must_succeed=True)
    _await(tx, job, followed, must_succeed=False)
    return job


def submit_in_background(tx: Tx, scope: Scope, request: JobRequest) -> None:
    """Adds a low-priority job, unless a job of its kind is already waiting to start.

    It waits for a running job of its kind, as both would otherwise plan the same work.
    """
    if _is_pending(tx, scope, request.kind):
        return
    ahead = unfinished(tx, scope.conference, request.kind)
    job = _insert(tx, scope, request, State.WAITING if ahead else State.QUEUED, background=True)
    _await(tx, job, ahead, must_succeed=False)


def submit_later(tx: Tx, scope: Scope, request: JobRequest, seconds: float) -> None:
    """Adds a low-priority job that is due in some seconds, unless one is waiting to start."""
    if not _is_pending(tx, scope, request.kind):
        job = _insert(tx, scope, request, State.QUEUED, background=True)
        tx.execute(jobs.update().filter_by(id=job).values(_queued(seconds)))


def unfinished(tx: Tx, conference: str, *kinds: Kind) -> list[str]:
    """Returns the unfinished jobs of these kinds that no other job started."""
    return list(tx.scalars(_unfinished(conference, kinds)))


def under_way(tx: Tx, conference: str, *kinds: Kind) -> list[str]:
    """Returns `unfinished`, and keeps any job from starting or ending during the transaction."""
    _lock(tx, conference)
    return unfinished(tx, conference, *kinds)


def claim(tx: Tx, service: str, lease_seconds: float) -> Claim | None:
    """Claims the oldest due job of the organisation that was served longest ago.

    So organisations take turns, and one organisation's many shards do not hold up another's small
    job.
    """
    oldest = next(_next_in_turn(tx, service), None)
    if oldest is None:
        return None
    claimed = jobs.update().filter_by(id=oldest).returning(jobs)
    claimed = claimed.values(
        state=State.RUNNING,
        attempt=jobs.c.attempt + 1,
        started_at=sa.func.coalesce(jobs.c.started_at, now()),
        claimed_at=now(),
        lease_until=now(lease_seconds),
    )
    return _claim_of(tx.execute(claimed).one())


def renew(tx: Tx, claim: Claim, lease_seconds: float, progress: float, step: str) -> None:
    """Extends the lease and records progress, which never decreases."""
    furthest = sa.case((jobs.c.progress < progress, progress), else_=jobs.c.progress)
    _fenced(tx, claim, lease_until=now(lease_seconds), progress=furthest, step=step)


def succeed(tx: Tx, claim: Claim) -> None:
    """Ends the job, as the last step of storing its result: if this raises, nothing is kept."""
    _lock(tx, claim.scope.conference)
    _fenced(tx, claim, progress=1.0)
    _end(tx, claim.id, State.SUCCEEDED, None)


def fail(tx: Tx, claim: Claim, problem: Problem) -> None:
    """Ends the job for good, as trying again would not help."""
    _lock(tx, claim.scope.conference)
    _fenced(tx, claim, failures=jobs.c.failures + 1)
    _end(tx, claim.id, State.FAILED, problem)


def retry(tx: Tx, claim: Claim, cause: str, config: Config) -> None:
    """Queues the job again, after a delay that doubles each time, or fails it for good."""
    _lock(tx, claim.scope.conference)
    failures = _fenced(tx, claim, failures=jobs.c.failures + 1).failures
    if failures < config.max_attempts:
        delay = config.backoff_seconds * 2 ** min(failures - 1, 8)
        _fenced(tx, claim, step=f"Will try again: {cause}", **_queued(delay))
    else:
        problem = ProblemType.JOB_FAILED(f"Attempt {failures} of {failures} failed: {cause}")
        _end(tx, claim.id, State.FAILED, problem)


def hand_back(tx: Tx, claim: Claim) -> None:
    """Requeues a job when its worker shuts down. That does not count as a failure."""
    _fenced(tx, claim, step="", **_queued())


def announce_again(tx: Tx, service: str) -> None:
    """Has the relay announce a service's queued jobs as soon as they are due."""
    queued = jobs.update().filter_by(state=State.QUEUED, service=service)
    tx.execute(queued.values(announce_at=jobs.c.due_at, announcements=0))


def wait(
    tx: Tx,
    claim: Claim,
    shards: Sequence[JobRequest],
    step: str,
    until: float,
    others: Collection[str] = (),
) -> None:
    """Starts shards and makes the job wait, which frees its worker's slot.

    The job is queued again when all shards have succeeded, and `others` have ended in any way.
    """
    _lock(tx, claim.scope.conference)
    job = _fenced(tx, claim, state=State.WAITING, step=step, progress_after_wait=until)
    children = [
        _insert(tx, claim.scope, request, State.QUEUED, claim.id, background=job.background)
        for request in shards
    ]
    awaited: Sequence[str] = []
    if others:
        pending = jobs.c.state.in_(UNFINISHED)
        family = jobs.c.id.in_(others) | jobs.c.parent_id.in_(others)
        tx.execute(jobs.update().where(family, pending).values(background=False))
        awaited = tx.scalars(sa.select(jobs.c.id).where(jobs.c.id.in_(others), pending)).all()
    _await(tx, claim.id, children, must_succeed=True)
    _await(tx, claim.id, awaited, must_succeed=False)
    parts = len(children) + len(awaited)
    tx.execute(jobs.update().filter_by(id=claim.id).values(parts=parts, parts_left=parts))
    _release(tx, claim.id)


def cancel(tx: Tx, conference: str, job: str) -> None:
    """Cancels a job and the jobs that it started. A job that has ended stays as it is."""
    _lock(tx, conference)
    _end(tx, job, State.CANCELLED, None)


def running(tx: Tx) -> list[Claim]:
    return [_claim_of(row) for row in tx.execute(jobs.select().filter_by(state=State.RUNNING))]


def expired(tx: Tx, service: str, still_running: Collection[str]) -> list[Claim]:
    """Returns the claims whose workers have stopped renewing them."""
    rows = tx.execute(
        jobs.select()
        .filter_by(service=service, state=State.RUNNING)
        .where(jobs.c.lease_until < now(), jobs.c.id.not_in(still_running))
    )
    return [_claim_of(row) for row in rows]


def _next_in_turn(tx: Tx, service: str) -> Iterator[str]:
    """Yields and locks the next jobs. Its cost grows with the organisations, not the queue."""
    theirs = sa.select(jobs.c.id).filter_by(organisation_id=organisations.c.id, service=service)
    served = theirs.with_only_columns(sa.func.max(jobs.c.claimed_at)).scalar_subquery()
    for background in (False, True):
        due = sa.select(jobs.c.id).filter_by(state=State.QUEUED, service=service)
        due = due.filter_by(background=background).where(jobs.c.due_at <= now())
        first = due.order_by(jobs.c.id).limit(1)
        their_first = first.filter_by(organisation_id=organisations.c.id).scalar_subquery()
        turns = sa.select(organisations.c.id).where(their_first.is_not(None))
        for organisation in tx.scalars(turns.order_by(served.nulls_first(), their_first)).all():
            own = first.filter_by(organisation_id=organisation)
            yield from tx.scalars(own.with_for_update(skip_locked=True, key_share=True)).all()


def _is_pending(tx: Tx, scope: Scope, kind: Kind) -> bool:
    """Locks the conference's jobs, and returns whether one of this kind is going to (re)start."""
    _lock(tx, scope.conference)
    own = sa.select(jobs.c.id).filter_by(conference_id=scope.conference, kind=kind)
    return bool(tx.scalar(own.where(jobs.c.state.in_((State.WAITING, State.QUEUED))).limit(1)))


def _unfinished(conference: str, kinds: Collection[Kind]) -> sa.Select[str]:
    query = sa.select(jobs.c.id).filter_by(conference_id=conference, parent_id=None)
    return query.where(jobs.c.kind.in_(kinds), jobs.c.state.in_(UNFINISHED))


def _end(tx: Tx, job: str, state: State, problem: Problem | None) -> None:
    """Ends a job, cancels its shards, and releases or fails the jobs that wait for it."""
    ended = tx.execute(
        jobs.update()
        .where(jobs.c.id == job, jobs.c.state.in_(UNFINISHED))
        .values(state=state, step="", finished_at=now(), error=problem and problem.model_dump())
        .returning(jobs)
    ).first()
    if ended is None:
        return
    _announce_end(tx, ended)
    pending = sa.select(jobs.c.id).where(jobs.c.state.in_(UNFINISHED))
    for child in tx.scalars(pending.filter_by(parent_id=job)).all():
        _end(tx, child, State.CANCELLED, None)

    own_waits = job_waits.delete().filter_by(job_id=job).returning(job_waits.c.awaited_id)
    # If this job ends while still waiting, the jobs that wait for it inherit its waits.
    ahead = set(tx.scalars(own_waits))
    _return_to_background(tx, ahead)
    waits = job_waits.delete().filter_by(awaited_id=job).returning(job_waits)
    is_missed = state != State.SUCCEEDED and not _is_dispensable(ended)
    for waiter in tx.execute(waits).all():
        if is_missed and waiter.must_succeed:
            _end(tx, waiter.job_id, State.FAILED, _inherited(ended.kind, job, problem))
        else:
            theirs = sa.select(job_waits.c.awaited_id).filter_by(job_id=waiter.job_id)
            inherited = ahead.difference(tx.scalars(theirs)) if ahead else ()
            _await(tx, waiter.job_id, inherited, must_succeed=False)
            fewer = jobs.update().values(parts_left=jobs.c.parts_left - 1)
            tx.execute(fewer.filter_by(id=waiter.job_id).where(jobs.c.parts_left > 0))
            _release(tx, waiter.job_id)


def _announce_end(tx: Tx, job: Row) -> None:
    """Queues the event of a job's end, and a delivery for each webhook that wants it."""
    event = SPECS[job.kind].success_event if job.state == State.SUCCEEDED else f"job.{job.state}"
    about = {"type": event, "job_id": job.id}
    tx.execute(
        outbox.insert().values(
            id=new_id("evt"), conference_id=job.conference_id, announce_at=now(), **about
        )
    )
    if SPECS[job.kind].is_internal:
        return
    hooks = webhooks.select().filter_by(organisation_id=job.organisation_id, suspended=False)
    for hook in tx.execute(hooks).all():
        if hook.conference_id in (None, job.conference_id) and event in (hook.events or EVENTS):
            row = {"id": new_id("msg"), "webhook_id": hook.id, "state": PENDING, "due_at": now()}
            tx.execute(deliveries.insert().values(row | about))


def _return_to_background(tx: Tx, awaited: Collection[str]) -> None:
    """Makes the preparations among `awaited` low-priority again, if only preparations wait."""
    if awaited:
        waiter = jobs.alias()
        forgotten = sa.select(jobs.c.id).where(
            jobs.c.id.in_(awaited),
            jobs.c.kind == Kind.PREPARATION,
            ~sa.exists().where(
                job_waits.c.awaited_id == jobs.c.id,
                job_waits.c.job_id == waiter.c.id,
                waiter.c.kind != Kind.PREPARATION,
            ),
        )
        for job in tx.scalars(forgotten).all():
            family = (jobs.c.id == job) | (jobs.c.parent_id == job)
            tx.execute(jobs.update().where(family).values(background=True))


def _is_dispensable(job: Row) -> bool:
    spec = SPECS[job.kind]
    try:
        return spec.is_dispensable(spec.parse(job.request))
    except ValidationError:  # A newer version wrote the request. The job must still be able to end.
        return False


def _inherited(kind: str, job: str, problem: Problem | None) -> Problem:
    """Returns the problem for a job that fails because a job that it needs did not succeed."""
    needed = f"The {kind} job that this one needs, {job},"
    if problem is None:
        return ProblemType.JOB_FAILED(f"{needed} was cancelled.")
    return problem.model_copy(update={"detail": f"{needed} failed. {problem.detail}"})


def _release(tx: Tx, job: str) -> None:
    """Queues a waiting job, if there is nothing left for it to wait on."""
    tx.execute(
        jobs.update()
        .filter_by(id=job, state=State.WAITING)
        .where(~sa.exists().where(job_waits.c.job_id == job))
        .values(
            progress=jobs.c.progress_after_wait,
            step=sa.case((jobs.c.started_at.is_(None), ""), else_=jobs.c.step),
            **_queued(),
        )
    )


def _insert(
    tx: Tx,
    scope: Scope,
    request: JobRequest,
    state: State,
    parent: str | None = None,
    *,
    background: bool = False,
) -> str:
    job = new_id("job")
    tx.execute(
        jobs.insert().values(
            id=job,
            organisation_id=scope.organisation,
            conference_id=scope.conference,
            parent_id=parent,
            kind=request.kind,
            service=SPECS[request.kind].service,
            request=request.request,
            background=background,
            created_at=now(),
            **_queued() | {"state": state},
        )
    )
    return job


def _await(tx: Tx, job: str, others: Collection[str], *, must_succeed: bool) -> None:
    if others:
        rows = [{"job_id": job, "awaited_id": o, "must_succeed": must_succeed} for o in others]
        tx.execute(job_waits.insert(), rows)


def _fenced(tx: Tx, claim: Claim, **values: object) -> Row:
    """Updates the job if this attempt still holds it, and otherwise raises LostClaimError."""
    update = jobs.update().filter_by(id=claim.id, attempt=claim.attempt, state=State.RUNNING)
    row = tx.execute(update.values(values).returning(jobs.c.failures, jobs.c.background)).first()
    if row is None:
        raise LostClaimError(claim.id)
    return row


def _queued(delay: float = 0) -> dict[str, Any]:
    due = now(delay)
    return {"state": State.QUEUED, "due_at": due, "announce_at": due, "announcements": 0}


def _claim_of(row: Row) -> Claim:
    scope = Scope(row.organisation_id, row.conference_id)
    request = JobRequest(Kind(row.kind), row.request)
    return Claim(row.id, row.attempt, scope, request, was_announced=row.announcements > 0)


def _lock(tx: Tx, conference: str) -> None:
    lock(tx, f"jobs of {conference}")
