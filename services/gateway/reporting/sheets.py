"""A sheet for each area chair to take into the meeting. None names an author."""

from collections import defaultdict
from typing import NamedTuple

from peerage.services.gateway.reporting import agenda
from peerage.services.gateway.reporting.decision_tables import RANKING, REVIEWS
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.domain.people import PairIds
from peerage.shared.records import conflicts, pairs
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs, seating
from peerage.shared.storage.database import Row, Tx


class Line(NamedTuple):
    decision: Row
    reviews: list[Row]  # with the meta-reviews
    place: int | None  # on the agenda


def chaired(tx: Tx, viewer: Viewer) -> dict[str, list[str]]:
    """Returns each area chair's papers, without any that they are or may be in conflict with."""
    scope, participants = viewer.scope, participants_of(tx, viewer.scope)
    seats: set[PairIds] = pairs.proposed(tx, scope) | pairs.assigned(tx, scope)
    if current := runs.ASSIGNMENT.current(tx, scope.conference):
        seats = set(seating.seats_of(tx, scope, current.id))
    chairs = [m.id for m in participants.committee.values() if m.role == "area_chair"]
    found = conflicts.of_members(tx, scope, chairs)
    papers_of: dict[str, list[str]] = {chair: [] for chair in chairs}
    for pair in (seats - pairs.declines(tx, scope)) | pairs.meta_reviewed(tx, scope):
        is_shown = pair[0] in participants.papers and pair[0] not in viewer.screen.hidden
        if (
            is_shown
            and pair[1] in papers_of
            and pair not in found.barred
            and pair not in found.suspected
        ):
            papers_of[pair[1]].append(pair[0])
    return {chair: papers for chair, papers in papers_of.items() if papers}


def lines(tx: Tx, viewer: Viewer, run: str) -> dict[str, Line]:
    """Returns what a sheet says of each paper, those on the agenda first and the rest by rank."""
    places = {item.paper: at for at, item in enumerate(agenda.of_run(tx, viewer, run).items, 1)}
    reviews = defaultdict(list)
    for review in tx.execute(REVIEWS.rows(run, viewer.screen)):
        reviews[review.paper].append(review)
    rows = tx.execute(RANKING.rows(run, viewer.screen))
    return {
        row.paper: Line(row, reviews[row.paper], places.get(row.paper))
        for row in sorted(rows, key=lambda row: places.get(row.paper, len(places) + 1))
    }
