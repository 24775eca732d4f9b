"""Applying what a run suggests for the seats that it could not fill."""

from peerage.services.gateway.actions import edits, revisions, stages
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.assignments import Fix, Refill, Swaps
from peerage.shared.api.edits import Edit, Undo
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, NotFoundError
from peerage.shared.records.kinds import PAPERS, REVIEWERS
from peerage.shared.results import assignments, runs
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.storage.database import Tx


def apply_fix(context: ActionContext, scope: Scope, run: str, number: int) -> tuple[Job, Undo]:
    """Applies one of a run's fixes, and repeats the run. Also returns what takes both back."""
    with context.write_as_organizer(scope) as tx:
        row = runs.ASSIGNMENT.find(tx, scope.conference, run)
        context.screen(tx, scope).require_nothing_hidden()
        fixes = row.summary.shortage.fixes if row.summary.shortage else []
        if not 0 <= number < len(fixes):
            raise NotFoundError(f"Run {row.id} suggests no fix with the number {number}.")
        return _run_again(context, tx, scope, row, fixes[number])


def allow_open_seats(context: ActionContext, scope: Scope, run: str) -> tuple[Job, Undo]:
    """Repeats a run that could not fill every seat, so that it fills those that it can."""
    with context.write_as_organizer(scope) as tx:
        row = runs.ASSIGNMENT.find(tx, scope.conference, run)
        fix = Fix(description="leave seats open", settings={"allow_shortfall": True})
        return _run_again(context, tx, scope, row, fix)


def _run_again(
    context: ActionContext, tx: Tx, scope: Scope, row: StoredAssignment, fix: Fix
) -> tuple[Job, Undo]:
    earlier = runs.ASSIGNMENT.current(tx, scope.conference)
    changes = [
        Edit(kind=kind.name, key={"id": record["id"]}, values=record)
        for kind, records in ((PAPERS, fix.papers), (REVIEWERS, fix.reviewers))
        for record in records
    ]
    undo = edits.apply(context, scope, changes).undo
    settings = assignments.revised_settings(row, fix.settings)
    if base := row.summary.base:
        job = revisions.refill(context, scope, Refill(base=base, settings=settings))
    else:
        job = stages.start(context, scope, settings)
    return job, Undo(edits=undo.edits, made=job.id, earlier=earlier.id if earlier else None)


def apply_swaps(context: ActionContext, scope: Scope, run: str) -> Job:
    """Makes the swaps that a refill proposed for the seats that it could not fill."""
    with context.write_as_organizer(scope) as tx:
        row = runs.ASSIGNMENT.find(tx, scope.conference, run)
        context.screen(tx, scope).require_nothing_hidden()
        if not (swaps := row.summary.shortage and row.summary.shortage.swaps):
            raise NotFoundError(f"Run {row.id} proposes no swaps.")
        start = row.id if row.summary.has_seats else row.summary.base
        if start is None:
            raise BadInputError("This refill started from a file. Make the swaps in that file.")
        return revisions.swap(context, scope, Swaps(swaps=swaps, if_current=start))
