"""Queueing and cancelling jobs."""

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.specs import JobRequest
from peerage.shared.storage.database import Tx


def submit(context: ActionContext, tx: Tx, scope: Scope, request: JobRequest) -> Job:
    """Queues and audits a job, as the last step of an action that has checked permission."""
    job = lifecycle.submit(tx, scope, request, context.caller.id)
    context.audit(tx, scope.conference, job_views.job_url(job))
    return job_views.get(tx, context.caller, job)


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
