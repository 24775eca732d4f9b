"""Conferences."""

from fastapi import Response
from fastapi.responses import HTMLResponse

from peerage.services.gateway.actions import conferences
from peerage.services.gateway.actions.permissions import reachable
from peerage.services.gateway.http import downloads
from peerage.services.gateway.http.access import CallerDep, ContextDep, ScopeDep, ScreenDep
from peerage.services.gateway.rest.idempotency import PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import api_router
from peerage.shared.api.resources import (
    Conference,
    ConferenceChange,
    Inventory,
    NewConference,
    Page,
)
from peerage.shared.records import inventory
from peerage.shared.runtime.service import BackendDep

router = api_router("/v1/conferences", "conferences")


@router.post("", status_code=201, response_model=Conference)
def create_conference(new: NewConference, post: PostDep) -> Response:
    def act() -> Reply:
        conference = conferences.create(post.context, new)
        return Reply(conference, 201, f"/v1/conferences/{conference.id}", conference.id)

    return post.answer(new.model_dump(exclude_unset=True), act)


@router.get("")
def list_conferences(caller: CallerDep, backend: BackendDep, paging: PagingDep) -> Page[Conference]:
    with backend.database.read() as tx:
        return paging.page(tx, reachable(caller), ["id"], conferences.view)


@router.get("/{conference}")
def get_conference(scope: ScopeDep, backend: BackendDep) -> Conference:
    with backend.database.read() as tx:
        return conferences.get(tx, scope.conference)


@router.patch("/{conference}")
def change_conference(given: ConferenceChange, scope: ScopeDep, context: ContextDep) -> Conference:
    return conferences.change(context, scope, given)


@router.delete("/{conference}", status_code=204)
def delete_conference(scope: ScopeDep, context: ContextDep) -> None:
    """Erase it, with its files, jobs and results. Archives stay with their people."""
    conferences.delete(context, scope)


@router.get("/{conference}/inventory")
def get_inventory(scope: ScopeDep, screen: ScreenDep, backend: BackendDep) -> Inventory:
    with backend.database.read() as tx:
        return inventory.load(tx, scope, screen.hidden)


router.get("/{conference}/found-conflicts.csv", **downloads.SENDS_CSV)(
    downloads.download_found_conflicts
)
router.get("/{conference}/report.html", response_class=HTMLResponse)(downloads.get_report)
