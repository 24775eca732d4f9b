"""OpenReview."""

import json

from peerage.services.ingest.platforms.outcome import Outcome, table

_FILES = {
    "reviewer": "openreview-assignments.json",
    "area_chair": "openreview-area-chair-assignments.json",
}
_DECISIONS = {"accept": "Accept (Poster)", "reject": "Reject"}


def write(outcome: Outcome) -> dict[str, bytes]:
    files = {}
    for role, name in _FILES.items():
        if panels := {
            paper: [{"aggregate_score": pair.score, "user": pair.reviewer} for pair in panel]
            for paper, panel in outcome.panels(role).items()
        }:
            files[name] = json.dumps(panels, indent=1).encode()
    if outcome.decisions:
        if not all(row.paper.isdigit() for row in outcome.decisions):
            outcome.findings.warn("OpenReview takes decisions by paper number; these ids are not")
        rows = ((row.paper, _DECISIONS[row.decision], "") for row in outcome.decisions)
        files["openreview-decisions.csv"] = table(None, rows)
    return files
