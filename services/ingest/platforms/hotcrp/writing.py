"""Writes the files that HotCRP imports."""

from peerage.services.ingest.platforms.outcome import Outcome, table

_ACTIONS = {"reviewer": "primary", "area_chair": "metareview"}
_DECISIONS = {"accept": "Accepted", "reject": "Rejected"}


def write(outcome: Outcome) -> dict[str, bytes]:
    outcome.require_addresses()
    files = {}
    if outcome.pairs or outcome.removed:
        addresses = outcome.addresses
        actions = [
            (paper, "clearreview", addresses.get(reviewer, reviewer))
            for paper, reviewer in outcome.removed
        ]
        actions += [
            (pair.paper, _ACTIONS[pair.role], addresses[pair.reviewer]) for pair in outcome.pairs
        ]
        files["hotcrp-assignments.csv"] = table(("paper", "action", "email"), actions)
    if outcome.decisions:
        rows = ((row.paper, "decision", _DECISIONS[row.decision]) for row in outcome.decisions)
        files["hotcrp-decisions.csv"] = table(("paper", "action", "decision"), rows)
    papers = [pair.paper for pair in outcome.pairs] + [row.paper for row in outcome.decisions]
    if not all(paper.isdigit() for paper in papers):
        outcome.findings.warn("HotCRP reads a paper id that is not a number as a search")
    return files
