"""A paper's page. Its area chair sees the panel and the reviews; an organizer sees all."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import memberships, permissions
from peerage.services.gateway.console.pages import meeting, seats
from peerage.services.gateway.console.toolkit.page_context import (
    PageContext,
    PageDep,
)
from peerage.services.gateway.console.toolkit.routes import (
    MemberRoute,
    router_for,
)
from peerage.services.gateway.http import downloads
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.http.rpc import AskDep
from peerage.services.gateway.reporting import conflict_views, files, panels, review_views
from peerage.services.gateway.reporting.conflict_views import Selection
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.expertise import Ranking, WhyThisScore
from peerage.shared.api.jobs import Kind
from peerage.shared.domain.people import Paper
from peerage.shared.domain.scales import BIDS
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError, shown
from peerage.shared.records import kinds, queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, runs, scores
from peerage.shared.storage.database import Row, Tx

router = router_for(MemberRoute, "/conferences/{conference}/papers/{paper}")
ROUTERS = [router]

_MOST_CONFLICTS = 100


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
        record, is_whole = _record(tx, scope, paper), page.is_whole(tx, scope)
        takes_part = paper in participants_of(tx, scope).papers
        current = assignments.current(tx, scope.conference)
        values = _stored(tx, viewer, page, paper, current)
        if is_whole:
            values |= _worked_out(tx, viewer, paper, current, organizer=organizer)
    if replacing not in {seat.reviewer for seat in values["panel"]}:
        replacing = None  # Somebody has replaced them since the link was made.
    if is_whole and takes_part and current:
        values["offer"] = seats.offer(page, viewer, ask, paper, replacing, candidate)
    if is_whole and takes_part and organizer:
        ranking = Ranking(paper=paper, role="reviewer", limit=10, cursor=cursor)
        values["ranked"] = ask.if_possible(ranking)
    return page.render(
        "paper",
        scope,
        paper=record,
        takes_part=takes_part,
        is_whole=is_whole,
        replacing=replacing,
        **values,
    )


@router.get("/pdf")
def download_pdf(paper: PathId, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        permissions.require_paper(tx, page.caller, viewer.scope, paper)
        pdf = _record(tx, viewer.scope, paper).pdf
    if pdf is None:
        raise NotFoundError(f"Paper {shown(paper)} has no PDF.")
    name = f"paper-{paper}.pdf" if paper.isascii() and paper.isalnum() else "paper.pdf"
    return downloads.started(name, files.blob(pdf, page.context.backend.database, viewer.blobs))


@router.get("/reviewers/{reviewer}")
def show_why(
    paper: PathId, reviewer: PathId, scope: ScopeDep, page: PageDep, ask: AskDep
) -> Response:
    with page.read() as tx:
        permissions.require_paper(tx, page.caller, scope, paper, reviewer)
    why = ask(WhyThisScore(paper=paper, reviewer=reviewer))
    return page.render("why", scope, why=why)


def _record(tx: Tx, scope: Scope, paper: str) -> Paper:
    names = Names.of(tx, scope)
    if (record := names.papers.get(paper) or names.withdrawn.get(paper)) is None:
        raise NotFoundError(f"The conference has no paper {shown(paper)}.")
    return record


def _stored(
    tx: Tx, viewer: Viewer, page: PageContext, paper: str, current: Row | None
) -> dict[str, Any]:
    """Returns all that is stored of the paper and that the caller may see, which is quick."""
    scope, caller = viewer.scope, page.caller

    def own(kind: kinds.RecordKind) -> dict[str, Row]:
        rows = tx.execute(queries.pairs(scope, kind.table).filter_by(paper=paper))
        return {row.reviewer: row for row in rows}

    form = review_views.form_of(tx, scope)
    values = {
        "current": current.id if current else None,
        "panel": assignments.current_pairs(tx, scope.conference, paper=paper),
        "pinned": own(kinds.ASSIGNED),
        "proposed": own(kinds.PROPOSED),
        "declines": own(kinds.DECLINES),
        "reviews": review_views.of_paper(tx, scope, paper),
        "meta_reviews": review_views.meta_reviews_of(tx, scope, paper),
        "blank_review": review_views.answers_on(form, {}),
        "blank_meta_review": [review_views.Answer("recommendation", None, form.meta_review)],
    }
    if not caller.organizer:
        return values | {
            "own_chairs": memberships.own_area_chairs(tx, scope, caller),
            "as_area_chair": memberships.as_area_chair(tx, scope, caller, paper),
        }
    bids = sorted(own(kinds.BIDS).values(), key=lambda row: -BIDS.weight(row.bid))
    return values | {
        "verdict": meeting.verdict(tx, viewer, paper),
        "bids": bids,
        "declared": own(kinds.CONFLICTS),
    }


def _worked_out(
    tx: Tx, viewer: Viewer, paper: str, current: Row | None, *, organizer: bool
) -> dict[str, Any]:
    """Returns what has to be held against all of today's records."""
    scope = viewer.scope
    found = panels.findings(tx, viewer, current) if current else []
    values: dict[str, Any] = {
        "problems": viewer.problems(tx, current),
        "findings": sorted(each for each in found if each.paper == paper),
    }
    if not organizer:
        return values
    conflicts = conflict_views.pairs(tx, scope, Selection(viewer.screen, paper=paper))
    return values | {
        "conflicts": conflict_views.rows(tx, scope, conflicts[:_MOST_CONFLICTS]),
        "conflict_count": len(conflicts),
        "stale_scores": viewer.stale(tx, scores.in_use(tx, scope)),
        "stale_decisions": viewer.stale(tx, runs.latest(tx, scope.conference, Kind.DECISIONS)),
    }
