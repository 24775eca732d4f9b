"""Conferences."""

from fastapi import Response
from fastapi.responses import HTMLResponse

from peerage.services.gateway import downloads, housekeeping, report
from peerage.services.gateway.access import (
    CallerDep,
    ScopeDep,
    api_router,
    reachable,
    require_whole_organisation,
)
from peerage.services.gateway.changes import ChangeDep
from peerage.services.gateway.paging import PagingDep
from peerage.services.gateway.posts import PostDep, Reply
from peerage.shared import erasure, schema
from peerage.shared.api.resources import (
    Conference,
    ConferenceChange,
    Inventory,
    NewConference,
    Page,
)
from peerage.shared.catalogue import conferences
from peerage.shared.catalogue.roll import conflicts_of
from peerage.shared.database import Row, Tx
from peerage.shared.service import BackendDep
from peerage.shared.spreadsheets import csv_chunks

router = api_router("/v1/conferences", "conferences")


@router.post("", status_code=201, response_model=Conference)
def create_conference(new: NewConference, post: PostDep) -> Response:
    require_whole_organisation(post.caller)

    def act(tx: Tx) -> Reply:
        made = conferences.create(tx, post.caller.organisation, new.name, new.settings.chosen())
        return Reply(_get(tx, made), 201, f"/v1/conferences/{made}", conference=made)

    return post.answer(new.model_dump(exclude_unset=True), act)


@router.get("")
def list_conferences(caller: CallerDep, backend: BackendDep, paging: PagingDep) -> Page[Conference]:
    with backend.database.read() as tx:
        return paging.page(tx, reachable(caller), ["id"], _view)


@router.get("/{conference}")
def get_conference(scope: ScopeDep, backend: BackendDep) -> Conference:
    with backend.database.read() as tx:
        return _get(tx, scope.conference)


@router.patch("/{conference}")
def change_conference(given: ConferenceChange, scope: ScopeDep, change: ChangeDep) -> Conference:
    with change.write() as tx:
        conferences.update(tx, scope, given.name, given.settings.chosen())
        return _get(tx, scope.conference)


@router.delete("/{conference}", status_code=204)
def delete_conference(scope: ScopeDep, change: ChangeDep) -> None:
    """Erase it, with its files, jobs and results. Archives stay with their people."""
    require_whole_organisation(change.caller)
    with change.write() as tx:
        erasure.erase_conference(tx, scope)
    housekeeping.collect(change.backend, scope.organisation)


@router.get(
    "/{conference}/found-conflicts.csv", response_class=Response, responses=downloads.RESPONSES
)
def download_found_conflicts(scope: ScopeDep, backend: BackendDep) -> Response:
    """Every conflict, declared or not, with its reason."""
    with backend.database.read() as tx:
        rows = sorted((*pair, reason) for pair, reason in conflicts_of(tx, scope).items())
    return downloads.attachment(
        "found-conflicts.csv", csv_chunks(("paper", "reviewer", "reason"), rows)
    )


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


def _view(row: Row) -> Conference:
    return Conference.model_validate(row, from_attributes=True)
