"""Trials: assignments that are made beside the current run, and count for nothing until adopted.

A trial is a kind of run of its own, so nothing that looks for an assignment can find one.
"""

from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, NotCurrentError
from peerage.shared.results import assignments, run_settings, runs, seating
from peerage.shared.results.runs import StoredAssignment, StoredTrial
from peerage.shared.storage.database import Tx


def settings_for(
    tx: Tx, scope: Scope, current: StoredAssignment, changes: MatchingSettings
) -> MatchingSettings:
    """Returns a run's settings, with the conference's later choices and then these changes."""
    later = run_settings.changed_since(tx, scope, current)
    settings = assignments.revised_settings(current, later | changes.chosen())
    settings.require_soft_rules_set()
    return settings


def adoptable(tx: Tx, scope: Scope, name: str) -> StoredTrial:
    """Returns a trial, or raises if making it current would undo anything that came after it."""
    trial = runs.TRIAL.find(tx, scope.conference, name)
    if not trial.summary.has_seats:
        raise BadInputError("This trial found no full assignment, so there is nothing to adopt.")
    if runs.ASSIGNMENT.find(tx, scope.conference, "current").id != trial.summary.beside:
        raise NotCurrentError(
            "The assignment has changed since this trial, and adopting it would undo that change. "
            "Nothing was changed: try these rules again, beside the run that is current now."
        )
    seating.require_written_seats_kept(tx, scope, trial.id)
    return trial
