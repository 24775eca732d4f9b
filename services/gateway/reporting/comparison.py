"""How two assignments differ. Either may be a trial."""

from peerage.services.gateway.reporting import panels, screened
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import Comparison
from peerage.shared.domain.concerns import SEVERITY
from peerage.shared.results import assignments
from peerage.shared.storage.database import Tx


def compare(tx: Tx, viewer: Viewer, before: str, after: str) -> Comparison:
    """Returns the pairs, the fit, the concerns and the settings that differ between two runs."""
    screen = viewer.screen
    old, new = (assignments.or_trial(tx, viewer.scope.conference, run) for run in (before, after))
    old_seats, new_seats = (
        {seat for seat in assignments.seats(tx, run.id) if seat[0] not in screen.hidden}
        for run in (old, new)
    )
    was, now = (screened.summary(tx, run, screen) for run in (old, new))
    first, second = (own.settings.model_dump(mode="json") for own in (was, now))
    had, has = (
        panels.of_run(tx, viewer, run).concern_counts if run.summary.has_seats else {}
        for run in (old, new)
    )
    return Comparison(
        before=old.id,
        after=new.id,
        changes=assignments.changes(old_seats, new_seats),
        unchanged=len(old_seats & new_seats),
        total=(was.total, now.total),
        worst_paper=(was.worst_paper, now.worst_paper),
        fit=(was.fit, now.fit),
        weakest_fit=(was.weakest_fit, now.weakest_fit),
        concerns={k: (had.get(k, 0), has.get(k, 0)) for k in SEVERITY if k in had or k in has},
        settings={name: (own, second[name]) for name, own in first.items() if own != second[name]},
    )
