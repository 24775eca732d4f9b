"""A paper's page. Its area chair sees the panel and the reviews; an organizer sees all."""

from functools import partial
from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.console.pages import conflicts, meeting, panel_list, seats
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep
from peerage.services.gateway.console.toolkit.routes import MemberRoute, router_for
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import Ask, AskDep, ScopeDep, ViewerDep, if_possible
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import memberships, stored
from peerage.services.gateway.reporting import files, finding_views, panels, review_views
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.expertise import ExplanationQuery, Ranking
from peerage.shared.domain.people import Paper
from peerage.shared.domain.scales import BIDS
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError, shown
from peerage.shared.records import kinds
from peerage.shared.records.conflicts import of_papers
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, runs, seating
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.storage.database import Tx

router = router_for(MemberRoute, "/conferences/{conference}/papers/{paper}")

# These concerns could tell an area chair who has written this paper, or another submission.
_OF_AUTHORS = "suspected_conflict", "coauthors"


@router.get("")
def show_paper(
    paper: PathId,
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    ask: AskDep,
    replacing: str | None = None,
    candidate: str = "",
    cursor: str | None = None,
) -> Response:
    organizer = page.caller.organizer
    with page.read() as tx:
        permissions.require_paper(tx, page.caller, scope, paper, replacing)
        record, with_slow_parts = _record(tx, scope, paper), page.wants_slow_parts(tx, scope)
        takes_part = paper in participants_of(tx, scope).papers
        current = runs.ASSIGNMENT.current(tx, scope.conference)
        values = _records(tx, viewer, page, paper, current)
    if replacing not in {seat.reviewer for seat in values["panel"]}:
        replacing = None  # That reviewer has left the panel since the link was made.
    if with_slow_parts:
        shortlist = ranked = None
        if takes_part and current:
            shortlist = seats.ask_for_shortlist(page, viewer, ask, paper, replacing, candidate)
        if takes_part and organizer:
            ranked = ask.soon(Ranking(paper=paper, role="reviewer", limit=10, cursor=cursor))
        with page.read() as tx:
            values |= _slow_parts(tx, viewer, paper, current, organizer=organizer)
        if takes_part and current:
            values |= _judged(ask, viewer, paper, current, organizer=organizer)
        values |= {"shortlist": shortlist and shortlist(), "ranked": ranked and if_possible(ranked)}
    values |= {"takes_part": takes_part, "with_slow_parts": with_slow_parts, "replacing": replacing}
    return page.render("paper", scope, paper=record, **values)


@router.get("/pdf")
def download_pdf(paper: PathId, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        permissions.require_paper(tx, page.caller, viewer.scope, paper)
        pdf = _record(tx, viewer.scope, paper).pdf
    if pdf is None:
        raise NotFoundError(f"Paper {shown(paper)} has no PDF.")
    name = f"paper-{paper}.pdf" if paper.isascii() and paper.isalnum() else "paper.pdf"
    return transfers.stored_file(name, files.blob(pdf, page.context.backend.database, viewer.blobs))


@router.get("/reviewers/{reviewer}")
def show_why(
    paper: PathId, reviewer: PathId, scope: ScopeDep, page: PageDep, ask: AskDep
) -> Response:
    with page.read() as tx:
        permissions.require_paper(tx, page.caller, scope, paper, reviewer)
    why = ask(ExplanationQuery(paper=paper, reviewer=reviewer))
    return page.render("why", scope, why=why, conflict=page.caller.organizer and why.conflict)


def _record(tx: Tx, scope: Scope, paper: str) -> Paper:
    names = Names.of(tx, scope)
    if (record := names.papers.get(paper) or names.withdrawn.get(paper)) is None:
        raise NotFoundError(f"The conference has no paper {shown(paper)}.")
    return record


def _records(
    tx: Tx, viewer: Viewer, page: PageContext, paper: str, current: StoredAssignment | None
) -> dict[str, Any]:
    """Returns the template's values for the paper's stored records that the caller may see."""
    scope, caller = viewer.scope, page.caller
    own = partial(stored.of_paper, tx, scope, paper=paper)
    form = review_views.form_of(tx, scope)
    values = {
        "current": current.id if current else None,
        "panel": assignments.current_pairs(tx, scope.conference, paper=paper),
        "pinned": own(kinds.ASSIGNED),
        "proposed": own(kinds.PROPOSED),
        "declines": own(kinds.DECLINES),
        "reviews": review_views.of_paper(tx, scope, paper),
        "meta_reviews": review_views.meta_reviews_of(tx, scope, paper),
        "findings": finding_views.of_paper(tx, caller, scope, paper),
        "blank_review": review_views.answers_on(form, {}),
        "blank_meta_review": [review_views.recommendation(tx, scope)],
    }
    if not caller.organizer:
        return values | {
            "own_chairs": memberships.own_area_chairs(tx, scope, caller),
            "as_area_chair": memberships.as_area_chair(tx, scope, caller, paper),
        }
    bids = sorted(own(kinds.BIDS).values(), key=lambda row: -BIDS.weight(row.bid))
    return values | {
        "verdict": meeting.latest_decision(tx, viewer, paper),
        "told_otherwise": meeting.told_otherwise(tx, viewer),
        "bids": bids,
        "marks": of_papers(tx, scope, [paper]),
        "declared": own(kinds.CONFLICTS),
    }


def _judged(
    ask: Ask, viewer: Viewer, paper: str, current: StoredAssignment, *, organizer: bool
) -> dict[str, Any]:
    """Returns the template's values for the panel's concerns, reasons and words for fit."""
    with ask.backend.database.read() as tx:
        listed = panels.of_run(tx, viewer, current)
    [row] = (row for row in listed.rows if row.paper == paper)
    if not organizer:
        row = row._replace(concerns=[c for c in row.concerns if c.kind not in _OF_AUTHORS])
    [panel] = panel_list.in_full(ask, viewer, listed, [row], with_swaps=organizer)
    return {"judged": panel, "fit_scale": listed.scale}


def _slow_parts(
    tx: Tx, viewer: Viewer, paper: str, current: StoredAssignment | None, *, organizer: bool
) -> dict[str, Any]:
    """Returns the template's values that need the whole conference's conflicts and loads."""
    found = panels.flaws(tx, viewer, current) if current else []
    own = sorted(each for each in found if each.paper == paper)
    values = {"problems": seating.problems_among(own), "judged": None}
    if not organizer:
        return values
    stale = viewer.stale(tx, runs.DECISIONS.latest(tx, viewer.scope.conference))
    return {**values, **conflicts.slow_parts(tx, viewer, paper=paper), "stale_decisions": stale}
