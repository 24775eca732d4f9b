"""Scoring, coverage, elicitation, and the committee."""

from fastapi import Response

from peerage.services.gateway.actions import archives, records, stages
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.page_context import (
    OrganizerRoute,
    PageDep,
    redirect,
    router_for,
    watch,
)
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.http.rpc import AskDep
from peerage.services.gateway.reporting import run_views
from peerage.shared.api.expertise import Ranking
from peerage.shared.api.extensions import INITIAL_MODELS, LEARNED_MODELS
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import HarvestRequest, Job
from peerage.shared.api.settings import ElicitationSettings, ScoringSettings
from peerage.shared.errors import BadInputError
from peerage.shared.records import inventory, queries
from peerage.shared.records.kinds import REVIEWERS
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, scores

router = router_for(OrganizerRoute, "/conferences/{conference}")
ROUTERS = [router]


@router.get("/expertise")
def show_expertise(scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        latest = {
            kind: run_views.latest(tx, viewer, kind)
            for kind in (Kind.SCORES, Kind.ELICITATION, Kind.HARVEST)
        }
    models = ["auto", *INITIAL_MODELS, *LEARNED_MODELS]
    return page.render("expertise", scope, models=models, **latest)


@router.post("/expertise")
def score(scope: ScopeDep, page: PageDep) -> Response:
    settings = ScoringSettings(**page.filled("model", "learn_from_bids"))
    return _watch(stages.score(page.context, scope, settings))


@router.post("/elicitations")
def elicit(scope: ScopeDep, page: PageDep) -> Response:
    settings = ElicitationSettings(**page.filled("papers_per_reviewer", "role", "round"))
    return _watch(stages.elicit(page.context, scope, settings))


@router.post("/harvests")
def harvest(scope: ScopeDep, page: PageDep) -> Response:
    return _watch(archives.harvest(page.context, scope, HarvestRequest()))


@router.get("/reviewers")
def show_reviewers(scope: ScopeDep, page: PageDep, listing: ListingDep) -> Response:
    with page.read() as tx:
        text_columns = ["id", "name", "role", "institution"]
        listing.load(
            tx, queries.reviewers(scope), [*text_columns, "publications"], [*text_columns, "email"]
        )
    return page.render("reviewers", scope, listing=listing)


@router.get("/reviewers/{reviewer}")
def show_reviewer(
    reviewer: PathId,
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    ask: AskDep,
    cursor: str | None = None,
) -> Response:
    with page.read() as tx:
        participants = participants_of(tx, scope)
        member = participants.member(reviewer)
        seats = assignments.current_pairs(tx, scope.conference, reviewer=reviewer)
        problems = viewer.problems(tx, assignments.current(tx, scope.conference))
        stale_scores = viewer.stale(tx, scores.in_use(tx, scope))
        theirs = None if viewer.screen else inventory.of_reviewer(tx, scope, reviewer)
    screen = viewer.screen
    seats = [seat for seat in seats if seat.paper not in screen.hidden]
    ranked = ask.if_possible(
        Ranking(reviewer=reviewer, hidden=screen.hidden, limit=20, cursor=cursor)
    )
    return page.render(
        "reviewer",
        scope,
        member=member,
        seats=seats,
        ranked=ranked,
        participants=participants,
        problems=problems,
        stale_scores=stale_scores,
        theirs=theirs,
    )


@router.post("/reviewers/{reviewer}/delete")
def delete_reviewer(reviewer: PathId, scope: ScopeDep, page: PageDep) -> Response:
    if page.field("confirm") != "delete":
        raise BadInputError("Type the word delete to confirm. Nothing was changed.")
    records.delete(page.context, scope, REVIEWERS, {"id": reviewer})
    return redirect(f"/conferences/{scope.conference}/reviewers")


def _watch(job: Job) -> Response:
    return watch(job, f"/conferences/{job.conference}/expertise")
