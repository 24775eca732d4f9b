"""Making an assignment, and living with it."""

from typing import Any

from fastapi import Response

from peerage.services.gateway import report, revisions, run_views, saving
from peerage.services.gateway.access import ScopeDep
from peerage.services.gateway.changes import First
from peerage.services.gateway.console.visit import (
    OrganizerRoute,
    Visit,
    VisitDep,
    redirect,
    router_for,
)
from peerage.services.gateway.paths import PathId
from peerage.shared import assignments, runs
from peerage.shared.api.assignments import Refill
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.catalogue import views
from peerage.shared.catalogue.kinds import PAPERS, REVIEWERS
from peerage.shared.catalogue.roll import roll_of
from peerage.shared.database import Tx
from peerage.shared.errors import BadInputError, NotFoundError, shown
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.scope import Scope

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
    scope: ScopeDep, visit: VisitDep, run: str | None = None, since: str | None = None
) -> Response:
    """The current run, or the one that is named; `latest` may be infeasible."""
    with visit.read() as tx:
        rows = tx.execute(runs.of_kind(scope.conference, Kind.ASSIGNMENT).limit(_RUNS_LISTED)).all()
        current = assignments.current(tx, scope.conference)
        row = newest = rows[0] if rows else None
        if run != "latest":
            row = assignments.find(tx, scope.conference, run) if run else current or newest
        compared = since and row and revisions.compare(tx, scope.conference, since, row.id)
        shown_run: Any = row and run_views.view(row)
        return visit.page(
            "assignment",
            scope,
            run=shown_run,
            rows=rows,
            current=current and current.id,
            settings=shown_run.settings if shown_run else views.settings(tx, scope, {}).matching,
            sources=_sources(tx, scope),
            worst=row and report.worst_papers(tx, row.id),
            roll=roll_of(tx, scope),
            comparison=compared,
        )


@router.post("")
def match(scope: ScopeDep, visit: VisitDep) -> Response:
    with visit.read() as tx:
        weights = {name: visit.field(f"weight {name}") or 0 for name in _sources(tx, scope)}
    settings = MatchingSettings.model_validate(
        {
            **visit.filled(*_TYPED),
            **{name: visit.field(name) or None for name in _OPTIONAL},
            **{name: bool(visit.field(name)) for name in _TICKED},
            **{name: _limits(visit.field(name)) for name in ("group_max", "group_min")},
            "weights": weights,
            "distinct": visit.form.getlist("distinct"),
        }
    )
    return _start(visit, scope, Order(Kind.ASSIGNMENT, settings.chosen()))


@router.post("/{run}/fixes/{number}")
def apply_fix(run: PathId, number: int, scope: ScopeDep, visit: VisitDep) -> Response:
    with visit.read() as tx:
        summary = assignments.find(tx, scope.conference, run).summary
    fixes = summary["shortage"]["fixes"] if summary["shortage"] else []
    if not 0 <= number < len(fixes):
        raise NotFoundError("The run has no such fix.")
    fix = fixes[number]

    def save_records(tx: Tx) -> None:
        saving.amend(tx, scope, PAPERS, fix["papers"])
        saving.amend(tx, scope, REVIEWERS, fix["reviewers"])

    order = Order(Kind.ASSIGNMENT, summary["settings"] | fix["settings"])
    if summary["base"]:
        order = Order(Kind.REFILL, {"base": summary["base"], "settings": order.request})
    return _start(visit, scope, order, save_records)


@router.post("/{run}/restore")
def restore_assignment(run: PathId, scope: ScopeDep, visit: VisitDep) -> Response:
    with visit.write() as tx:
        assignments.make_current(
            tx, scope.conference, assignments.usable(tx, scope.conference, run).id
        )
    return redirect(f"/conferences/{scope.conference}/assignment")


@router.post("/refills")
def refill(scope: ScopeDep, visit: VisitDep) -> Response:
    dropouts = [name.strip() for name in visit.field("dropouts").split(";") if name.strip()]
    return start_refill(visit, scope, Refill(dropouts=dropouts, **visit.filled("group")))


def start_refill(visit: Visit, scope: Scope, request: Refill) -> Response:
    order = Order(Kind.REFILL, request.model_dump(exclude_unset=True))
    return _start(visit, scope, order, lambda tx: revisions.record_losses(tx, scope, request))


def _start(visit: Visit, scope: Scope, order: Order, first: First | None = None) -> Response:
    then = f"/conferences/{scope.conference}/assignment?run=latest"
    return visit.start(scope, order, then, first)


def _sources(tx: Tx, scope: Scope) -> list[str]:
    return list(dict.fromkeys([*MatchingSettings().weights, *views.signals(tx, scope)]))


def _limits(text: str) -> dict[str, str]:
    """From "author = 1, senior = 2"."""
    parts = [part.partition("=") for part in text.split(",") if part.strip()]
    if not all(equals for _, equals, _ in parts):
        raise BadInputError(f"Write a group's limit as author = 1, not as {shown(text)}.")
    return {group.strip(): count.strip() for group, _, count in parts}
