"""Revising an assignment: swaps, refills, fixes, and going back to an earlier run."""

from anyio import from_thread

from peerage.services.gateway.actions import jobs, permissions, stages
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import run_views
from peerage.shared.api.assignments import CURRENT, Fix, Refill, SwapCheck, Swaps
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.api.results import Run
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, ForbiddenError, NotFoundError, listed
from peerage.shared.records import writer
from peerage.shared.records.kinds import DECLINES, PAPERS, REVIEWERS, given_values
from peerage.shared.results import assignments, runs
from peerage.shared.runtime.jobs import lifecycle, specs
from peerage.shared.storage.database import Row, Tx


def swap(context: ActionContext, scope: Scope, request: Swaps) -> Job:
    """Starts a run with these changes. An area chair may make them on their own papers."""
    if not context.caller.organizer:
        _check_as_area_chair(context, scope, request)
    with context.write() as tx:
        if context.caller.organizer:
            permissions.require_chair(tx, context.caller, scope)
            papers = [each.paper for each in request.swaps]
            permissions.screen_for(tx, context.caller, scope).require_open(*papers)
        return jobs.submit(context, tx, scope, specs.SWAP.job(request))


def refill(context: ActionContext, scope: Scope, request: Refill) -> Job:
    """Starts filling the open seats. Declines and dropouts become records, so that they last."""
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        if base := _known_base(tx, scope, request.base):
            settings = assignments.revised_settings(base, request.settings.chosen())
            stages.check_rules(tx, scope, settings)
        declines = [given_values(decline) for decline in request.declines]
        screen = permissions.screen_for(tx, context.caller, scope)
        writer.save_records(tx, scope, DECLINES, declines, screen.require_open)
        dropouts = [{"id": name, "min_load": 0, "max_load": 0} for name in request.dropouts]
        writer.amend(tx, scope, REVIEWERS, dropouts)
        return jobs.submit(context, tx, scope, specs.REFILL.job(request))


def apply_fix(context: ActionContext, scope: Scope, run: str, number: int) -> Job:
    """Makes one of the changes that a run offers against its shortage, and runs it again."""
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        row = assignments.find(tx, scope.conference, run)
        permissions.screen_for(tx, context.caller, scope).require_nothing_hidden()
        fixes = row.summary["shortage"]["fixes"] if row.summary["shortage"] else []
        if not 0 <= number < len(fixes):
            raise NotFoundError("The run has no such fix.")
        fix = Fix.model_validate(fixes[number])
        writer.amend(tx, scope, PAPERS, fix.papers)
        writer.amend(tx, scope, REVIEWERS, fix.reviewers)
        settings = assignments.revised_settings(row, fix.settings)
        if row.summary["base"]:
            return refill(context, scope, Refill(base=row.summary["base"], settings=settings))
        return stages.match(context, scope, settings)


def restore(context: ActionContext, scope: Scope, run: str) -> Run:
    """Makes a run the current one."""
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        row = assignments.usable(tx, scope.conference, run)
        assignments.make_current(tx, scope.conference, row.id)
        context.audit(tx, scope.conference)
        return run_views.view(tx, row, permissions.screen_for(tx, context.caller, scope))


def _check_as_area_chair(context: ActionContext, scope: Scope, request: Swaps) -> None:
    """Refuses here what the job would, as its message can name papers that are not theirs."""
    if request.base != CURRENT:
        raise ForbiddenError("Only an organizer may revise an earlier run.")
    with context.backend.database.read() as tx:
        for each in request.swaps:
            permissions.require_paper(tx, context.caller, scope, each.paper, each.remove, each.add)
    verdict = from_thread.run(context.backend.rpc.ask, scope, SwapCheck(swaps=request.swaps))
    if verdict.breaches:
        raise BadInputError(f"That would break {listed({b.rule for b in verdict.breaches})}.")


def _known_base(tx: Tx, scope: Scope, base: str) -> Row | None:
    """Returns the run that a refill will start from, unless a job under way is yet to make it."""
    if lifecycle.unfinished(tx, scope.conference, Kind.ASSIGNMENT, Kind.REFILL):
        return None
    if base == CURRENT:
        return assignments.current(tx, scope.conference)
    return tx.execute(runs.of_kind(scope.conference, Kind.ASSIGNMENT).filter_by(id=base)).first()
