"""How two assignments differ."""

from peerage.shared.api.assignments import Comparison
from peerage.shared.results import assignments
from peerage.shared.storage.database import Tx


def compare(tx: Tx, conference: str, before: str, after: str) -> Comparison:
    """Returns the pairs, the totals and the settings that differ between two assignment runs."""
    old, new = (assignments.find(tx, conference, run) for run in (before, after))
    old_seats = assignments.seats(tx, old.id)
    new_seats = assignments.seats(tx, new.id)
    settings = {
        name: (value, new.summary["settings"].get(name))
        for name, value in old.summary["settings"].items()
    }
    return Comparison(
        before=old.id,
        after=new.id,
        changes=assignments.changes(old_seats, new_seats),
        unchanged=len(old_seats & new_seats),
        total=(old.summary["total"], new.summary["total"]),
        worst_paper=(old.summary["worst_paper"], new.summary["worst_paper"]),
        settings={name: values for name, values in settings.items() if values[0] != values[1]},
    )
