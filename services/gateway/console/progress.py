"""Who is late, and which papers need attention. An area chair sees their own papers."""

from fastapi import Response

from peerage.services.gateway.actions import memberships
from peerage.services.gateway.console.page_context import MemberRoute, PageDep, router_for
from peerage.services.gateway.http import downloads
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.rpc import AskDep
from peerage.shared.api.progress import HowFar, OwedReview, Progress
from peerage.shared.errors import NotFoundError
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.records import pairs
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments

router = router_for(MemberRoute, "/conferences/{conference}/progress")
ROUTERS = [router]


@router.get("")
def show_progress(scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep) -> Response:
    progress = _progress(scope, viewer, page, ask)
    with page.read() as tx:
        participants = participants_of(tx, scope)
    return page.render("progress", scope, progress=progress, participants=participants)


@router.get("/owed.csv")
def download_owed(scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep) -> Response:
    progress = _progress(scope, viewer, page, ask)
    rows = (list(each.model_dump().values()) for each in (progress.owed if progress else ()))
    return downloads.attachment("owed.csv", csv_chunks(list(OwedReview.model_fields), rows))


def _progress(scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep) -> Progress | None:
    """Returns the caller's part, or None if nothing is assigned yet."""
    with page.read() as tx:
        only = None
        if not page.caller.organizer:
            only = sorted(memberships.chaired_papers(tx, scope, page.caller))
            if not only:
                raise NotFoundError("You are not the area chair of any paper here.")
        given = pairs.proposed(tx, scope) or pairs.assigned(tx, scope)
        if not (given or assignments.current(tx, scope.conference)):
            return None
    return ask(HowFar(only=only, hidden=sorted(viewer.screen.hidden)))
