"""The pages that list conferences, show how far each has come, and offer its exports."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import access, conferences, imports, stages
from peerage.services.gateway.actions.permissions import reachable
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.page_context import (
    OrganizerRoute,
    PageDep,
    redirect,
    router_for,
    watch,
)
from peerage.services.gateway.http import downloads
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting import job_views, run_views
from peerage.shared.api.extensions import PLATFORMS
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ExportRequest, Inventory, NewConference
from peerage.shared.errors import BadInputError, NotFoundError
from peerage.shared.identity import owners
from peerage.shared.records import inventory
from peerage.shared.results import runs
from peerage.shared.runtime.jobs import specs
from peerage.shared.storage import schema

router = router_for(OrganizerRoute, "/conferences")
ROUTERS = [router]

_EXPORTS_LISTED = 10


@router.get("")
def show_conferences(page: PageDep, listing: ListingDep) -> Response:
    with page.read() as tx:
        listing.load(tx, reachable(page.caller), ["-created_at", "name"], ["name"])
    return page.render("conferences", listing=listing)


@router.post("")
def create_conference(page: PageDep) -> Response:
    conference = conferences.create(page.context, NewConference(name=page.field("name")))
    return redirect(f"/conferences/{conference.id}")


@router.post("/sample")
def load_sample(page: PageDep) -> Response:
    job = imports.load_sample(page.context)
    return watch(job, f"/conferences/{job.conference}")


@router.get("/{conference}")
def show_conference(scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        contents = inventory.load(tx, scope, viewer.screen.hidden)
        latest = {
            kind: run_views.latest(tx, viewer, kind)
            for kind in (Kind.SCORES, Kind.ASSIGNMENT, Kind.DECISIONS)
        }
        is_owner = owners.of_conference(tx, scope.conference) == page.caller.id
    next_step = _next_step(contents, latest)
    return page.render(
        "conference", scope, inventory=contents, next=next_step, is_owner=is_owner, **latest
    )


@router.post("/{conference}/owner")
def hand_over(scope: ScopeDep, page: PageDep) -> Response:
    access.hand_over(page.context, scope, page.field("email"))
    return redirect(f"/conferences/{scope.conference}")


@router.post("/{conference}/delete")
def delete_conference(scope: ScopeDep, page: PageDep) -> Response:
    if page.field("confirm") != "delete":
        raise BadInputError("Type the word delete to confirm. Nothing was changed.")
    conferences.delete(page.context, scope)
    return redirect("/conferences")


@router.get("/{conference}/exports")
def show_exports(scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        kinds = Kind.EXPORT, Kind.ASSIGNMENT, Kind.DECISIONS, Kind.SCORES
        export, *results = (run_views.latest(tx, viewer, kind) for kind in kinds)
        current = runs.current(tx, scope.conference, Kind.ASSIGNMENT)
        latest = tx.execute(runs.of_kind(scope.conference, Kind.EXPORT).limit(_EXPORTS_LISTED))
        exports = [row for row in latest if runs.SENT in row.blobs]
        earlier = tx.execute(
            runs.of_kind(scope.conference, Kind.ASSIGNMENT).with_only_columns(
                schema.runs.c.id, schema.runs.c.created_at
            )
        ).all()
    return page.render(
        "exports",
        scope,
        export=export,
        results=[result for result in results if result],
        earlier=earlier,
        current=current.id if current else None,
        exports=exports,
        platforms={name: platform.title for name, platform in PLATFORMS.items()},
    )


@router.post("/{conference}/exports")
def export(scope: ScopeDep, page: PageDep) -> Response:
    request = ExportRequest(**page.filled("platform", "changes_since"))
    return watch(stages.export(page.context, scope, request), page.request.url.path)


@router.get("/{conference}/files/{run}/{name}")
def download(run: PathId, name: PathId, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        kind = specs.SPECS[job_views.find(tx, page.caller, run).kind].run
    if kind is None:
        raise NotFoundError(f"The conference has no run {run!r}.")
    return downloads.run_file(page.context.backend, viewer, kind, run, name)


router.get("/{conference}/report.html")(downloads.get_report)
router.get("/{conference}/found-conflicts.csv")(downloads.download_found_conflicts)


def _next_step(contents: Inventory, latest: dict[Kind, Any]) -> tuple[str, str]:
    """Returns the page that the organizer should go to next, and what to do there."""
    assignment = latest[Kind.ASSIGNMENT]
    steps = [
        (not contents.stages, "import", "Import papers and reviewers"),
        ("scoring" in contents.stages and not latest[Kind.SCORES], "expertise", "Score expertise"),
        ("matching" in contents.stages and not assignment, "assignment", "Assign reviewers"),
        (assignment and assignment.stale, "assignment", "Bring the assignment up to date"),
        (assignment and assignment.shortage, "assignment", "Resolve the shortage of reviewers"),
        (
            not contents.counts["reviews"],
            "exports",
            "Export the assignment, then import the reviews",
        ),
        (not latest[Kind.DECISIONS], "decisions", "Rank the papers"),
        (latest[Kind.DECISIONS] and latest[Kind.DECISIONS].stale, "decisions", "Decide again"),
    ]
    due = ((page, advice) for is_due, page, advice in steps if is_due)
    return next(due, ("decisions", "Go through the discussion list, then export"))
