"""Who is late, and which papers need attention. An area chair sees their own papers."""

from fastapi import Response

from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep
from peerage.services.gateway.console.toolkit.routes import MemberRoute, router_for
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import AskDep, ScopeDep, ViewerDep
from peerage.services.gateway.readers import memberships
from peerage.shared.api.progress import OwedReview, Progress, ProgressQuery
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.records import pairs
from peerage.shared.results import runs
from peerage.shared.storage.database import Tx

router = router_for(MemberRoute, "/conferences/{conference}/progress")


@router.get("")
def show_progress(
    scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep, listing: ListingDep
) -> Response:
    with page.read() as tx:
        _own_papers(tx, scope, page)
        with_slow_parts = page.wants_slow_parts(tx, scope)
    progress = _progress(scope, viewer, page, ask) if with_slow_parts else None
    columns = ["name", "paper", "title"]
    listing.load(progress.owed if progress else (), columns, [*columns, "reviewer", "email"])
    return page.render(
        "progress", scope, progress=progress, listing=listing, with_slow_parts=with_slow_parts
    )


@router.get("/owed.csv")
def download_owed(scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep) -> Response:
    progress = _progress(scope, viewer, page, ask)
    rows = (list(each.model_dump().values()) for each in (progress.owed if progress else ()))
    return transfers.attachment("owed.csv", csv_chunks(list(OwedReview.model_fields), rows))


def _progress(scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep) -> Progress | None:
    """Returns the progress of the papers that the caller may see, or None before any assignment."""
    with page.read() as tx:
        only = _own_papers(tx, scope, page)
        given = pairs.proposed(tx, scope) or pairs.assigned(tx, scope)
        if not (given or runs.ASSIGNMENT.current(tx, scope.conference)):
            return None
    return ask(ProgressQuery(only=only, hidden=sorted(viewer.screen.hidden)))


def _own_papers(tx: Tx, scope: Scope, page: PageContext) -> list[str] | None:
    """Returns the papers that a member chairs, or None for an organizer."""
    if page.caller.organizer:
        return None
    if not (papers := memberships.chaired_papers(tx, scope, page.caller)):
        raise NotFoundError("You are not the area chair of any paper here.")
    return sorted(papers)
