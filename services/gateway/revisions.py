"""Asking for an assignment to be revised, and comparing two."""

from peerage.services.gateway import saving
from peerage.shared import assignments
from peerage.shared.api.assignments import Comparison, Refill
from peerage.shared.catalogue.kinds import DECLINES, REVIEWERS
from peerage.shared.database import Tx
from peerage.shared.scope import Scope


def record_losses(tx: Tx, scope: Scope, refill: Refill) -> None:
    """As records, so that no later run assigns those pairs again."""
    saving.save(tx, scope, DECLINES, [decline.model_dump() for decline in refill.declines])
    gone = [{"id": name, "min_load": 0, "max_load": 0} for name in refill.dropouts]
    saving.amend(tx, scope, REVIEWERS, gone)


def compare(tx: Tx, conference: str, before: str, after: str) -> Comparison:
    old, new = (assignments.find(tx, conference, run) for run in (before, after))
    seats = assignments.seats(tx, old.id), assignments.seats(tx, new.id)
    settings = {
        name: (value, new.summary["settings"].get(name))
        for name, value in old.summary["settings"].items()
    }
    return Comparison(
        before=old.id,
        after=new.id,
        changes=assignments.changes(*seats),
        unchanged=len(seats[0] & seats[1]),
        total=(old.summary["total"], new.summary["total"]),
        worst_paper=(old.summary["worst_paper"], new.summary["worst_paper"]),
        settings={name: values for name, values in settings.items() if values[0] != values[1]},
    )
