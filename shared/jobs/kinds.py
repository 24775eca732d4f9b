"""The kinds of job, the service that does each, and the states that a job goes through."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    IMPORT = "import"
    EXTRACTION = "extraction"
    EXPORT = "export"
    PREPARATION = "preparation"
    FEATURES = "features"
    SCORES = "scores"
    EVALUATION = "evaluation"
    ELICITATION = "elicitation"
    ASSIGNMENT = "assignment"
    DECISIONS = "decisions"


class Route(NamedTuple):
    service: str
    success_event: str
    after: tuple[Kind, ...] = (Kind.IMPORT,)  # It waits for unfinished jobs of these kinds.


ROUTES = {
    Kind.IMPORT: Route("ingest", "documents.ingested"),
    Kind.EXTRACTION: Route("ingest", "documents.extracted"),
    Kind.EXPORT: Route("ingest", "export.completed", (Kind.ASSIGNMENT, Kind.DECISIONS)),
    Kind.PREPARATION: Route("scoring", "documents.prepared"),
    Kind.FEATURES: Route("scoring", "features.computed"),
    Kind.SCORES: Route("scoring", "scores.computed"),
    Kind.EVALUATION: Route("scoring", "evaluation.completed"),
    Kind.ELICITATION: Route(
        "matching", "elicitation.completed", (Kind.IMPORT, Kind.SCORES, Kind.ELICITATION)
    ),
    Kind.ASSIGNMENT: Route("matching", "assignment.completed", (Kind.IMPORT, Kind.SCORES)),
    Kind.DECISIONS: Route("decisions", "decisions.completed"),
}

WORKERS = tuple(dict.fromkeys(route.service for route in ROUTES.values()))


class State(StrEnum):
    WAITING = "waiting"  # on other jobs; users see it as queued or running
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.WAITING, State.QUEUED, State.RUNNING)
