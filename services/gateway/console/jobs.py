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
from peerage.services.gateway.http.access import ScopeDep, ScreenDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.storage import schema

organizers = router_for(OrganizerRoute)
members = router_for(MemberRoute, "/jobs/{job}")
ROUTERS = [organizers, members]

_CONSOLE_PATH = re.compile(r"/(conferences|me)[\w/%.~?=&-]*", re.ASCII)


@organizers.get("/conferences/{conference}/jobs")
def show_jobs(scope: ScopeDep, screen: ScreenDep, page: PageDep, listing: ListingDep) -> Response:
    with page.read() as tx:
        query = schema.jobs.select().filter_by(conference_id=scope.conference, parent_id=None)
        listing.load(tx, query, ["-created_at", "kind", "state"], ["kind", "state"])
        jobs = [job_views.view(tx, row, screen) for row in listing.rows]
    return page.render("jobs", scope, listing=listing, jobs=jobs)


@members.get("")
def show_job(job: PathId, page: PageDep, then: str = "") -> Response:
    job_view = _visible_job(page, job)
    if not _CONSOLE_PATH.fullmatch(then):
        then = ""
    if job_view.state == "succeeded" and then:
        return redirect(then)
    return page.render(
        "job", Scope(page.caller.organisation, job_view.conference), job=job_view, then=then
    )


@members.get("/progress")
def get_progress(job: PathId, page: PageDep) -> dict[str, object]:
    job_view = _visible_job(page, job)
    return {
        "finished": job_view.finished,
        "progress": job_view.progress,
        "step": job_view.step or job_view.state,
    }


@organizers.post("/jobs/{job}/cancel")
def cancel_job(job: PathId, page: PageDep) -> Response:
    job_actions.cancel(page.context, job)
    return redirect(f"/jobs/{job}")


@organizers.post("/jobs/{job}/retry")
def retry_job(job: PathId, page: PageDep) -> Response:
    return watch(retries.retry(page.context, job), page.field("then"))


def _visible_job(page: PageContext, job: str) -> Job:
    """Returns a job if the caller may see it: an organizer any, and a member their own."""
    with page.read() as tx:
        row = job_views.find(tx, page.caller, job)
        if not page.caller.organizer and row.requested_by != page.caller.id:
            raise NotFoundError(f"There is no job {job!r}.")
        return job_views.get(tx, page.caller, job)
