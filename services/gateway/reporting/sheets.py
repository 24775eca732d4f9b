"""A sheet for each area chair to take into the meeting. None names an author."""

from collections import defaultdict
from typing import NamedTuple

from peerage.services.gateway.reporting import agenda
from peerage.services.gateway.reporting.decision_tables import RANKING, REVIEWS
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.domain.people import PairIds
from peerage.shared.records import conflicts, pairs
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs, seating
from peerage.shared.storage.database import Tx, plain_rows


class Line(NamedTuple):
    paper: str
    place: int | None  # on the agenda
    reasons: list[str]  # why it is on the agenda
    reviews: list[tuple[str, str]]  # each a score and its reviewer's name
    meta_reviews: list[str]  # their scores
    score_index: float | None
    decision: str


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
    items = {item.paper: item for item in agenda.of_run(tx, viewer, run).items}
    places, names = {paper: at for at, paper in enumerate(items, 1)}, Names.of(tx, viewer.scope)
    reviews, metas = defaultdict(list), defaultdict(list)
    query = REVIEWS.rows(run, viewer.screen)
    query = query.with_only_columns(*query.selected_columns["paper", "role", "reviewer", "score"])
    for paper, role, reviewer, score in plain_rows(tx, query):
        if role == "reviewer":
            reviews[paper].append((f"{round(score, 1):g}", names.person(reviewer)))
        else:
            metas[paper].append(f"{round(score, 1):g}")
    query = RANKING.rows(run, viewer.screen)
    columns = query.selected_columns["paper", "reviews", "score_index", "decision"]
    rows = plain_rows(tx, query.with_only_columns(*columns))
    return {
        paper: Line(
            paper,
            places.get(paper),
            items[paper].reasons if paper in items else [],
            reviews[paper],
            metas[paper],
            index if count else None,
            decision,
        )
        for paper, count, index, decision in sorted(
            rows, key=lambda row: places.get(row[0], len(places) + 1)
        )
    }
