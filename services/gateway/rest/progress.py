"""How far the reviewing is."""

from peerage.services.gateway.http.access import ScreenDep
from peerage.services.gateway.http.rpc import AskDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.progress import HowFar, Progress, ProgressRequest

router = api_router(CONFERENCE, "progress")


@router.get("/progress")
def check_progress(screen: ScreenDep, ask: AskDep) -> Progress:
    """Who owes which reviews, who could step in, and the papers that need attention."""
    return ask(HowFar(hidden=sorted(screen.hidden)))


@router.post("/progress")
def check_progress_of_pairs(given: ProgressRequest, screen: ScreenDep, ask: AskDep) -> Progress:
    """The same, of an assignment that is not stored here. It changes nothing."""
    return ask(HowFar(pairs=given.pairs, hidden=sorted(screen.hidden)))
