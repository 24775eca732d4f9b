"""Settling doubts: suspected conflicts, and who is who."""

from fastapi import Response

from peerage.services.gateway.actions import people, records
from peerage.services.gateway.console.listing import ROWS
from peerage.services.gateway.console.page_context import (
    OrganizerRoute,
    PageDep,
    redirect,
    router_for,
)
from peerage.services.gateway.http.access import ScopeDep, ScreenDep
from peerage.services.gateway.reporting import conflict_views
from peerage.services.gateway.reporting.conflict_views import Selection
from peerage.shared.api.people import Merge, Split
from peerage.shared.api.records import Conflict, Pair
from peerage.shared.domain.conflicts.evidence import Certainty
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.kinds import CLEARED, CONFLICTS
from peerage.shared.records.participants import participants_of

router = router_for(OrganizerRoute, "/conferences/{conference}/conflicts")
ROUTERS = [router]


@router.get("")
def show_conflicts(
    scope: ScopeDep,
    page: PageDep,
    screen: ScreenDep,
    certainty: Certainty = "suspected",
    paper: str = "",
    reviewer: str = "",
    cursor: str | None = None,
) -> Response:
    wanted = Selection(screen, certainty, paper or None, reviewer or None)
    with page.read() as tx:
        values = {
            "found": conflict_views.page(tx, scope, wanted, cursor, ROWS),
            "total": len(conflict_views.pairs(tx, scope, wanted)),
            "doubts": conflict_views.doubts(tx, scope),
            "cleared": sorted(
                pair
                for pair in queries.pair_set(tx, scope, CLEARED.table)
                if pair[0] not in screen.hidden
            ),
            "policy": queries.settings(tx, scope, {}).conflicts.suspected,
            "participants": participants_of(tx, scope),
        }
    return page.render("conflicts", scope, wanted=wanted, **values)


@router.post("/confirm")
def confirm_conflict(scope: ScopeDep, page: PageDep) -> Response:
    conflict = Conflict(**page.filled("paper", "reviewer", "reason"))
    records.save(page.context, scope, CONFLICTS, [conflict])
    return _back(scope)


@router.post("/clear")
def clear_conflict(scope: ScopeDep, page: PageDep) -> Response:
    records.save(page.context, scope, CLEARED, [Pair(**page.filled("paper", "reviewer"))])
    return _back(scope)


@router.post("/reopen")
def reopen_conflict(scope: ScopeDep, page: PageDep) -> Response:
    pair = Pair(**page.filled("paper", "reviewer"))
    records.delete(page.context, scope, CLEARED, pair.model_dump())
    return _back(scope)


@router.post("/identity")
def settle_identity(scope: ScopeDep, page: PageDep) -> Response:
    """Merges or splits, having first shown what would move."""
    fields = page.filled("reviewer", "same_as")
    dry_run = not page.field("confirmed")
    if "same_as" in fields:
        moved = people.merge(page.context, scope, Merge(**fields, dry_run=dry_run))
    else:
        moved = people.split(page.context, scope, Split(**fields, dry_run=dry_run))
    return page.render("identity", scope, moved=moved, fields=fields) if dry_run else _back(scope)


def _back(scope: Scope) -> Response:
    return redirect(f"/conferences/{scope.conference}/conflicts")
