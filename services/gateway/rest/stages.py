"""Starting the stages."""

from fastapi import Response

from peerage.services.gateway.actions import stages
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.rest.idempotency import STARTS_JOB, Post, PostDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.resources import ExportRequest
from peerage.shared.api.sections import Section
from peerage.shared.api.settings.checks import CheckSettings
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.api.settings.scoring import (
    ElicitationSettings,
    EvaluationSettings,
    ScoringSettings,
)
from peerage.shared.domain.scope import Scope

router = api_router(CONFERENCE, "stages")


@router.post("/checks", **STARTS_JOB)
def check(scope: ScopeDep, post: PostDep, settings: CheckSettings | None = None) -> Response:
    """Check the submissions and the reviews now. Any settings are saved as the conference's."""
    given = settings or CheckSettings()
    return post.start(given.chosen(), lambda: stages.check(post.context, scope, given))


@router.post("/scores", **STARTS_JOB)
def score(scope: ScopeDep, post: PostDep, settings: ScoringSettings | None = None) -> Response:
    """Score every reviewer's expertise on every paper."""
    return _start(post, scope, settings or ScoringSettings())


@router.post("/evaluations", **STARTS_JOB)
def evaluate(
    scope: ScopeDep, post: PostDep, settings: EvaluationSettings | None = None
) -> Response:
    """Compare models of expertise with each other, and with the self-assessments."""
    return _start(post, scope, settings or EvaluationSettings())


@router.post("/elicitations", **STARTS_JOB)
def elicit(scope: ScopeDep, post: PostDep, settings: ElicitationSettings | None = None) -> Response:
    """Choose the papers that each reviewer should rate. Send their ratings to `expertise`."""
    return _start(post, scope, settings or ElicitationSettings())


@router.post("/assignments", **STARTS_JOB)
def match(scope: ScopeDep, post: PostDep, settings: MatchingSettings | None = None) -> Response:
    """Assign reviewers. Scores that are missing or out of date are computed first.

    If no assignment is feasible the job still succeeds, and its result says why.
    """
    return _start(post, scope, settings or MatchingSettings())


@router.post("/decisions", **STARTS_JOB)
def decide(scope: ScopeDep, post: PostDep, settings: DecisionSettings | None = None) -> Response:
    """Rank the papers by their reviews, and accept up to the cap."""
    return _start(post, scope, settings or DecisionSettings())


@router.post("/exports", **STARTS_JOB)
def export(request: ExportRequest, scope: ScopeDep, post: PostDep) -> Response:
    """Write the assignment and the decisions as a platform imports them."""
    return post.start(request, lambda: stages.export(post.context, scope, request))


def _start(post: Post, scope: Scope, given: Section) -> Response:
    return post.start(given.chosen(), lambda: stages.start(post.context, scope, given))
