"""The findings of the checks: listing them, their evidence, and settling them."""

from fastapi import Response
from fastapi.responses import HTMLResponse

from peerage.services.gateway.actions.findings import settle
from peerage.services.gateway.http import evidence, transfers
from peerage.services.gateway.http.access import CallerDep, ScopeDep
from peerage.services.gateway.reporting import finding_views
from peerage.services.gateway.rest.idempotency import PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.edits import Settled
from peerage.shared.api.extensions import CheckName
from peerage.shared.api.findings import Finding, FindingState, Settle, Strength
from peerage.shared.api.resources import Page
from peerage.shared.domain.fields import Id
from peerage.shared.records import findings

router = api_router(CONFERENCE, "findings")


@router.get("/findings")
def list_findings(
    scope: ScopeDep,
    caller: CallerDep,
    paging: PagingDep,
    state: FindingState | None = None,
    check: CheckName | None = None,
    strength: Strength | None = None,
    paper: Id | None = None,
) -> Page[Finding]:
    """Strongest first. New papers and reviews are checked in the background as they arrive."""
    with paging.backend.database.read() as tx:
        query = finding_views.visible(tx, caller, scope)
        query = findings.having(query, state=state, check=check, strength=strength, paper=paper)
        return paging.page(tx, query, findings.ORDER, lambda row: Finding(**row._mapping))


@router.post("/settlements", response_model=Settled)
def settle_findings(request: Settle, scope: ScopeDep, post: PostDep) -> Response:
    """Dismiss findings, desk-reject their papers or set their reviews aside, and get the `undo`."""
    return post.answer(request, lambda: Reply(settle(post.context, scope, request)))


router.get("/findings.csv", **transfers.SENDS_CSV)(evidence.download_findings)
router.get("/findings.html", response_class=HTMLResponse)(evidence.get_findings_page)
router.get("/findings/{finding}/picture.png", **transfers.SENDS_FILE)(evidence.get_finding_picture)
