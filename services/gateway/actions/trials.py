"""Trying other rules or weights beside the current assignment, and adopting the result."""

from peerage.services.gateway.actions import jobs, revisions
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.results import runs, trials
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import Adoption
from peerage.shared.storage import schema


def start(context: ActionContext, scope: Scope, changes: MatchingSettings) -> Job:
    """Starts a trial of these changes to the current run's settings."""
    with context.write_as_organizer(scope) as tx:
        if (current := runs.ASSIGNMENT.current(tx, scope.conference)) is None:
            raise BadInputError(
                "There is no assignment yet to compare a trial with. Assign reviewers first."
            )
        trials.settings_for(tx, scope, current, changes)
        return context.submit(tx, scope, specs.TRIAL.job(changes))


def adopt(context: ActionContext, scope: Scope, run: str) -> Job:
    """Starts making a trial the current assignment, unless that has changed since the trial."""
    with context.write_as_organizer(scope) as tx:
        trial, screen = runs.TRIAL.find(tx, scope.conference, run), context.screen(tx, scope)
        job = tx.execute(schema.jobs.select().filter_by(id=trial.id)).one()
        if job.requested_by not in screen.callers:  # Only their own trials leave hidden panels be.
            screen.require_nothing_hidden()
        jobs.require_settled(tx, scope, Kind.ASSIGNMENT)
        trials.adoptable(tx, scope, trial.id)
        revisions.require_same_hidden_panels(tx, scope, screen, trial.id)
        adoption = context.submit(tx, scope, specs.ADOPTION.job(Adoption(trial=trial.id)))
        tx.execute(schema.jobs.update().filter_by(id=adoption.id).values(name=job.name))
        return adoption.model_copy(update={"name": job.name})
