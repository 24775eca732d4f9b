"""The ranking, and the papers to discuss."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import revisions, stages
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.page_context import OrganizerRoute, PageDep, router_for, watch
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting import decision_tables, report, run_views
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.records import queries

router = router_for(OrganizerRoute, "/conferences/{conference}/decisions")
ROUTERS = [router]

_SORTS = (
    "rank",
    "paper",
    "title",
    "score_index",
    "calibrated_index",
    "accept_probability",
    "decision",
)


@router.get("")
def show_decisions(
    scope: ScopeDep, viewer: ViewerDep, page: PageDep, listing: ListingDep, discuss: bool = False
) -> Response:
    screen = viewer.screen
    with page.read() as tx:
        run = run_views.latest(tx, viewer, Kind.DECISIONS)
        settings = run.settings if run else queries.settings(tx, scope, {}).decisions
        plots = None
        if run:
            table = decision_tables.DISCUSSION if discuss else decision_tables.RANKING
            papers = queries.papers(scope).subquery()
            query = table.rows(run.id, screen).order_by(None).add_columns(papers.c.title)
            query = query.join(papers, papers.c.id == query.selected_columns.paper)
            listing.load(tx, query, [*table.order, *_SORTS], ["paper", "title", "track"])
            plots = report.decision_plots(tx, run, screen)
    return page.render(
        "decisions",
        scope,
        run=run,
        settings=settings,
        listing=listing,
        decision_plots=plots,
        discuss=discuss,
    )


@router.post("")
def decide(scope: ScopeDep, page: PageDep) -> Response:
    given: dict[str, Any] = page.filled("acceptance_rate", "extra_reviews") | {
        "acceptance_count": page.field("acceptance_count") or None
    }
    if "tiers" in page.form:
        given["tiers"] = page.table("tiers", "a tier's share as oral = 0.05")
    ticked = {
        name: bool(page.field(name))
        for name in ("per_track", "lower_is_better", "confidence_is_scale")
    }
    job = stages.decide(page.context, scope, DecisionSettings(**given, **ticked))
    return watch(job, page.request.url.path)


@router.post("/{run}/next-phase")
def start_next_phase(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    job = revisions.start_next_phase(page.context, scope, run)
    return watch(job, f"/conferences/{scope.conference}/assignment?run=latest")
