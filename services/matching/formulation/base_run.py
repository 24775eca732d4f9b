"""The run that a swap or a refill starts from."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from peerage.services.matching.formulation import breaches
from peerage.services.matching.formulation.snapshot import load_snapshot
from peerage.shared.api.assignments import Breach, Swap
from peerage.shared.api.jobs import Kind
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import Place, ValidationReport, shown
from peerage.shared.results import assignments, runs
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


class BaseRun:
    """A run, seen from the conference as it is now."""

    def __init__(self, tx: Tx, scope: Scope, run: str, changes: Mapping[str, Any]) -> None:
        """Loads the run. `changes` are matching settings that take the place of its own."""
        self.run = assignments.usable(tx, scope.conference, run)
        self.settings = assignments.revised_settings(self.run, changes)
        self.snapshot = load_snapshot(tx, scope, keep_proposed=self.settings.keep_proposed)
        self.papers = {paper.id for paper in self.snapshot.papers}
        self.roles = {member.id: member.role for member in self.snapshot.committee}
        columns = schema.assignment_pairs.c["paper", "reviewer", "role", "score"]
        rows = tx.execute(runs.rows(Kind.ASSIGNMENT, self.run.id).with_only_columns(*columns)).all()
        self.scores: dict[PairIds, float] = {
            (paper, reviewer): score
            for paper, reviewer, role, score in rows
            if paper in self.papers and self.roles.get(reviewer) == role
        }

    def swapped(self, swaps: Sequence[Swap]) -> tuple[set[PairIds], list[Breach]]:
        """Returns the pairs after the swaps, and the breaches that those bring about."""
        report = ValidationReport()
        pairs = set(self.scores)
        for number, swap in enumerate(swaps, 1):
            if swap.paper not in self.papers:
                report.fault(Place(row=number), "paper", f"{shown(swap.paper)} takes no part")
            elif swap.remove and (swap.paper, swap.remove) not in pairs:
                report.fault(Place(row=number), "remove", f"{shown(swap.remove)} is not on it")
            elif swap.add and swap.add not in self.roles:
                report.fault(Place(row=number), "add", f"{shown(swap.add)} is not on the committee")
            elif (swap.paper, swap.add) in pairs:
                report.fault(Place(row=number), "add", f"{shown(swap.add)} is on it already")
            pairs.discard((swap.paper, swap.remove))
            if swap.add:
                pairs.add((swap.paper, swap.add))
        report.raise_faults()
        added, removed = pairs - self.scores.keys(), self.scores.keys() - pairs
        return pairs, [
            breach
            for breach in breaches.find(self.snapshot, self.settings, pairs)
            if breach.rule != "open_seats" and _involves(breach, added, removed)
        ]


def _involves(breach: Breach, added: Collection[PairIds], removed: Collection[PairIds]) -> bool:
    """Returns whether the swaps caused the breach, or made it worse."""
    if breach.rule == "min_load":
        lost = Counter(r for _, r in removed) - Counter(r for _, r in added)
        return breach.reviewers[0] in lost
    changed = removed if breach.rule == "assigned" else added
    return any(
        paper in breach.papers and reviewer in breach.reviewers for paper, reviewer in changed
    )
