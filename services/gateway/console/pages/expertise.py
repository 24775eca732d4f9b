"""Scoring expertise, asking reviewers to rate papers, and fetching their publications."""

from fastapi import Response

from peerage.services.gateway.actions import archives, conferences, stages
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.reporting import glossary, run_views
from peerage.shared.api.extensions import INITIAL_MODELS, LEARNED_MODELS
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ConferenceChange, HarvestRequest
from peerage.shared.api.settings.scoring import ElicitationSettings, ScoringSettings
from peerage.shared.domain.affinity import TEXT
from peerage.shared.records import corpus, queries
from peerage.shared.results import run_settings, runs

router = router_for(OrganizerRoute, "/conferences/{conference}")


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
    names = "auto", *INITIAL_MODELS, *LEARNED_MODELS
    models = {name: glossary.MODELS.get(name, name) for name in names}
    return page.render(
        "expertise",
        scope,
        models=models,
        settings=settings,
        scale=scale,
        is_uploaded=is_uploaded,
        **latest,
    )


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
