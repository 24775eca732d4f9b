"""How two assignments differ. Either may be a trial."""

from collections import Counter
from collections.abc import Collection

from peerage.services.gateway.reporting import panels, screened
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import Change, Comparison
from peerage.shared.domain.concerns import SEVERITY
from peerage.shared.domain.people import PairIds
from peerage.shared.results import assignments, layers, runs, seating
from peerage.shared.storage.database import Tx, rows_in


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
        unchanged_by_role=Counter(role for *_, role in old_seats & new_seats),
        swaps_undone=swaps_at_stake(tx, viewer, old.id, new.id),
        total=(was.total, now.total),
        worst_paper=(was.worst_paper, now.worst_paper),
        fit=(was.fit, now.fit),
        weakest_fit=(was.weakest_fit, now.weakest_fit),
        concerns={k: (had.get(k, 0), has.get(k, 0)) for k in SEVERITY if k in had or k in has},
        settings={name: (own, second[name]) for name, own in first.items() if own != second[name]},
    )


def swaps_at_stake(tx: Tx, viewer: Viewer, run: str, other: str | None = None) -> list[Change]:
    """Returns the changes made by hand in a run that the `other` run takes back.

    Without `other`, it returns those that a new match could take back.
    """
    history = assignments.history(tx, run)
    touched = history.swapped_in | history.taken_off
    if not (papers := {paper for paper, _ in touched} - viewer.screen.hidden):
        return []
    today = seating.checker(tx, viewer.scope, runs.by_id(tx, run).summary.settings, papers)
    seated = _seated(tx, run, papers)
    at_first = _seated(tx, assignments.first_of_chain(tx, run).id, papers)
    put_back = (history.swapped_in & history.taken_off) - (seated ^ at_first)
    by_hand = (history.swapped_in & seated) | (history.taken_off - seated)
    standing = {pair for pair in by_hand - put_back if pair[0] in papers and today.may_sit(pair)}
    if other:
        standing &= seated ^ _seated(tx, other, papers)
    else:  # A match keeps a settled seat, and keeps off the platform's seat that was taken off.
        standing = {pair for pair in standing if not today.is_settled(pair)}
    removed, added = (
        {(*pair, today.participants.roles[pair[1]]) for pair in own}
        for own in (standing - seated, standing & seated)
    )
    return assignments.changes(removed, added)


def _seated(tx: Tx, run: str, papers: Collection[str]) -> set[PairIds]:
    return {(row.paper, row.reviewer) for row in rows_in(tx, layers.pairs(run), "paper", papers)}
