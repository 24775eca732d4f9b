"""The conflicts that were found, and who is who."""

from fastapi import Response

from peerage.services.gateway.actions import people
from peerage.services.gateway.http.access import ScopeDep, ScreenDep
from peerage.services.gateway.reporting import conflict_views
from peerage.services.gateway.rest.idempotency import PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.conflicts import Doubts, FoundConflict, Merge, Moved, Split
from peerage.shared.api.resources import Page
from peerage.shared.domain.conflicts.evidence import Certainty
from peerage.shared.domain.fields import Id
from peerage.shared.runtime.service import BackendDep

router = api_router(CONFERENCE, "people")


@router.get("/found-conflicts")
def list_found_conflicts(
    scope: ScopeDep,
    screen: ScreenDep,
    backend: BackendDep,
    paging: PagingDep,
    certainty: Certainty | None = None,
    paper: Id | None = None,
    reviewer: Id | None = None,
) -> Page[FoundConflict]:
    """Save a suspected pair to `conflicts` to confirm it, or to `cleared` to dismiss it."""
    wanted = conflict_views.Selection(screen, certainty, paper, reviewer)
    with backend.database.read() as tx:
        return conflict_views.page(tx, scope, wanted, paging.cursor, paging.limit)


@router.get("/doubts")
def get_doubts(scope: ScopeDep, backend: BackendDep) -> Doubts:
    """How far conflicts could be checked, and who may be on the committee twice."""
    with backend.database.read() as tx:
        return conflict_views.doubts(tx, scope)


@router.post("/merges", response_model=Moved)
def merge_people(request: Merge, scope: ScopeDep, post: PostDep) -> Response:
    """Make two people one, in all of the organisation's conferences. A split undoes it."""
    return post.answer(
        request.model_dump(), lambda: Reply(people.merge(post.context, scope, request))
    )


@router.post("/splits", response_model=Moved)
def split_person(request: Split, scope: ScopeDep, post: PostDep) -> Response:
    """Make a reviewer a person of their own, or say that a suspected duplicate is none."""
    return post.answer(
        request.model_dump(), lambda: Reply(people.split(post.context, scope, request))
    )
