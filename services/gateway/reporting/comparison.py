"""How two assignments differ."""

from peerage.services.gateway.reporting import screened
from peerage.shared.api.assignments import Comparison
from peerage.shared.records.screens import Screen
from peerage.shared.results import assignments, runs
from peerage.shared.storage.database import Tx


def compare(tx: Tx, conference: str, before: str, after: str, screen: Screen) -> Comparison:
    """Returns the pairs, the totals and the settings that differ between two assignment runs."""
    old, new = (runs.ASSIGNMENT.find(tx, conference, run) for run in (before, after))
    old_seats, new_seats = (
        {seat for seat in assignments.seats(tx, run.id) if seat[0] not in screen.hidden}
        for run in (old, new)
    )
    was, now = (screened.summary(tx, run, screen) for run in (old, new))
    first, second = (own.settings.model_dump(mode="json") for own in (was, now))
    return Comparison(
        before=old.id,
        after=new.id,
        changes=assignments.changes(old_seats, new_seats),
        unchanged=len(old_seats & new_seats),
        total=(was.total, now.total),
        worst_paper=(was.worst_paper, now.worst_paper),
        settings={name: (own, second[name]) for name, own in first.items() if own != second[name]},
    )
