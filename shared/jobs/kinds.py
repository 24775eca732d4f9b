"""The kinds of job, the service that does each, and the states that a job goes through."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    IMPORT = "import"
    EXTRACTION = "extraction"
    HARVEST = "harvest"
    VISIT = "visit"
    EXPORT = "export"
    PREPARATION = "preparation"
    FEATURES = "features"
    SCORES = "scores"
    EVALUATION = "evaluation"
    ELICITATION = "elicitation"
    ASSIGNMENT = "assignment"
    SWAP = "swap"
    REFILL = "refill"
    AUDIT = "audit"
    DECISIONS = "decisions"
    OVERRIDE = "override"


class Route(NamedTuple):
    service: str
    success_event: str
    needs: tuple[Kind, ...] = (Kind.IMPORT,)  # It waits for earlier jobs of these kinds,
    follows: tuple[Kind, ...] = ()  # and of these, whose failure is no matter.


_SCORED = Kind.IMPORT, Kind.SCORES
# Each of these leaves a run of the first one's kind.
ASSIGNING = Kind.ASSIGNMENT, Kind.SWAP, Kind.REFILL
DECIDING = Kind.DECISIONS, Kind.OVERRIDE
UNPROMPTED = Kind.EXTRACTION, Kind.VISIT, Kind.PREPARATION, Kind.FEATURES  # No user starts these.

ROUTES = {
    # An import may be the correction of one that is about to fail.
    Kind.IMPORT: Route("ingest", "documents.ingested", (), (Kind.IMPORT,)),
    Kind.EXTRACTION: Route("ingest", "documents.extracted"),
    Kind.HARVEST: Route("ingest", "documents.ingested"),
    Kind.VISIT: Route("ingest", "link.visited"),
    Kind.EXPORT: Route("ingest", "export.completed", (*ASSIGNING, *DECIDING)),
    Kind.PREPARATION: Route("scoring", "documents.prepared"),
    Kind.FEATURES: Route("scoring", "features.computed"),
    Kind.SCORES: Route("scoring", "scores.computed"),
    Kind.EVALUATION: Route("scoring", "evaluation.completed"),
    Kind.ELICITATION: Route("matching", "elicitation.completed", _SCORED, (Kind.ELICITATION,)),
    **dict.fromkeys(ASSIGNING, Route("matching", "assignment.completed", _SCORED, ASSIGNING)),
    Kind.AUDIT: Route("matching", "audit.completed", _SCORED),
    Kind.DECISIONS: Route("decisions", "decisions.completed", follows=(Kind.OVERRIDE,)),
    Kind.OVERRIDE: Route("decisions", "decisions.completed", follows=DECIDING),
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

# What a webhook can be told of.
EVENTS = sorted(
    {route.success_event for kind, route in ROUTES.items() if kind not in UNPROMPTED}
    | {f"job.{state}" for state in (State.FAILED, State.CANCELLED)}
)
