"""Writes the files that EasyChair imports."""

from peerage.services.ingest.platforms.outcome import Outcome, table
from peerage.shared.notices import ExportNotice


def write(outcome: Outcome) -> dict[str, bytes]:
    if outcome.decisions:
        outcome.findings.note(ExportNotice.DECISIONS_NOT_TAKEN())
    pairs = [(pair.reviewer, pair.paper) for pair in outcome.pairs]
    if not all(reviewer.isdigit() for reviewer, _ in pairs):
        outcome.findings.note(ExportNotice.REVIEWER_IDS_NOT_NUMBERS())
    return {"easychair-assignments.csv": table(None, pairs)} if pairs else {}
