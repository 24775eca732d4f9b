"""The list of jobs, and a job's progress. A member sees only the jobs that they started."""

from fastapi import Response

from peerage.services.gateway.actions import jobs
from peerage.services.gateway.console.toolkit import rendering
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep
from peerage.services.gateway.console.toolkit.rendering import (
    own_path,
    redirect,
    render,
    with_query,
)
from peerage.services.gateway.console.toolkit.routes import MemberRoute, OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import history
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError

organizers = router_for(OrganizerRoute)
members = router_for(MemberRoute, "/jobs/{job}")

# By the kind of job: the page of its result, under its conference's, with a place for its id.
_RESULTS = {
    Kind.IMPORT: "import?run={}",
    Kind.CHECK: "findings",
    Kind.RECRUITING: "recruit",
    Kind.EXPORT: "exports",
    **dict.fromkeys((Kind.HARVEST, Kind.SCORES, Kind.ELICITATION), "expertise"),
    **dict.fromkeys((Kind.ASSIGNMENT, Kind.REFILL, Kind.SWAP, Kind.ADOPTION), "assignment?run={}"),
    Kind.TRIAL: "assignment/trials/{}",
    **dict.fromkeys((Kind.DECISIONS, Kind.OVERRIDE), "decisions"),
    **dict.fromkeys((Kind.EVALUATION, Kind.AUDIT), "report.html"),
    **dict.fromkeys((Kind.LETTERS, Kind.REMINDERS), "letters/{}"),
}


@organizers.get("/conferences/{conference}/jobs")
def show_jobs(scope: ScopeDep, viewer: ViewerDep, page: PageDep, listing: ListingDep) -> Response:
    with page.read() as tx:
        columns = ["name", "kind", "state", "by"]
        listing.load(history.jobs(tx, viewer), ["-created_at", *columns], columns)
        shown_jobs = history.with_progress(tx, viewer, listing.rows)
    return page.render("jobs", scope, listing=listing, jobs=shown_jobs)


@members.get("")
def show_job(job: PathId, page: PageDep, then: str = "") -> Response:
    job_view, then = _visible_job(page, job), own_path(then)
    if job_view.state == "succeeded" and then:
        return redirect(then)
    scope = Scope(page.caller.organisation, job_view.conference)
    if rendering.is_in_place(page.request):
        status = 422 if job_view.finished else 202
        return render(page.request, "in_place", status, job=job_view, then=then, problem=None)
    with page.read() as tx:
        found = history.jobs(tx, page.context.viewer(tx, scope), id=job)
    name = found[0].name if found else job_view.kind.capitalize()
    result = _RESULTS.get(job_view.kind, "").format(job_view.id)
    return page.render("job", scope, job=job_view, name=name, then=then, result=result)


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
    jobs.cancel(page.context, job)
    return redirect(f"/jobs/{job}")


@organizers.post("/jobs/{job}/retry")
def retry_job(job: PathId, page: PageDep) -> Response:
    again = jobs.retry(page.context, job)
    with page.read() as tx:
        name = job_views.find(tx, page.caller, job).name
    # Drop the first job's message and Undo button, which do not apply to the new job.
    then = with_query(page.field("then").replace(job, again.id), done="")
    return page.watch(again, then, name)


def _visible_job(page: PageContext, job: str) -> Job:
    """Returns a job if the caller may see it: any job for an organizer, their own for a member."""
    with page.read() as tx:
        row = job_views.find(tx, page.caller, job)
        if not page.caller.organizer and row.requested_by != page.caller.id:
            raise NotFoundError(f"There is no job {job!r}.")
        return job_views.get(tx, page.caller, job)
