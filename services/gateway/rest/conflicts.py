"""The conflicts of interest that were found, and committee members who are listed twice."""

from typing import Annotated

from fastapi import Body, Response

from peerage.services.gateway.actions import identities, questions
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import (
    CallerDep,
    ContextDep,
    ScopeDep,
    ScreenDep,
    ViewerDep,
)
from peerage.services.gateway.reporting import conflict_views, question_views
from peerage.services.gateway.rest.idempotency import PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.conflicts import Doubts, FoundConflict, Merge, Moved, Split
from peerage.shared.api.questions import Answered, OpenQuestions, Same
from peerage.shared.api.resources import Page
from peerage.shared.domain.conflicts.evidence import Certainty
from peerage.shared.domain.fields import Id
from peerage.shared.runtime.service import BackendDep

router = api_router(CONFERENCE, "people")


@router.get("/found-conflicts")
def list_found_conflicts(
    scope: ScopeDep,
    screen: ScreenDep,
    paging: PagingDep,
    certainty: Certainty | None = None,
    paper: Id | None = None,
    reviewer: Id | None = None,
) -> Page[FoundConflict]:
    """Save a suspected pair to `conflicts` to confirm it, or to `cleared` to dismiss it."""
    wanted = conflict_views.Selection(screen, certainty, paper, reviewer)
    with paging.backend.database.read() as tx:
        return conflict_views.ConflictList(tx, scope, wanted).page(paging.cursor, paging.limit)


@router.get("/questions")
def list_questions(viewer: ViewerDep, caller: CallerDep, paging: PagingDep) -> OpenQuestions:
    """One question for each cause of suspicion. Those that bear on the assignment come first."""
    with paging.backend.database.read() as tx:
        return question_views.page(tx, viewer, caller, paging.limit, paging.cursor)


router.get("/questions.csv", **transfers.SENDS_CSV)(transfers.download_questions)


@router.get("/same")
def list_answers(viewer: ViewerDep, backend: BackendDep) -> list[Same]:
    """The answers that were given, from the latest."""
    with backend.database.read() as tx:
        return question_views.answers(tx, viewer)


@router.post("/same", response_model=Answered)
def answer_questions(
    answers: Annotated[list[Same], Body(max_length=10_000)], scope: ScopeDep, post: PostDep
) -> Response:
    """Say whether two institutions, domains or people are the same, for later papers too."""
    return post.answer(answers, lambda: Reply(questions.answer(post.context, scope, answers)))


@router.delete("/institutions", status_code=204)
def remove_registry(scope: ScopeDep, context: ContextDep) -> None:
    """Remove the registry of institutions that was imported as institutions.json."""
    questions.remove_registry(context, scope)


@router.get("/doubts")
def get_doubts(scope: ScopeDep, backend: BackendDep) -> Doubts:
    """What could not be checked for conflicts, and who may be on the committee twice."""
    with backend.database.read() as tx:
        return conflict_views.doubts(tx, scope)


@router.post("/merges", response_model=Moved)
def merge_people(request: Merge, scope: ScopeDep, post: PostDep) -> Response:
    """Record that two members are one person, in all conferences. A split undoes that."""
    return post.answer(request, lambda: Reply(identities.merge(post.context, scope, request)))


@router.post("/splits", response_model=Moved)
def split_person(request: Split, scope: ScopeDep, post: PostDep) -> Response:
    """Make a member a separate person, which also dismisses a suspected duplicate."""
    return post.answer(request, lambda: Reply(identities.split(post.context, scope, request)))
