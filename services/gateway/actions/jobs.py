"""Queueing and cancelling jobs."""

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, NotCurrentError, shown
from peerage.shared.results import runs
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.specs import SPECS, JobRequest
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

LONGEST_NAME = 200


def submit(context: ActionContext, tx: Tx, scope: Scope, request: JobRequest) -> Job:
    """Queues and audits a job, as the last step of an action that has checked permission."""
    job = lifecycle.submit(tx, scope, request, context.caller.id)
    context.audit(tx, scope.conference, job_views.job_url(job))
    return job_views.get(tx, context.caller, job)


def require_current(tx: Tx, scope: Scope, kind: Kind, expected: str | None) -> None:
    """Refuses a revision that expects another run than the one that it would revise."""
    if expected is None:
        return
    require_settled(tx, scope, kind)
    current = runs.current(tx, scope.conference, kind)
    if current is None or current.id != expected:
        now = f"{current.id} is" if current else "there is none"
        raise NotCurrentError(
            f"Somebody has changed the {kind} meanwhile, so look again; nothing was changed. "
            f"(Run {shown(expected)} is not the current {kind} run: {now}.)"
        )


def require_settled(tx: Tx, scope: Scope, kind: Kind) -> None:
    """Refuses a change while a job is making the next run of a kind."""
    makers = [spec.kind for spec in SPECS.values() if spec.run == kind]
    if jobs := lifecycle.under_way(tx, scope.conference, *makers):
        raise NotCurrentError(
            f"Another change to the {kind} is under way, so try again when it has ended; nothing "
            f"was changed. (Job {jobs[0]} is making another {kind} run.)"
        )


def cancel(context: ActionContext, job: str) -> Job:
    """Stops a job, and those that it started. One that has ended stays as it is."""
    permissions.require_organizer(context.caller)
    with context.write() as tx:
        row = job_views.find(tx, context.caller, job)
        conference = row.conference_id
        if row.kind in (Kind.SWAP, Kind.OVERRIDE) and row.requested_by != context.caller.id:
            scope = Scope(row.organisation_id, conference)
            permissions.screen_for(tx, context.caller, scope).require_nothing_hidden()
        lifecycle.cancel(tx, conference, job)
        context.audit(tx, conference)
        return job_views.get(tx, context.caller, job)


def rename(context: ActionContext, job: str, name: str) -> None:
    """Names a job, and so its run. An organizer may name any, and a member their own."""
    with context.write() as tx:
        row = job_views.find(tx, context.caller, job)
        if row.requested_by != context.caller.id:
            permissions.require_organizer(context.caller)
            context.audit(tx, row.conference_id)
        if len(name) > LONGEST_NAME:
            raise BadInputError(f"A name has at most {LONGEST_NAME} characters.")
        tx.execute(schema.jobs.update().filter_by(id=job).values(name=name))
