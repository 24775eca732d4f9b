"""Expertise scores of single papers and reviewers, and the evidence behind them."""

from typing import Annotated

from fastapi import Query, Response

from peerage.services.gateway.http.access import AskDep, ScreenDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.http.screening import ONLY_READS
from peerage.services.gateway.rest.idempotency import PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.expertise import (
    Explanation,
    ExplanationQuery,
    RankedPair,
    Ranking,
    ScoreRequest,
    ScoreTable,
    Topics,
    TopicsQuery,
)
from peerage.shared.api.records import Role
from peerage.shared.api.resources import Page
from peerage.shared.domain.fields import Id

router = api_router(CONFERENCE, "expertise")

RunId = Annotated[Id | None, Query(description="A scores run. By default the current scores.")]


@router.get("/papers/{paper}/reviewers")
def rank_reviewers(
    paper: PathId, ask: AskDep, paging: PagingDep, role: Role = "reviewer", run: RunId = None
) -> Page[RankedPair]:
    """A paper's reviewers from the highest score, except any in conflict with it."""
    return ask(Ranking(paper=paper, role=role, run=run, cursor=paging.cursor, limit=paging.limit))


@router.get("/reviewers/{reviewer}/papers")
def rank_papers(
    reviewer: PathId, ask: AskDep, screen: ScreenDep, paging: PagingDep, run: RunId = None
) -> Page[RankedPair]:
    """A reviewer's papers from the highest score, except any that they are in conflict with."""
    return ask(
        Ranking(
            reviewer=reviewer,
            run=run,
            hidden=screen.hidden,
            cursor=paging.cursor,
            limit=paging.limit,
        )
    )


@router.get("/papers/{paper}/reviewers/{reviewer}")
def explain_score(paper: PathId, reviewer: PathId, ask: AskDep, run: RunId = None) -> Explanation:
    """The closest publications, and the words that count most for the pair's score."""
    return ask(ExplanationQuery(paper=paper, reviewer=reviewer, run=run))


@router.get("/reviewers/{reviewer}/topics")
def suggest_topics(reviewer: PathId, ask: AskDep) -> Topics:
    """The words that are most characteristic of the reviewer's publications."""
    return ask(TopicsQuery(reviewer=reviewer))


@router.post("/score-requests", response_model=ScoreTable, openapi_extra=ONLY_READS)
def request_scores(
    request: ScoreRequest, ask: AskDep, screen: ScreenDep, post: PostDep
) -> Response:
    """The scores of these papers by these reviewers."""
    screen.require_open(*request.papers)
    table = ask(request)
    return post.answer(request, lambda: Reply(table))
