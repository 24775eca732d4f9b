"""Scoring expertise, asking reviewers to rate papers, and fetching their publications."""

import math
from typing import Any, NamedTuple

from fastapi import Response

from peerage.services.gateway.actions import archives, conferences, stages
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.rendering import with_query
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import AskDep, ScopeDep, ScreenDep, ViewerDep
from peerage.services.gateway.reporting import glossary, plots, run_views
from peerage.shared.api.expertise import BestScoresQuery
from peerage.shared.api.extensions import INITIAL_MODELS, LEARNED_MODELS
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ConferenceChange, HarvestRequest
from peerage.shared.api.settings.scoring import ElicitationSettings, ScoringSettings
from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.people import Participants
from peerage.shared.domain.scope import Scope
from peerage.shared.records import corpus, queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import run_settings, runs

router = router_for(OrganizerRoute, "/conferences/{conference}")


class _BestExpert(NamedTuple):
    paper: str
    title: str
    expertise: float


@router.get("/expertise")
def show_expertise(scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        kinds = Kind.SCORES, Kind.ELICITATION, Kind.HARVEST
        latest = {kind: run_views.latest(tx, viewer, kind) for kind in kinds}
        scored = runs.SCORES.latest(tx, scope.conference)
        stored = queries.settings(tx, scope, {}).scoring
        settings = (
            ScoringSettings(**run_settings.for_today(tx, scope, scored)) if scored else stored
        )
        scale = corpus.rating_scale(tx, scope, stored)
        is_uploaded = TEXT in queries.signals(tx, scope)
        thin = _with_little_evidence(latest[Kind.SCORES], participants_of(tx, scope))
    names = "auto", *INITIAL_MODELS, *LEARNED_MODELS
    models = {name: glossary.MODELS.get(name, name) for name in names}
    return page.render(
        "expertise",
        scope,
        models=models,
        settings=settings,
        scale=scale,
        is_uploaded=is_uploaded,
        thin=thin,
        best_experts=latest[Kind.SCORES] and _plot_of_best_experts(scope, latest[Kind.SCORES]),
        **latest,
    )


def _with_little_evidence(run: Any, today: Participants) -> dict[str, list[str]]:
    """Returns a run's coverage, without the papers and the members that have gone since."""
    return {
        what: [i for i in ids if i in (today.papers if "papers" in what else today.committee)]
        for what, ids in (run.coverage if run else ())
    }


def _plot_of_best_experts(scope: Scope, run: Any) -> plots.Plot:
    plot, page = (
        plots.histogram(run.best_scores, "Expertise", "Papers"),
        url(scope, "expertise", "papers"),
    )

    def link(bar: plots.Bar) -> str:
        under = math.inf if bar is plot.bars[-1] else bar.high  # The last bar has its end.
        return with_query(page, least=repr(bar.low), under=repr(under))

    return plot.linked(link)


@router.get("/expertise/papers")
def show_best_experts(
    scope: ScopeDep,
    screen: ScreenDep,
    page: PageDep,
    ask: AskDep,
    listing: ListingDep,
    least: float = -math.inf,
    under: float = math.inf,
) -> Response:
    """Lists the papers behind one bar of the picture of their best experts."""
    best, names = ask(BestScoresQuery()).by_paper, editing.names(page, scope)
    rows = [
        _BestExpert(paper, names.plain_title(paper), expertise)
        for paper, expertise in best.items()
        if least <= expertise < under and paper not in screen.hidden
    ]
    listing.load(rows, ["expertise", "paper", "title"], ["paper", "title"])
    return page.render("best_experts", scope, listing=listing)


@router.post("/expertise/scale")
def set_rating_scale(scope: ScopeDep, page: PageDep) -> Response:
    scoring = {"expertise_scale": [page.field("lowest"), page.field("highest")]}
    change = ConferenceChange.model_validate({"settings": {"scoring": scoring}})
    conferences.change(page.context, scope, change)
    return page.done(url(scope, "expertise"), "The scale of the imported ratings is saved.")


@router.post("/expertise")
def score(scope: ScopeDep, page: PageDep) -> Response:
    ticked = {name: bool(page.field(name)) for name in ("learn_from_bids", "quick")}
    settings = ScoringSettings(**page.filled("model") | ticked)
    return page.watch(stages.start(page.context, scope, settings), url(scope, "expertise"))


@router.post("/elicitations")
def elicit(scope: ScopeDep, page: PageDep) -> Response:
    settings = ElicitationSettings(**page.filled("papers_per_reviewer", "role", "round"))
    return page.watch(stages.start(page.context, scope, settings), url(scope, "expertise"))


@router.post("/harvests")
def harvest(scope: ScopeDep, page: PageDep) -> Response:
    job = archives.harvest(page.context, scope, HarvestRequest())
    return page.watch(job, url(scope, "expertise"))
