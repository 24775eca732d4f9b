"""Watching jobs. A member sees only those that they started."""

import re

from fastapi import Response

from peerage.services.gateway import job_views
from peerage.services.gateway.access import ScopeDep
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.visit import (
    MemberRoute,
    OrganizerRoute,
    Visit,
    VisitDep,
    redirect,
    router_for,
)
from peerage.services.gateway.paths import PathId
from peerage.shared import schema
from peerage.shared.api.resources import Job
from peerage.shared.errors import NotFoundError
from peerage.shared.jobs import lifecycle
from peerage.shared.scope import Scope

organizers, members = router_for(OrganizerRoute), router_for(MemberRoute, "/jobs/{job}")
ROUTERS = [organizers, members]

_OUR_PAGE = re.compile(r"/(conferences|me)[\w/%.~?=&-]*", re.ASCII)


@organizers.get("/conferences/{conference}/jobs")
def show_jobs(scope: ScopeDep, visit: VisitDep, listing: ListingDep) -> Response:
    with visit.read() as tx:
        query = schema.jobs.select().filter_by(conference_id=scope.conference, parent_id=None)
        listing.of(tx, query, ["-created_at", "kind", "state"], ["kind", "state"])
        jobs = [job_views.view(tx, row) for row in listing.rows]
    return visit.page("jobs", scope, listing=listing, jobs=jobs)


@members.get("")
def show_job(job: PathId, visit: VisitDep, then: str = "") -> Response:
    found, then = _theirs(visit, job), then if _OUR_PAGE.fullmatch(then) else ""
    if found.state == "succeeded" and then:
        return redirect(then)
    return visit.page(
        "job", Scope(visit.caller.organisation, found.conference), job=found, then=then
    )


@members.get("/progress")
def get_progress(job: PathId, visit: VisitDep) -> dict[str, object]:
    found = _theirs(visit, job)
    return {
        "finished": found.finished,
        "progress": found.progress,
        "step": found.step or found.state,
    }


@organizers.post("/jobs/{job}/cancel")
def cancel_job(job: PathId, visit: VisitDep) -> Response:
    conference = _theirs(visit, job).conference
    with visit.write() as tx:
        lifecycle.cancel(tx, conference, job)
    return redirect(f"/jobs/{job}")


@organizers.post("/jobs/{job}/retry")
def retry_job(job: PathId, visit: VisitDep) -> Response:
    with visit.read() as tx:
        scope, order = job_views.again(tx, visit.caller, job)
    return visit.start(scope, order, visit.field("then"))


def _theirs(visit: Visit, job: str) -> Job:
    with visit.read() as tx:
        row = job_views.find(tx, visit.caller, job)
        if not visit.account.organizer and row.requested_by != visit.caller.id:
            raise NotFoundError(f"There is no job {job!r}.")
        return job_views.view(tx, row)
