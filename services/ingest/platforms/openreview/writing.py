"""Writes the files that OpenReview imports."""

import json

from peerage.services.ingest.platforms.outcome import Outcome, table
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.notices import ExportNotice

_FILES = {
    "reviewer": "openreview-assignments.json",
    "area_chair": "openreview-area-chair-assignments.json",
}
_SENIORS = "openreview-senior-area-chair-assignments.json"
_DECISIONS = {"accept": "Accept (Poster)", "oral": "Accept (Oral)", "reject": "Reject"}


def write(outcome: Outcome) -> dict[str, bytes]:
    files = {}
    for role, name in _FILES.items():
        panels = {
            paper: [{"aggregate_score": pair.score, "user": pair.reviewer} for pair in panel]
            for paper, panel in outcome.panels(role).items()
        }
        if panels:
            files[name] = json.dumps(panels, indent=1).encode()
    if outcome.panels(SENIOR):  # OpenReview assigns them to area chairs, not to papers.
        links = {c: [{"aggregate_score": 1, "user": s}] for c, s in outcome.senior_of.items()}
        files[_SENIORS] = json.dumps(links, indent=1).encode()
    if outcome.decisions:
        rows = [
            (outcome.numbers.get(paper) or paper, name, "")
            for paper, name in outcome.named_decisions(_DECISIONS)
        ]
        if not all(number.isdigit() for number, _, _ in rows):
            outcome.findings.note(ExportNotice.PAPER_NUMBERS_MISSING())
        files["openreview-decisions.csv"] = table(None, rows)
    return files
