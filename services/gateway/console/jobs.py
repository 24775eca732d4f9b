"""Watching jobs. A member sees only those that they started."""

import re

from fastapi import Response

from peerage.services.gateway.actions import jobs as job_actions
from peerage.services.gateway.actions import retries
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.page_context import (
    MemberRoute,
    OrganizerRoute,
    PageContext,
    PageDep,
    redirect,
    router_for,
    watch,
)
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.storage import schema

organizers, members = router_for(OrganizerRoute), router_for(MemberRoute, "/jobs/{job}")
ROUTERS = [organizers, members]

_OUR_PAGE = re.compile(r"/(conferences|me)[\w/%.~?=&-]*", re.ASCII)


@organizers.get("/conferences/{conference}/jobs")
def show_jobs(scope: ScopeDep, page: PageDep, listing: ListingDep) -> Response:
    with page.read() as tx:
        query = schema.jobs.select().filter_by(conference_id=scope.conference, parent_id=None)
        listing.of(tx, query, ["-created_at", "kind", "state"], ["kind", "state"])
        jobs = [job_views.view(tx, row) for row in listing.rows]
    return page.render("jobs", scope, listing=listing, jobs=jobs)


@members.get("")
def show_job(job: PathId, page: PageDep, then: str = "") -> Response:
    found, then = _theirs(page, job), then if _OUR_PAGE.fullmatch(then) else ""
    if found.state == "succeeded" and then:
        return redirect(then)
    return page.render(
        "job", Scope(page.caller.organisation, found.conference), job=found, then=then
    )


@members.get("/progress")
def get_progress(job: PathId, page: PageDep) -> dict[str, object]:
    found = _theirs(page, job)
    return {
        "finished": found.finished,
        "progress": found.progress,
        "step": found.step or found.state,
    }


@organizers.post("/jobs/{job}/cancel")
def cancel_job(job: PathId, page: PageDep) -> Response:
    job_actions.cancel(page.context, job)
    return redirect(f"/jobs/{job}")


@organizers.post("/jobs/{job}/retry")
def retry_job(job: PathId, page: PageDep) -> Response:
    return watch(retries.retry(page.context, job), page.field("then"))


def _theirs(page: PageContext, job: str) -> Job:
    with page.read() as tx:
        row = job_views.find(tx, page.caller, job)
        if not page.caller.organizer and row.requested_by != page.caller.id:
            raise NotFoundError(f"There is no job {job!r}.")
        return job_views.view(tx, row)
