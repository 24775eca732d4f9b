"""The progress of reviewing: who still owes which reviews."""

from peerage.services.gateway.http.access import AskDep, ScreenDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.progress import Progress, ProgressQuery, ProgressRequest

router = api_router(CONFERENCE, "progress")


@router.get("/progress")
def check_progress(screen: ScreenDep, ask: AskDep) -> Progress:
    """Who owes which reviews, who could step in, and the papers that need attention."""
    return ask(ProgressQuery(hidden=sorted(screen.hidden)))


@router.post("/progress")
def check_progress_of_pairs(given: ProgressRequest, screen: ScreenDep, ask: AskDep) -> Progress:
    """Who owes which reviews under the given pairs, in place of the stored assignment."""
    return ask(ProgressQuery(pairs=given.pairs, hidden=sorted(screen.hidden)))
