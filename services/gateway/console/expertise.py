"""Scoring, coverage, elicitation, and the committee."""

from fastapi import Response

from peerage.services.gateway import run_views
from peerage.services.gateway.access import ScopeDep
from peerage.services.gateway.asking import AskDep
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.visit import OrganizerRoute, VisitDep, router_for
from peerage.services.gateway.paths import PathId
from peerage.shared import assignments
from peerage.shared.api.expertise import Ranking
from peerage.shared.api.settings import ElicitationSettings, ScoringSettings
from peerage.shared.catalogue import views
from peerage.shared.catalogue.roll import roll_of
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order

router = router_for(OrganizerRoute, "/conferences/{conference}")
ROUTERS = [router]


@router.get("/expertise")
def show_expertise(scope: ScopeDep, visit: VisitDep) -> Response:
    with visit.read() as tx:
        latest = {
            kind: run_views.latest(tx, scope, kind)
            for kind in (Kind.SCORES, Kind.ELICITATION, Kind.HARVEST)
        }
    models = ScoringSettings.model_json_schema()["properties"]["model"]["enum"]
    return visit.page("expertise", scope, models=models, **latest)


@router.post("/expertise")
def score(scope: ScopeDep, visit: VisitDep) -> Response:
    chosen = ScoringSettings(**visit.filled("model", "learn_from_bids")).chosen()
    return visit.start(scope, Order(Kind.SCORES, chosen), visit.request.url.path)


@router.post("/elicitations")
def elicit(scope: ScopeDep, visit: VisitDep) -> Response:
    chosen = ElicitationSettings(**visit.filled("papers_per_reviewer", "role", "round")).chosen()
    return visit.start(
        scope, Order(Kind.ELICITATION, chosen), f"/conferences/{scope.conference}/expertise"
    )


@router.post("/harvests")
def harvest(scope: ScopeDep, visit: VisitDep) -> Response:
    return visit.start(scope, Order(Kind.HARVEST, {}), f"/conferences/{scope.conference}/expertise")


@router.get("/reviewers")
def show_reviewers(scope: ScopeDep, visit: VisitDep, listing: ListingDep) -> Response:
    with visit.read() as tx:
        text = ["id", "name", "role", "institution"]
        listing.of(tx, views.reviewers(scope), [*text, "publications"], [*text, "email"])
    return visit.page("reviewers", scope, listing=listing)


@router.get("/reviewers/{reviewer}")
def show_reviewer(
    reviewer: PathId, scope: ScopeDep, visit: VisitDep, ask: AskDep, cursor: str | None = None
) -> Response:
    with visit.read() as tx:
        roll = roll_of(tx, scope)
        member = roll.member(reviewer)
        seats = assignments.current_pairs(tx, scope.conference, reviewer=reviewer)
    ranked = ask.if_possible(Ranking(reviewer=reviewer, limit=20, cursor=cursor))
    return visit.page("reviewer", scope, member=member, seats=seats, ranked=ranked, roll=roll)
