"""The kinds of job and the events of their ends, as users see them."""

from enum import StrEnum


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


# The events that a webhook can be told of.
EVENTS = [
    "assignment.completed",
    "audit.completed",
    "decisions.completed",
    "documents.ingested",
    "elicitation.completed",
    "evaluation.completed",
    "export.completed",
    "job.cancelled",
    "job.failed",
    "scores.computed",
]
