"""A committee member's page, as organizers see it."""

from functools import partial
from typing import Any

from fastapi import Response

from peerage.services.gateway.console.pages import archives as archive_pages
from peerage.services.gateway.console.pages import conflicts
from peerage.services.gateway.console.toolkit import choosing
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageDep
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import AskDep, ScopeDep, ViewerDep, if_possible
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import stored
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.expertise import Ranking
from peerage.shared.domain.scales import BIDS
from peerage.shared.records import dblp_namesakes, inventory, kinds
from peerage.shared.records.conflicts import of_members
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, runs
from peerage.shared.storage.database import Tx

router = router_for(OrganizerRoute, "/conferences/{conference}/reviewers/{reviewer}")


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
        member = participants_of(tx, scope).member(reviewer)
        with_slow_parts = page.wants_slow_parts(tx, scope)
        values = _records(tx, viewer, reviewer)
        archive_pages.list_archive(tx, scope, reviewer, listing)
        values["addition"] = archive_pages.addition(tx, page, job)
        values["namesakes"] = dblp_namesakes.of_member(tx, scope, reviewer)
    if with_slow_parts:
        hidden = viewer.screen.hidden
        ranked = ask.soon(Ranking(reviewer=reviewer, hidden=hidden, limit=10, cursor=cursor))
        with page.read() as tx:
            values |= conflicts.slow_parts(tx, viewer, reviewer=reviewer)
            values["problems"] = viewer.problems(tx, runs.ASSIGNMENT.current(tx, scope.conference))
        values["ranked"] = if_possible(ranked)
    return page.render(
        "reviewer", scope, member=member, with_slow_parts=with_slow_parts, listing=listing, **values
    )


@router.get("/suggestions")
def suggest_papers(
    reviewer: PathId, scope: ScopeDep, viewer: ViewerDep, page: PageDep, q: str = ""
) -> list[dict[str, str]]:
    with page.read() as tx:
        papers = participants_of(tx, scope).papers.values()
        found = of_members(tx, scope, [reviewer])
    choices = choosing.papers(papers, viewer.screen.hidden)
    return choosing.suggestions(choices, q, lambda paper: found.certainty((paper, reviewer)))


def _records(tx: Tx, viewer: Viewer, reviewer: str) -> dict[str, Any]:
    """Returns the template's values for the member's seats, bids and other stored pairs."""
    scope, screen = viewer.scope, viewer.screen
    own = partial(stored.of_member, tx, viewer, reviewer=reviewer)
    current = runs.ASSIGNMENT.current(tx, scope.conference)
    seats = assignments.current_pairs(tx, scope.conference, reviewer=reviewer)
    return {
        "current": current.id if current else None,
        "senior": current.summary.seniors.get(reviewer) if current else None,
        "seats": [seat for seat in seats if seat.paper not in screen.hidden],
        "written": own(kinds.REVIEWS).keys() | own(kinds.META_REVIEWS).keys(),
        "pinned": own(kinds.ASSIGNED),
        "declines": own(kinds.DECLINES),
        "declared": own(kinds.CONFLICTS),
        "marks": of_members(tx, scope, [reviewer]),
        "ratings": own(kinds.EXPERTISE),
        "bids": sorted(own(kinds.BIDS).values(), key=lambda row: -BIDS.weight(row.bid)),
        "theirs": None if screen else inventory.of_reviewer(tx, scope, reviewer),
    }
