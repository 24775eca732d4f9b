"""The jobs of a trial: matching beside the current run, and making the result current."""

from peerage.services.matching.jobs.assignment import match_afresh
from peerage.shared.api.assignments import AssignmentSummary
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.results import assignments, layers, runs, trials
from peerage.shared.runtime.jobs.requests import Adoption
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage.database import Tx


def run_trial(work: Work, request: MatchingSettings) -> Done:
    """Matches with these changes to the current run's settings, and keeps the result aside.

    It uses the scores as they are, since new scores would make the current run stale.
    """
    with work.database.read() as tx:
        current = runs.ASSIGNMENT.find(tx, work.scope.conference, "current")
        settings = trials.settings_for(tx, work.scope, current, request)
    return match_afresh(work, settings, beside=current.id)


def run_adoption(work: Work, request: Adoption) -> Done:
    """Copies a trial as an assignment run, which becomes current."""

    def save(tx: Tx) -> None:
        trial = trials.adoptable(tx, work.scope, request.trial)
        summary = AssignmentSummary(**dict(trial.summary))
        runs.ASSIGNMENT.save(tx, work, summary, trial.notices, trial.blobs, trial.basis)
        layers.copy_pairs(tx, trial.id, work.id)
        assignments.make_current(tx, work.scope.conference, work.id)

    return Done(save)
