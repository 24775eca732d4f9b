"""Trying a job again."""

from peerage.services.gateway.actions import archives, imports, jobs, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.runtime.jobs import State, specs
from peerage.shared.runtime.jobs.specs import JobRequest


def retry(context: ActionContext, job: str) -> Job:
    """Starts a new job with the request of one that failed or was cancelled."""
    permissions.require_organizer(context.caller)
    with context.write() as tx:
        row = job_views.find(tx, context.caller, job)
        spec, scope = specs.SPECS[row.kind], Scope(row.organisation_id, row.conference_id)
        if row.state not in (State.FAILED, State.CANCELLED) or spec.is_internal:
            raise BadInputError(
                "Only a user's job that failed or was cancelled can be tried again."
            )
        # These two may change archives, which not every caller may.
        if spec is specs.IMPORT:
            return imports.start(context, scope, spec.parse(row.request))
        if spec is specs.HARVEST:
            return archives.harvest(context, scope, spec.parse(row.request))
        screen, request = permissions.screen_for(tx, context.caller, scope), spec.parse(row.request)
        if spec is specs.SWAP:
            screen.require_open(*(swap.paper for swap in request.swaps))
        elif spec is specs.OVERRIDE:
            screen.require_open(request.paper)
        return jobs.submit(context, tx, scope, JobRequest(spec.kind, row.request))
