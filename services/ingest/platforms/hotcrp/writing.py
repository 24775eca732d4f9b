"""Writes the files that HotCRP imports."""

from peerage.services.ingest.platforms.outcome import Outcome, table
from peerage.shared.errors import listed

_ACTIONS = {"reviewer": "primary", "area_chair": "metareview"}
_DECISIONS = {"accept": "Accepted", "reject": "Rejected"}


def write(outcome: Outcome) -> dict[str, bytes]:
    outcome.require_addresses()
    files = {}
    if outcome.pairs or outcome.removed:
        addresses, former = outcome.addresses, {**outcome.addresses, **outcome.former_addresses}
        actions = [(p, "clearreview", former[r]) for p, r in outcome.removed if r in former]
        if unknown := [f"{r} from paper {p}" for p, r in outcome.removed if r not in former]:
            outcome.findings.warn(
                f"Remove these by hand, as no address is known: {listed(unknown, 100)}"
            )
        actions += [
            (pair.paper, _ACTIONS[pair.role], addresses[pair.reviewer]) for pair in outcome.pairs
        ]
        files["hotcrp-assignments.csv"] = table(("paper", "action", "email"), actions)
    if outcome.decisions:
        rows = ((paper, "decision", name) for paper, name in outcome.named_decisions(_DECISIONS))
        files["hotcrp-decisions.csv"] = table(("paper", "action", "decision"), rows)
    papers = [pair.paper for pair in outcome.pairs] + [row.paper for row in outcome.decisions]
    if not all(paper.isdigit() for paper in papers):
        outcome.findings.warn("HotCRP reads a paper id that is not a number as a search")
    return files
