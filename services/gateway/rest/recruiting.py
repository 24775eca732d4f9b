"""Prospects, the forecast, looking for recruits, and invitations."""

from typing import Annotated

from fastapi import Body, Request, Response

from peerage.services.gateway.actions import recruiting
from peerage.services.gateway.http import invitee_downloads, transfers
from peerage.services.gateway.http.access import AskDep, ContextDep, ScopeDep, ScreenDep
from peerage.services.gateway.http.paths import PathId, site_of
from peerage.services.gateway.rest.idempotency import STARTS_JOB, PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.base import IN_PARTS
from peerage.shared.api.recruiting import (
    Forecast,
    ForecastQuery,
    Prospect,
    ProspectAnswers,
    ProspectInvitations,
    RecruitingSettings,
    StoredProspect,
)
from peerage.shared.api.resources import Invited, Page, Saved
from peerage.shared.records import prospect_pool, queries
from peerage.shared.storage import schema

router = api_router(CONFERENCE, "recruiting")


@router.get("/forecast")
def get_forecast(ask: AskDep, screen: ScreenDep) -> Forecast:
    """Whether today's committee is large enough. It needs no papers, and follows the answers."""
    return ask(ForecastQuery(hidden=screen.hidden))


@router.post("/recruitments", **STARTS_JOB)
def recruit(scope: ScopeDep, post: PostDep, settings: RecruitingSettings | None = None) -> Response:
    """Find the gaps, the prospects who would help most, and the authors' unmet duties."""
    given = settings or RecruitingSettings()
    return post.start(given.chosen(), lambda: recruiting.start(post.context, scope, given))


@router.post("/prospects", response_model=Saved)
def save_prospects(
    records: Annotated[list[Prospect], IN_PARTS, Body()], scope: ScopeDep, post: PostDep
) -> Response:
    """Add prospects, or change the given fields. All are saved, or none."""
    sent = [record.model_dump(mode="json", exclude_unset=True) for record in records]
    return post.answer(sent, lambda: Reply(recruiting.save(post.context, scope, records)))


@router.get("/prospects")
def list_prospects(scope: ScopeDep, screen: ScreenDep, paging: PagingDep) -> Page[StoredProspect]:
    """The chair's list, and everybody else who has been invited."""
    with paging.backend.database.read() as tx:
        pool = prospect_pool.listed(tx, scope, screen.hidden)
        query = queries.pairs(scope, schema.prospects).with_only_columns(schema.prospects.c.id)
        return paging.page(tx, query, ["id"], lambda row: pool[row.id].shown())


@router.delete("/prospects/{prospect}", status_code=204)
def delete_prospect(prospect: PathId, scope: ScopeDep, context: ContextDep) -> None:
    """Erase a prospect with their answer, so that they can be proposed again."""
    recruiting.delete(context, scope, prospect)


@router.post("/prospect-invitations", response_model=Invited)
def invite_prospects(
    invitations: ProspectInvitations, request: Request, scope: ScopeDep, post: PostDep
) -> Response:
    """Invite prospects, and draft their letters. Nothing is sent until you send the mailing."""
    site = site_of(request)
    return post.answer(
        invitations, lambda: Reply(recruiting.invite(post.context, scope, invitations, site))
    )


@router.post("/prospect-answers", response_model=Saved)
def record_answers(answers: ProspectAnswers, scope: ScopeDep, post: PostDep) -> Response:
    return post.answer(
        answers, lambda: Reply(recruiting.record_answers(post.context, scope, answers))
    )


router.get("/invitees", **transfers.SENDS_FILE)(invitee_downloads.download_invitees)
