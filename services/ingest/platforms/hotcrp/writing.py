"""Writes the files that HotCRP imports."""

from peerage.services.ingest.platforms.outcome import Outcome, table
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.notices import ExportNotice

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
        unknown = (pair for pair in outcome.removed if pair[1] not in former)
        outcome.findings.note(*(ExportNotice.REMOVE_BY_HAND(*pair) for pair in unknown))
        actions += [
            (pair.paper, ACTIONS[pair.role], addresses[pair.reviewer]) for pair in outcome.pairs
        ]
        files["hotcrp-assignments.csv"] = table(("paper", "action", "email"), actions)
    doubled = (paper for paper, own in outcome.panels(SENIOR).items() if len(own) > 1)
    outcome.findings.note(*map(ExportNotice.ONE_LEAD_ONLY, doubled))
    if outcome.decisions:
        rows = ((paper, "decision", name) for paper, name in outcome.named_decisions(_DECISIONS))
        files["hotcrp-decisions.csv"] = table(("paper", "action", "decision"), rows)
    papers = [pair.paper for pair in outcome.pairs] + [row.paper for row in outcome.decisions]
    if not all(paper.isdigit() for paper in papers):
        outcome.findings.note(ExportNotice.PAPER_IDS_NOT_NUMBERS())
    return files
