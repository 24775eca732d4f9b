"""Conferences, and the synthetic sample."""

from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import HTMLResponse

from peerage.services.gateway.actions import conferences, samples
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import CallerDep, ContextDep, ScopeDep, ScreenDep
from peerage.services.gateway.readers import organisation
from peerage.services.gateway.rest.idempotency import STARTS_JOB, PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import api_router
from peerage.shared.api.resources import (
    Conference,
    ConferenceChange,
    Inventory,
    NewConference,
    Page,
    Saved,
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


@router.post("/sample", **STARTS_JOB)
def load_sample(post: PostDep) -> Response:
    """Create a synthetic conference to try things on. The job imports its papers and committee."""
    return post.start(None, lambda: samples.load(post.context))


@router.post("/{conference}/sample-reviews", response_model=Saved)
def receive_sample_reviews(
    scope: ScopeDep,
    post: PostDep,
    late: Annotated[bool, Query(description="Leave a few of the first reviews owed.")] = True,
) -> Response:
    """Have the sample's assigned members write their reviews. Any other conference is refused."""
    return post.answer(None, lambda: Reply(samples.receive_reviews(post.context, scope, late=late)))


@router.get("")
def list_conferences(caller: CallerDep, paging: PagingDep) -> Page[Conference]:
    return paging.of_model(organisation.select_conferences(caller), ["id"], Conference)


@router.get("/{conference}")
def get_conference(scope: ScopeDep, backend: BackendDep) -> Conference:
    with backend.database.read() as tx:
        return organisation.conference(tx, scope.conference)


@router.patch("/{conference}")
def change_conference(given: ConferenceChange, scope: ScopeDep, context: ContextDep) -> Conference:
    return conferences.change(context, scope, given)


@router.delete("/{conference}", status_code=204)
def delete_conference(scope: ScopeDep, context: ContextDep) -> None:
    """Erase the conference with its files, jobs and results. Members' archives are kept."""
    conferences.delete(context, scope)


@router.get("/{conference}/inventory")
def get_inventory(scope: ScopeDep, screen: ScreenDep, backend: BackendDep) -> Inventory:
    with backend.database.read() as tx:
        return inventory.load(tx, scope, screen.hidden)


router.get("/{conference}/found-conflicts.csv", **transfers.SENDS_CSV)(
    transfers.download_found_conflicts
)
router.get("/{conference}/report.html", response_class=HTMLResponse)(transfers.get_report)
