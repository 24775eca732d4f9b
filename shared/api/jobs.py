"""The kinds of job, and the events that announce a job's end."""

from enum import StrEnum

WORKERS = ("ingest", "scoring", "matching", "decisions")  # the services that do jobs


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
    TRIAL = "trial"
    ADOPTION = "adoption"
    AUDIT = "audit"
    RECRUITING = "recruiting"
    PROSPECT_SCORES = "prospect_scores"
    DECISIONS = "decisions"
    OVERRIDE = "override"
    LETTERS = "letters"
    REMINDERS = "reminders"
    CHECK = "check"
    PDF_CHECKS = "pdf_checks"
    SIMILARITY_CHECKS = "similarity_checks"
    REVIEW_CHECKS = "review_checks"


# The events that a webhook can subscribe to.
EVENTS = [
    "assignment.completed",
    "audit.completed",
    "check.completed",
    "decisions.completed",
    "documents.ingested",
    "elicitation.completed",
    "evaluation.completed",
    "export.completed",
    "job.cancelled",
    "job.failed",
    "letters.drafted",
    "recruiting.completed",
    "scores.computed",
    "trial.completed",
]
