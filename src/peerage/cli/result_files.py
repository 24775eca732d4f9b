"""The names of the files that the commands write in --out."""

from peerage.shared.api.decisions import NEXT_PHASE
from peerage.shared.api.extensions import PLATFORMS

ASSIGNMENT, SENIORS, SEATS = "assignment.csv", "seniors.csv", "seats.json"
DECISIONS = "decisions.csv"
CHANGES, DECISION_CHANGES = "changes.csv", "decision-changes.csv"
IMPORT_CHANGES, FOUND_CONFLICTS = "import-changes.csv", "found-conflicts.csv"
REPORT, NOTICES = "report.html", "notices.csv"
FOR_PUSH = {"matching": "push-assignment.json", "decisions": "push-decisions.json"}

OF_CONFERENCE = "papers.csv", "reviewers.csv", REPORT
# By stage: the files that it writes whenever it succeeds.
ALWAYS = {
    "scoring": ["scores.npz", "scores.json"],
    "evaluation": ["evaluation.json"],
    "elicitation": ["elicitation.csv", "elicitation.json"],
    "matching": [ASSIGNMENT, "assignment.json", SEATS, "integrity.csv"],
    "audit": ["audit.json"],
    "progress": ["owed.csv", "attention.csv"],
    "decisions": [
        *(DECISIONS, "decisions.json", "decisions.xlsx"),
        *("discussion.csv", "calibrated_reviews.csv", "biases.csv"),
    ],
}
# A stage does not always write these, and then an earlier run's would be taken for its own.
SOMETIMES = {
    "scoring": ["scores.csv"],
    "matching": [
        *("alternates.csv", "probabilities.csv", "breaches.csv", "removals.csv"),
        *(CHANGES, SENIORS, FOR_PUSH["matching"]),
        *(name for platform in PLATFORMS.values() for name in platform.assignment_files.split()),
        # New conflicts or reviewers may have outdated them, and they would be uploaded together.
        *(name for platform in PLATFORMS.values() for name in platform.decision_files.split()),
    ],
    "decisions": [
        *(DECISION_CHANGES, NEXT_PHASE, FOR_PUSH["decisions"]),
        *(name for platform in PLATFORMS.values() for name in platform.decision_files.split()),
    ],
}
ALL = {
    *(*OF_CONFERENCE, IMPORT_CHANGES, FOUND_CONFLICTS),
    *(name for by_stage in (ALWAYS, SOMETIMES) for own in by_stage.values() for name in own),
}
