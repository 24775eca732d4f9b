"""The findings of the checks: listing them, their evidence, and settling them."""

from peerage.services.gateway.http.access import ViewerDep
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.extensions import CheckName
from peerage.shared.api.findings import Finding, FindingState, Strength
from peerage.shared.api.resources import Page
from peerage.shared.domain.fields import Id
from peerage.shared.records import findings

router = api_router(CONFERENCE, "findings")


@router.get("/findings")
def list_findings(
    viewer: ViewerDep,
    paging: PagingDep,
    state: FindingState | None = None,
    check: CheckName | None = None,
    strength: Strength | None = None,
    paper: Id | None = None,
) -> Page[Finding]:
    """Strongest first. New papers and reviews are checked in the background as they arrive."""
    query = findings.select(viewer.scope, viewer.screen.hidden, across=True)
    query = findings.having(query, state=state, check=check, strength=strength, paper=paper)
    return paging.of_model(query, findings.ORDER, Finding)
