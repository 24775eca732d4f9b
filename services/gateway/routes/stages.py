"""Starting the stages."""

from fastapi import Response

from peerage.services.gateway.access import CONFERENCE, ScopeDep, api_router
from peerage.services.gateway.posts import STARTS_JOB, Post, PostDep
from peerage.shared import runs
from peerage.shared.api.resources import ExportRequest
from peerage.shared.api.settings import (
    DecisionSettings,
    ElicitationSettings,
    EvaluationSettings,
    MatchingSettings,
    ScoringSettings,
    Section,
)
from peerage.shared.catalogue import views
from peerage.shared.database import Tx
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.scope import Scope

router = api_router(CONFERENCE, "stages")


@router.post("/scores", **STARTS_JOB)
def score(scope: ScopeDep, post: PostDep, settings: ScoringSettings | None = None) -> Response:
    """Score every reviewer's expertise on every paper."""
    return _start(post, scope, Kind.SCORES, "scoring", settings)


@router.post("/evaluations", **STARTS_JOB)
def evaluate(
    scope: ScopeDep, post: PostDep, settings: EvaluationSettings | None = None
) -> Response:
    """Compare models of expertise with each other, and with the self-assessments."""
    return _start(post, scope, Kind.EVALUATION, "evaluation", settings)


@router.post("/elicitations", **STARTS_JOB)
def elicit(scope: ScopeDep, post: PostDep, settings: ElicitationSettings | None = None) -> Response:
    """Choose the papers that each reviewer should rate. Send their ratings to `expertise`."""
    return _start(post, scope, Kind.ELICITATION, "elicitation", settings)


@router.post("/assignments", **STARTS_JOB)
def match(scope: ScopeDep, post: PostDep, settings: MatchingSettings | None = None) -> Response:
    """Assign reviewers. Scores that are missing or out of date are computed first.

    If no assignment is feasible the job still succeeds, and its result says why.
    """
    return _start(post, scope, Kind.ASSIGNMENT, "matching", settings)


@router.post("/decisions", **STARTS_JOB)
def decide(scope: ScopeDep, post: PostDep, settings: DecisionSettings | None = None) -> Response:
    """Rank the papers by their reviews, and accept up to the cap."""
    return _start(post, scope, Kind.DECISIONS, "decisions", settings)


@router.post("/exports", **STARTS_JOB)
def export(request: ExportRequest, scope: ScopeDep, post: PostDep) -> Response:
    """Write the assignment and the decisions as a platform imports them."""

    def runs_exist(tx: Tx) -> None:
        named = {Kind.ASSIGNMENT: request.assignment, Kind.DECISIONS: request.decisions}
        for kind, run in named.items():
            if run:
                runs.find(tx, scope.conference, kind, run)

    return post.start(scope, Order(Kind.EXPORT, request.model_dump()), runs_exist)


def _start(post: Post, scope: Scope, kind: Kind, section: str, given: Section | None) -> Response:
    chosen = given.chosen() if given else {}
    order = Order(kind, chosen)
    return post.start(scope, order, lambda tx: views.settings(tx, scope, {section: chosen}))
