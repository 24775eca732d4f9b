"""The pages that make an assignment, show it and revise it."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import revisions, stages
from peerage.services.gateway.console.page_context import (
    OrganizerRoute,
    PageDep,
    redirect,
    router_for,
    watch,
)
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting import comparison, report, run_views, screened
from peerage.shared.api.assignments import Refill
from peerage.shared.api.extensions import OBJECTIVES
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.participants import participants_of
from peerage.shared.records.screens import Screen
from peerage.shared.results import assignments, runs
from peerage.shared.storage.database import Row, Tx

router = router_for(OrganizerRoute, "/conferences/{conference}/assignment")
ROUTERS = [router]

_RUNS_LISTED = 20
_TEXT_FIELDS = (
    "reviewers_per_paper",
    "min_load",
    "area_chairs_per_paper",
    "objective",
    "max_probability",
    "spread",
    "seed",
    "forbid_rings",
    "cover_subjects",
    "min_positive_bids",
    "reserve_share",
    "area_chair_min_load",
    "gap",
    "time_limit",
    "alternates",
)
_OPTIONAL_FIELDS = (
    "max_load",
    "area_chair_max_load",
    "senior_area_chair_max_load",
    "reserve_group",
    "min_paper_score",
)
_TABLES = {
    "group_max": "a group's limit as author = 1",
    "group_min": "a group's limit as author = 1",
    "soft": "a soft rule's price as distinct.region = 0.1",
    "bid_values": "a bid's value as willing = 0.6",
}
_CHECKBOXES = ("no_mutual_reviewing", "allow_shortfall", "keep_proposed")


@router.get("")
def show_assignment(
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    run: str | None = None,
    since: str | None = None,
) -> Response:
    """Shows the current run, or the one that is named. `latest` may be infeasible."""
    screen = viewer.screen
    with page.read() as tx:
        rows = tx.execute(runs.of_kind(scope.conference, Kind.ASSIGNMENT).limit(_RUNS_LISTED)).all()
        current = assignments.current(tx, scope.conference)
        newest = rows[0] if rows else None
        if run == "latest":
            row = newest
        elif run:
            row = assignments.find(tx, scope.conference, run)
        else:
            row = current or newest
        compared = None
        if since and row:
            compared = comparison.compare(tx, scope.conference, since, row.id, screen)
        shown_run: Any = run_views.view(tx, viewer, row) if row else None
        return page.render(
            "assignment",
            scope,
            run=shown_run,
            rows=[_listed(tx, each, screen) for each in rows],
            current=current.id if current else None,
            settings=shown_run.settings if shown_run else queries.settings(tx, scope, {}).matching,
            sources=_sources(tx, scope),
            worst=report.worst_papers(tx, row.id, screen) if row else None,
            participants=participants_of(tx, scope),
            comparison=compared,
            objectives=OBJECTIVES,
        )


@router.post("")
def match(scope: ScopeDep, page: PageDep) -> Response:
    with page.read() as tx:
        weights = {name: page.field(f"weight {name}") or 0 for name in _sources(tx, scope)}
    settings = MatchingSettings.model_validate(
        {
            **page.filled(*_TEXT_FIELDS),
            **{name: page.field(name) or None for name in _OPTIONAL_FIELDS if name in page.form},
            **{name: bool(page.field(name)) for name in _CHECKBOXES},
            **{name: page.table(name, how) for name, how in _TABLES.items() if name in page.form},
            "weights": weights,
            "distinct": page.form.getlist("distinct"),
        }
    )
    return watch_assignment(stages.match(page.context, scope, settings))


@router.post("/{run}/fixes/{number}")
def apply_fix(run: PathId, number: int, scope: ScopeDep, page: PageDep) -> Response:
    return watch_assignment(revisions.apply_fix(page.context, scope, run, number))


@router.post("/{run}/swaps")
def apply_swaps(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    return watch_assignment(revisions.apply_swaps(page.context, scope, run))


@router.post("/{run}/restore")
def restore_assignment(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    revisions.restore(page.context, scope, run, page.field("if_current") or None)
    return redirect(f"/conferences/{scope.conference}/assignment")


@router.post("/refills")
def refill(scope: ScopeDep, page: PageDep) -> Response:
    dropouts = [name.strip() for name in page.field("dropouts").split(";") if name.strip()]
    request = Refill(dropouts=dropouts, **page.filled("group", "if_current"))
    return watch_assignment(revisions.refill(page.context, scope, request))


def watch_assignment(job: Job) -> Response:
    """Redirects to a job's progress, and from there to the assignment that it makes."""
    return watch(job, f"/conferences/{job.conference}/assignment?run=latest")


def _listed(tx: Tx, run: Row, screen: Screen) -> dict[str, Any]:
    """Returns what the list of runs shows of one, which needs no look at today's records."""
    return screened.summary(tx, run, screen) | {"id": run.id, "created_at": run.created_at}


def _sources(tx: Tx, scope: Scope) -> list[str]:
    """Returns the names of the sources of scores that can be given a weight."""
    return list(dict.fromkeys([*MatchingSettings().weights, *queries.signals(tx, scope)]))
