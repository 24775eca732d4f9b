"""Conferences."""

from typing import Any

from fastapi import Response
from fastapi.responses import HTMLResponse

from peerage.services.gateway import report
from peerage.services.gateway.access import KeyDep, ScopeDep, api_router
from peerage.services.gateway.paging import PagingDep
from peerage.services.gateway.posts import PostDep, Reply
from peerage.shared import schema
from peerage.shared.api.resources import (
    Conference,
    ConferenceChange,
    Inventory,
    NewConference,
    Page,
)
from peerage.shared.catalogue import conferences
from peerage.shared.database import Tx, now
from peerage.shared.ids import new_id
from peerage.shared.service import BackendDep

router = api_router("/v1/conferences", "conferences")


@router.post("", status_code=201, response_model=Conference)
def create_conference(new: NewConference, post: PostDep) -> Response:
    values = {"name": new.name, "settings": new.settings.chosen()}

    def act(tx: Tx) -> Reply:
        identity = {"id": new_id("conf"), "organisation_id": post.key.organisation}
        tx.execute(schema.conferences.insert().values(**identity, **values, created_at=now()))
        return Reply(_get(tx, identity["id"]), 201, f"/v1/conferences/{identity['id']}")

    return post.answer(values, act)


@router.get("")
def list_conferences(key: KeyDep, backend: BackendDep, paging: PagingDep) -> Page[Conference]:
    with backend.database.read() as tx:
        ours = schema.conferences.select().filter_by(organisation_id=key.organisation)
        return paging.page(tx, ours, ["id"], _view)


@router.get("/{conference}")
def get_conference(scope: ScopeDep, backend: BackendDep) -> Conference:
    with backend.database.read() as tx:
        return _get(tx, scope.conference)


@router.patch("/{conference}")
def change_conference(change: ConferenceChange, scope: ScopeDep, backend: BackendDep) -> Conference:
    with backend.database.write() as tx:
        conferences.update(tx, scope, change.name, change.settings.chosen())
        return _get(tx, scope.conference)


@router.get("/{conference}/inventory")
def get_inventory(scope: ScopeDep, backend: BackendDep) -> Inventory:
    with backend.database.read() as tx:
        return conferences.inventory(tx, scope)


@router.get("/{conference}/report.html", response_class=HTMLResponse)
def get_report(scope: ScopeDep, backend: BackendDep) -> Response:
    """One self-contained page on the latest results."""
    with backend.database.read() as tx:
        page = report.render(tx, scope)
    return HTMLResponse(page, headers={"Content-Security-Policy": report.POLICY})


def _get(tx: Tx, conference: str) -> Conference:
    return _view(tx.execute(schema.conferences.select().filter_by(id=conference)).one())


def _view(row: Any) -> Conference:
    return Conference.model_validate(row, from_attributes=True)
