"""The conferences, where each stands, and its exports."""

import tempfile
from pathlib import Path
from typing import Any

from fastapi import Response

from peerage.services.gateway import job_views, run_views
from peerage.services.gateway.access import ScopeDep, reachable
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.visit import OrganizerRoute, VisitDep, redirect, router_for
from peerage.services.gateway.paths import PathId
from peerage.services.gateway.routes import conferences as api
from peerage.shared import runs, schema
from peerage.shared.api.resources import ExportRequest, Inventory, NewConference
from peerage.shared.catalogue import conferences
from peerage.shared.errors import BadInputError
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.scope import Scope
from peerage.shared.zipstream import zip_chunks

router = router_for(OrganizerRoute, "/conferences")
ROUTERS = [router]


@router.get("")
def show_conferences(visit: VisitDep, listing: ListingDep) -> Response:
    with visit.read() as tx:
        listing.of(tx, reachable(visit.caller), ["-created_at", "name"], ["name"])
    return visit.page("conferences", listing=listing)


@router.post("")
def create_conference(visit: VisitDep) -> Response:
    new = NewConference(name=visit.field("name"))
    with visit.write() as tx:
        made = conferences.create(tx, visit.caller.organisation, new.name, {})
    return redirect(f"/conferences/{made}")


@router.post("/sample")
def load_sample(visit: VisitDep) -> Response:
    from peerage.shared import synthetic

    with tempfile.TemporaryDirectory() as scratch:
        folder = synthetic.generate().write(Path(scratch), pdfs=False)
        files = (
            (path.relative_to(folder).as_posix(), [path.read_bytes()])
            for path in folder.rglob("*.*")
        )
        upload = visit.blobs.put_chunks(zip_chunks(files))
    with visit.write() as tx:
        made = conferences.create(tx, visit.caller.organisation, "Synthetic conference", {})
    order = Order(Kind.IMPORT, {"upload": upload})
    return visit.start(Scope(visit.caller.organisation, made), order, f"/conferences/{made}")


@router.get("/{conference}")
def show_conference(scope: ScopeDep, visit: VisitDep) -> Response:
    with visit.read() as tx:
        held = conferences.inventory(tx, scope)
        latest = {
            kind: run_views.latest(tx, scope, kind)
            for kind in (Kind.SCORES, Kind.ASSIGNMENT, Kind.DECISIONS)
        }
    return visit.page("conference", scope, held=held, next=_next_step(held, latest), **latest)


@router.post("/{conference}/delete")
def delete_conference(scope: ScopeDep, visit: VisitDep) -> Response:
    if visit.field("confirm") != "delete":
        raise BadInputError("Type the word delete to confirm. Nothing was changed.")
    api.delete_conference(scope, visit)
    return redirect("/conferences")


@router.get("/{conference}/exports")
def show_exports(scope: ScopeDep, visit: VisitDep) -> Response:
    with visit.read() as tx:
        kinds = Kind.EXPORT, Kind.ASSIGNMENT, Kind.DECISIONS, Kind.SCORES
        export, *results = (run_views.latest(tx, scope, kind) for kind in kinds)
        earlier = tx.execute(
            runs.of_kind(scope.conference, Kind.ASSIGNMENT).with_only_columns(
                schema.runs.c.id, schema.runs.c.created_at
            )
        ).all()
    return visit.page(
        "exports", scope, export=export, results=[*filter(None, results)], earlier=earlier
    )


@router.post("/{conference}/exports")
def export(scope: ScopeDep, visit: VisitDep) -> Response:
    request = ExportRequest(**visit.filled("platform", "changes_since"))
    return visit.start(scope, Order(Kind.EXPORT, request.model_dump()), visit.request.url.path)


@router.get("/{conference}/files/{run}/{name}")
def download(run: PathId, name: PathId, scope: ScopeDep, visit: VisitDep) -> Response:
    with visit.read() as tx:
        kind = job_views.find(tx, visit.caller, run).kind
    return run_views.download(visit.backend, scope, run_views.kind_of_run(kind), run, name)


router.get("/{conference}/report.html")(api.get_report)
router.get("/{conference}/found-conflicts.csv")(api.download_found_conflicts)


def _next_step(held: Inventory, latest: dict[Kind, Any]) -> tuple[str, str]:
    """The page, and what to do there."""
    assignment = latest[Kind.ASSIGNMENT]
    steps = [
        (not held.stages, "import", "Import papers and reviewers"),
        ("scoring" in held.stages and not latest[Kind.SCORES], "expertise", "Score expertise"),
        ("matching" in held.stages and not assignment, "assignment", "Assign reviewers"),
        (assignment and assignment.shortage, "assignment", "Resolve the shortage of reviewers"),
        (not held.counts["reviews"], "exports", "Export the assignment, then import the reviews"),
        (not latest[Kind.DECISIONS], "decisions", "Rank the papers"),
    ]
    due = ((page, words) for is_due, page, words in steps if is_due)
    return next(due, ("decisions", "Go through the discussion list, then export"))
