"""EasyChair."""

from peerage.services.ingest.platforms.outcome import Outcome, table


def write(outcome: Outcome) -> dict[str, bytes]:
    if outcome.decisions:
        outcome.findings.warn("EasyChair has no known upload for decisions; use decisions.csv")
    pairs = [(pair.reviewer, pair.paper) for pair in outcome.pairs]
    return {"easychair-assignments.csv": table(None, pairs)} if pairs else {}
