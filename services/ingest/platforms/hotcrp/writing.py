"""Writes the files that HotCRP imports."""

from peerage.services.ingest.platforms.outcome import Outcome, table
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import listed

# HotCRP has no seniors. A discussion lead reads the reviews, and need write none.
ACTIONS = {"reviewer": "primary", "area_chair": "metareview", SENIOR: "lead"}
_DECISIONS = {"accept": "Accepted", "reject": "Rejected"}


def write(outcome: Outcome) -> dict[str, bytes]:
    outcome.require_addresses()
    files = {}
    if outcome.pairs or outcome.removed:
        addresses, former = outcome.addresses, {**outcome.addresses, **outcome.former_addresses}
        leads = set(outcome.removed_seniors)
        actions = [
            (paper, "clearlead" if (paper, name) in leads else "clearreview", former[name])
            for paper, name in outcome.removed
            if name in former
        ]
        if unknown := [f"{r} from paper {p}" for p, r in outcome.removed if r not in former]:
            outcome.findings.warn(
                f"Remove these by hand, as no address is known: {listed(unknown, 100)}"
            )
        actions += [
            (pair.paper, ACTIONS[pair.role], addresses[pair.reviewer]) for pair in outcome.pairs
        ]
        files["hotcrp-assignments.csv"] = table(("paper", "action", "email"), actions)
    if doubled := [paper for paper, own in outcome.panels(SENIOR).items() if len(own) > 1]:
        outcome.findings.warn(
            f"A paper has one discussion lead, so these get only one senior: {listed(doubled)}"
        )
    if outcome.decisions:
        rows = ((paper, "decision", name) for paper, name in outcome.named_decisions(_DECISIONS))
        files["hotcrp-decisions.csv"] = table(("paper", "action", "decision"), rows)
    papers = [pair.paper for pair in outcome.pairs] + [row.paper for row in outcome.decisions]
    if not all(paper.isdigit() for paper in papers):
        outcome.findings.warn("HotCRP reads a paper id that is not a number as a search")
    return files
