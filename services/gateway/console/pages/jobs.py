"""Watching jobs. A member sees only those that they started."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from fastapi import Response

from peerage.services.gateway.actions import jobs, permissions, retries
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
from peerage.services.gateway.reporting import (
    hidden_jobs,
    job_views,
)
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.records.screens import Screen
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx

organizers = router_for(OrganizerRoute)
members = router_for(MemberRoute, "/jobs/{job}")
ROUTERS = [organizers, members]

_PURPOSES = {
    Kind.HARVEST: "Fetching publications",
    Kind.PREPARATION: "Preparing new texts for scoring",
    Kind.SCORES: "Scoring expertise",
    Kind.EVALUATION: "Comparing models",
    Kind.ELICITATION: "Choosing papers to rate",
    Kind.DECISIONS: "Ranking the papers",
    Kind.OVERRIDE: "A chair's decision",
}


class NamedJob(NamedTuple):
    """What a list says of a job."""

    id: str
    kind: str
    state: str
    created_at: datetime
    name: str
    by: str


def named(tx: Tx, viewer: Viewer, *conditions: Any) -> list[NamedJob]:
    """Returns those of a conference's jobs that no other job started, the oldest first."""
    table, accounts, keys = schema.jobs.c, schema.accounts, schema.api_keys
    is_check = sa.case((table.kind == Kind.IMPORT, table.request["dry_run"].as_boolean()))
    by: sa.ColumnElement[str] = sa.func.coalesce(accounts.c.email, "API key " + keys.c.name, "")
    if viewer.screen:  # Who revises what would tell who looks after a hidden paper.
        by = sa.case((table.kind.in_(hidden_jobs.KINDS), ""), else_=by)
    query = (
        sa.select(*table["id", "kind", "state", "created_at", "name"])
        .add_columns(is_check.label("is_check"), by.label("by"))
        .outerjoin_from(schema.jobs, accounts, accounts.c.id == table.requested_by)
        .outerjoin(keys, keys.c.id == table.requested_by)
        .where(table.conference_id == viewer.scope.conference, table.parent_id.is_(None))
        .where(table.id.not_in(hidden_jobs.ids(tx, viewer.scope, viewer.screen)))
    )
    return [
        NamedJob(row.id, row.kind, row.state, row.created_at, _name(row, viewer.screen), row.by)
        for row in tx.execute(query.where(*conditions).order_by(table.id))
    ]


def under_way(tx: Tx, viewer: Viewer) -> list[tuple[NamedJob, Job]]:
    return _with_views(tx, viewer, named(tx, viewer, schema.jobs.c.finished_at.is_(None))[:10])


@organizers.get("/conferences/{conference}/jobs")
def show_jobs(scope: ScopeDep, viewer: ViewerDep, page: PageDep, listing: ListingDep) -> Response:
    with page.read() as tx:
        columns = ["name", "kind", "state", "by"]
        listing.load(named(tx, viewer), ["-created_at", *columns], columns)
        shown_jobs = _with_views(tx, viewer, listing.rows)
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
        viewer = Viewer(scope, permissions.screen_for(tx, page.caller, scope), page.context.blobs)
        found = named(tx, viewer, schema.jobs.c.id == job)
    name = found[0].name if found else job_view.kind.capitalize()
    return page.render("job", scope, job=job_view, name=name, then=then)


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
    again = retries.retry(page.context, job)
    with page.read() as tx:
        name = job_views.find(tx, page.caller, job).name
    # What the first job's form meant to tell, or to undo, is not true of this one.
    then = with_query(page.field("then").replace(job, again.id), done="")
    return page.watch(again, then, name)


def _name(job: Row, screen: Screen) -> str:
    if job.name and not screen:
        return str(job.name)
    return "Check of files" if job.is_check else _PURPOSES.get(job.kind, job.kind.capitalize())


def _with_views(tx: Tx, viewer: Viewer, some: list[NamedJob]) -> list[tuple[NamedJob, Job]]:
    query = schema.jobs.select().where(schema.jobs.c.id.in_([job.id for job in some]))
    views = {row.id: job_views.view(tx, row, viewer.screen) for row in tx.execute(query).all()}
    return [(job, views[job.id]) for job in some]


def _visible_job(page: PageContext, job: str) -> Job:
    """Returns a job if the caller may see it: an organizer any, and a member their own."""
    with page.read() as tx:
        row = job_views.find(tx, page.caller, job)
        if not page.caller.organizer and row.requested_by != page.caller.id:
            raise NotFoundError(f"There is no job {job!r}.")
        return job_views.get(tx, page.caller, job)
