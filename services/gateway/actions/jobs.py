"""Cancelling, retrying and naming jobs, and checking that a run is still the current one."""

from peerage.services.gateway.actions import archives, imports, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job, JobChange
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, NotCurrentError, shown
from peerage.shared.results import runs
from peerage.shared.runtime.jobs import State, lifecycle, specs
from peerage.shared.runtime.jobs.requests import changes_of
from peerage.shared.runtime.jobs.specs import SPECS, JobRequest
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def require_current(tx: Tx, scope: Scope, kind: Kind, expected: str | None) -> None:
    """Refuses a revision if the run that its author saw is no longer the current one."""
    if expected is None:
        return
    require_settled(tx, scope, kind)
    current = runs.SPECS[kind].current(tx, scope.conference)
    if current is None or current.id != expected:
        raise NotCurrentError(
            f"Somebody has changed the {kind} meanwhile, so nothing was changed. Look at the "
            f"current run, and try again. (You saw run {shown(expected)}; the current one is "
            f"{current.id if current else 'none'}.)"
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
    """Stops a job and the jobs that it started. A job that has ended is left as it is."""
    permissions.require_organizer(context.caller)
    with context.write() as tx:
        row = job_views.find(tx, context.caller, job)
        conference = row.conference_id
        if row.kind in (Kind.SWAP, Kind.OVERRIDE) and row.requested_by != context.caller.id:
            context.screen(tx, Scope(row.organisation_id, conference)).require_nothing_hidden()
        lifecycle.cancel(tx, conference, job)
        context.audit(tx, conference)
        return job_views.get(tx, context.caller, job)


def rename(context: ActionContext, job: str, change: JobChange) -> Job:
    """Names a job, and so its run. An organizer may name any job, and a member their own."""
    with context.write() as tx:
        row = job_views.find(tx, context.caller, job)
        if row.requested_by != context.caller.id:
            permissions.require_organizer(context.caller)
            context.audit(tx, row.conference_id)
            screen = context.screen(tx, Scope(row.organisation_id, row.conference_id))
            if row.requested_by not in screen.callers:  # They may not even read its name.
                screen.require_nothing_hidden()
        tx.execute(schema.jobs.update().filter_by(id=job).values(name=change.name))
        return job_views.get(tx, context.caller, job)


def retry(context: ActionContext, job: str) -> Job:
    """Starts a new job with the same request as a failed or cancelled job."""
    permissions.require_organizer(context.caller)
    with context.write() as tx:
        row = job_views.find(tx, context.caller, job)
        spec, scope = specs.SPECS[row.kind], Scope(row.organisation_id, row.conference_id)
        if row.state not in (State.FAILED, State.CANCELLED) or spec.is_internal:
            raise BadInputError("Only a user's failed or cancelled job can be tried again.")
        # Imports and harvests can change archives, so their own permission checks must run.
        if spec is specs.IMPORT:
            return imports.start(context, scope, spec.parse(row.request))
        if spec is specs.HARVEST:
            return archives.harvest(context, scope, spec.parse(row.request))
        screen, request = context.screen(tx, scope), spec.parse(row.request)
        if spec is specs.SWAP:
            screen.require_open(*(swap.paper for swap in request.swaps))
        elif spec is specs.OVERRIDE:
            screen.require_open(*(each.paper for each in changes_of(request)))
        elif spec is specs.ADOPTION:
            screen.require_nothing_hidden()
        return context.submit(tx, scope, JobRequest(spec.kind, row.request))
