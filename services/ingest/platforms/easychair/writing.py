"""Writes the files that EasyChair imports."""

from peerage.services.ingest.platforms.outcome import Outcome, table


def write(outcome: Outcome) -> dict[str, bytes]:
    if outcome.decisions:
        outcome.findings.warn("EasyChair has no known upload for decisions; use decisions.csv")
    pairs = [(pair.reviewer, pair.paper) for pair in outcome.pairs]
    if not all(reviewer.isdigit() for reviewer, _ in pairs):
        outcome.findings.warn(
            "EasyChair takes its own numbers for reviewers; import its reviewer.csv"
        )
    return {"easychair-assignments.csv": table(None, pairs)} if pairs else {}
