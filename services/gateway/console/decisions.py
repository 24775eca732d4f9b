"""The ranking, and the papers to discuss."""

from fastapi import Response

from peerage.services.gateway import decision_tables, report, run_views
from peerage.services.gateway.access import ScopeDep
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.visit import OrganizerRoute, VisitDep, router_for
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.catalogue import views
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order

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
    scope: ScopeDep, visit: VisitDep, listing: ListingDep, discuss: bool = False
) -> Response:
    with visit.read() as tx:
        run = run_views.latest(tx, scope, Kind.DECISIONS)
        settings, plots = run.settings if run else views.settings(tx, scope, {}).decisions, None
        if run:
            table = decision_tables.DISCUSSION if discuss else decision_tables.RANKING
            papers = views.papers(scope).subquery()
            query = table.rows(run.id).order_by(None).add_columns(papers.c.title)
            query = query.join(papers, papers.c.id == table.table.c.paper)
            listing.of(tx, query, [*table.order, *_SORTS], ["paper", "title", "track"])
            plots = report.decision_plots(tx, run)
    return visit.page(
        "decisions",
        scope,
        run=run,
        settings=settings,
        listing=listing,
        drawn=plots,
        discuss=discuss,
    )


@router.post("")
def decide(scope: ScopeDep, visit: VisitDep) -> Response:
    given = visit.filled("acceptance_rate") | {
        "acceptance_count": visit.field("acceptance_count") or None
    }
    ticked = {name: bool(visit.field(name)) for name in ("per_track", "lower_is_better")}
    order = Order(Kind.DECISIONS, DecisionSettings(**given, **ticked).chosen())
    return visit.start(scope, order, visit.request.url.path)
