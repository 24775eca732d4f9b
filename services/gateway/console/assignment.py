"""Making an assignment, and living with it."""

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
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting import comparison, report, run_views
from peerage.shared.api.assignments import Refill
from peerage.shared.api.extensions import OBJECTIVES
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, shown
from peerage.shared.records import queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, runs
from peerage.shared.storage.database import Tx

router = router_for(OrganizerRoute, "/conferences/{conference}/assignment")
ROUTERS = [router]

_RUNS_LISTED = 20
_TYPED = (
    "reviewers_per_paper",
    "min_load",
    "area_chairs_per_paper",
    "objective",
    "max_probability",
)
_OPTIONAL = ("max_load", "reserve_group")
_TICKED = ("no_mutual_reviewing", "allow_shortfall", "keep_proposed")


@router.get("")
def show_assignment(
    scope: ScopeDep, page: PageDep, run: str | None = None, since: str | None = None
) -> Response:
    """The current run, or the one that is named; `latest` may be infeasible."""
    with page.read() as tx:
        rows = tx.execute(runs.of_kind(scope.conference, Kind.ASSIGNMENT).limit(_RUNS_LISTED)).all()
        current = assignments.current(tx, scope.conference)
        row = newest = rows[0] if rows else None
        if run != "latest":
            row = assignments.find(tx, scope.conference, run) if run else current or newest
        compared = since and row and comparison.compare(tx, scope.conference, since, row.id)
        shown_run: Any = row and run_views.view(row)
        return page.render(
            "assignment",
            scope,
            run=shown_run,
            rows=rows,
            current=current and current.id,
            settings=shown_run.settings if shown_run else queries.settings(tx, scope, {}).matching,
            sources=_sources(tx, scope),
            worst=row and report.worst_papers(tx, row.id),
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
            **page.filled(*_TYPED),
            **{name: page.field(name) or None for name in _OPTIONAL},
            **{name: bool(page.field(name)) for name in _TICKED},
            **{name: _limits(page.field(name)) for name in ("group_max", "group_min")},
            "weights": weights,
            "distinct": page.form.getlist("distinct"),
        }
    )
    return watch_assignment(stages.match(page.context, scope, settings))


@router.post("/{run}/fixes/{number}")
def apply_fix(run: PathId, number: int, scope: ScopeDep, page: PageDep) -> Response:
    return watch_assignment(revisions.apply_fix(page.context, scope, run, number))


@router.post("/{run}/restore")
def restore_assignment(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    revisions.restore(page.context, scope, run)
    return redirect(f"/conferences/{scope.conference}/assignment")


@router.post("/refills")
def refill(scope: ScopeDep, page: PageDep) -> Response:
    dropouts = [name.strip() for name in page.field("dropouts").split(";") if name.strip()]
    request = Refill(dropouts=dropouts, **page.filled("group"))
    return watch_assignment(revisions.refill(page.context, scope, request))


def watch_assignment(job: Job) -> Response:
    return watch(job, f"/conferences/{job.conference}/assignment?run=latest")


def _sources(tx: Tx, scope: Scope) -> list[str]:
    return list(dict.fromkeys([*MatchingSettings().weights, *queries.signals(tx, scope)]))


def _limits(text: str) -> dict[str, str]:
    """From "author = 1, senior = 2"."""
    parts = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(equals for _, equals, _ in parts):
        raise BadInputError(f"Write a group's limit as author = 1, not as {shown(text)}.")
    return {group.strip(): count.strip() for group, _, count in parts}
