"""A committee member's page, as organizers see it."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.console.pages import archives as archive_pages
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageDep
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.http.rpc import AskDep
from peerage.services.gateway.reporting import conflict_views
from peerage.services.gateway.reporting.conflict_views import Selection
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.expertise import Ranking
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.scales import BIDS
from peerage.shared.records import inventory, kinds, queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, scores
from peerage.shared.storage.database import Row, Tx

router = router_for(OrganizerRoute, "/conferences/{conference}/reviewers/{reviewer}")
ROUTERS = [router]

_MOST_CONFLICTS = 100


@router.get("")
def show_reviewer(
    reviewer: PathId,
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    ask: AskDep,
    listing: ListingDep,
    cursor: str | None = None,
    job: str = "",
) -> Response:
    with page.read() as tx:
        member, is_whole = participants_of(tx, scope).member(reviewer), page.is_whole(tx, scope)
        values = _stored(tx, viewer, reviewer)
        if is_whole:
            values |= _worked_out(tx, viewer, reviewer)
        archive_pages.list_archive(tx, scope, reviewer, listing)
        addition = archive_pages.addition(tx, page, job)
    if is_whole:
        ranking = Ranking(reviewer=reviewer, hidden=viewer.screen.hidden, limit=10, cursor=cursor)
        values["ranked"] = ask.if_possible(ranking)
    return page.render(
        "reviewer",
        scope,
        member=member,
        is_whole=is_whole,
        listing=listing,
        addition=addition,
        **values,
    )


def _stored(tx: Tx, viewer: Viewer, reviewer: str) -> dict[str, Any]:
    scope, screen = viewer.scope, viewer.screen

    def own(kind: kinds.RecordKind) -> dict[str, Row]:
        rows = tx.execute(
            screen.rows(queries.pairs(scope, kind.table).filter_by(reviewer=reviewer))
        )
        return {row.paper: row for row in sorted(rows, key=lambda row: natural_key(row.paper))}

    current = assignments.current(tx, scope.conference)
    seats = assignments.current_pairs(tx, scope.conference, reviewer=reviewer)
    return {
        "current": current.id if current else None,
        "senior": current.summary.get("seniors", {}).get(reviewer) if current else None,
        "seats": [seat for seat in seats if seat.paper not in screen.hidden],
        "written": own(kinds.REVIEWS).keys() | own(kinds.META_REVIEWS).keys(),
        "pinned": own(kinds.ASSIGNED),
        "declines": own(kinds.DECLINES),
        "declared": own(kinds.CONFLICTS),
        "ratings": own(kinds.EXPERTISE),
        "bids": sorted(own(kinds.BIDS).values(), key=lambda row: -BIDS.weight(row.bid)),
        "theirs": None if screen else inventory.of_reviewer(tx, scope, reviewer),
    }


def _worked_out(tx: Tx, viewer: Viewer, reviewer: str) -> dict[str, Any]:
    scope = viewer.scope
    conflicts = conflict_views.pairs(tx, scope, Selection(viewer.screen, reviewer=reviewer))
    return {
        "problems": viewer.problems(tx, assignments.current(tx, scope.conference)),
        "stale_scores": viewer.stale(tx, scores.in_use(tx, scope)),
        "conflicts": conflict_views.rows(tx, scope, conflicts[:_MOST_CONFLICTS]),
        "conflict_count": len(conflicts),
    }
