"""The files that the commands write in --out: their names, and writing a table."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel

from peerage.shared.api.decisions import NEXT_PHASE
from peerage.shared.api.extensions import PLATFORMS
from peerage.shared.domain import invitee_lists
from peerage.shared.files.spreadsheets import csv_chunks

ASSIGNMENT, SENIORS, DECISIONS = "assignment.csv", "seniors.csv", "decisions.csv"
PANELS = "panels.csv"
CHANGES, DECISION_CHANGES = "changes.csv", "decision-changes.csv"
IMPORT_CHANGES, FOUND_CONFLICTS = "import-changes.csv", "found-conflicts.csv"
_OF_ASSIGNMENTS = [name for each in PLATFORMS.values() for name in each.assignment_files.split()]
_OF_DECISIONS = [name for each in PLATFORMS.values() for name in each.decision_files.split()]
EXPORTED = {*_OF_ASSIGNMENTS, *_OF_DECISIONS}
REPORT, NOTICES, QUESTIONS = "report.html", "notices.csv", "questions.csv"
FINDINGS, FINDINGS_PAGE = "findings.csv", "findings.html"
LETTERS, MESSAGES = "letters.csv", "letters"  # The second is a folder.
FORECAST, GAPS, RECRUITS, DUTIES = "forecast.json", "gaps.csv", "recruits.csv", "duties.csv"
FOR_PUSH = {"matching": "push-assignment.json", "decisions": "push-decisions.json"}
OLD_SEATS = "seats.json"  # Only the last release wrote it. history.json has taken its place.

PAPERS, REVIEWERS = "papers.csv", "reviewers.csv"
FOR_THE_MEETING = "agenda.csv", "sheets.html", "platform-differences.csv"
CLOSING_REPORT = "closing-report.html"
OF_CONFERENCE = PAPERS, REVIEWERS, REPORT
# By stage: the files that it writes whenever it succeeds.
ALWAYS = {
    "checks": [FINDINGS, FINDINGS_PAGE],
    "scoring": ["scores.npz", "scores.json"],
    "evaluation": ["evaluation.json"],
    "elicitation": ["elicitation.csv", "elicitation.json"],
    "matching": [ASSIGNMENT, PANELS, "assignment.json", "integrity.csv"],
    "audit": ["audit.json"],
    "letters": [LETTERS],
    "recruiting": [FORECAST, "recruiting.json"],
    "progress": ["owed.csv", "attention.csv"],
    "decisions": [
        *(DECISIONS, "decisions.json", "decisions.xlsx"),
        *("discussion.csv", "calibrated_reviews.csv", "biases.csv", *FOR_THE_MEETING),
    ],
}
# By stage: files that it may not write. Old ones are removed, or they would pass for the new run's.
SOMETIMES = {
    "scoring": ["scores.csv"],
    "recruiting": [GAPS, RECRUITS, DUTIES, *(name for name, _ in invitee_lists.LISTS.values())],
    "matching": [
        *("alternates.csv", "probabilities.csv", "breaches.csv", "removals.csv"),
        *(CHANGES, SENIORS, OLD_SEATS, FOR_PUSH["matching"]),
        *_OF_ASSIGNMENTS,
        # New conflicts or reviewers may have outdated the exported decisions, which would otherwise
        # be uploaded along with the new assignment.
        *_OF_DECISIONS,
    ],
    "decisions": [
        *(DECISION_CHANGES, NEXT_PHASE, CLOSING_REPORT, FOR_PUSH["decisions"]),
        *_OF_DECISIONS,
    ],
}
ALL = {
    *(*OF_CONFERENCE, IMPORT_CHANGES, FOUND_CONFLICTS, QUESTIONS),
    *(name for by_stage in (ALWAYS, SOMETIMES) for own in by_stage.values() for name in own),
}


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.write_bytes(b"".join(csv_chunks(header, rows)))


def write_models(path: Path, model: type[BaseModel], rows: Iterable[BaseModel]) -> None:
    """Writes a CSV file with a column for each field of the model."""
    write_csv(
        path, list(model.model_fields), (list(row.model_dump(mode="json").values()) for row in rows)
    )
