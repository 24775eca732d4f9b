"""Everything that an assignment is made from, read from the store in one snapshot."""

from dataclasses import dataclass
from typing import Any

from peerage.shared import runs, schema
from peerage.shared.api.settings import MatchingSettings, ScoringSettings
from peerage.shared.catalogue import conferences, conflicts, corpus, views
from peerage.shared.catalogue.conferences import TEXT
from peerage.shared.catalogue.conflicts import Pair
from peerage.shared.database import Tx
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.scales import Answer
from peerage.shared.scope import Scope


@dataclass(frozen=True)
class Inputs:
    settings: MatchingSettings
    papers: list[Any]
    reviewers: list[Any]
    matrices: dict[str, str]  # blobs, by the name of the source
    bids: dict[Pair, Answer]
    conflicts: dict[Pair, str]
    kept: list[Pair]

    def manifest(self) -> bytes:
        paper = ("id", "subjects", "track", "reviewers_needed")
        reviewer = ("id", "role", "subjects", "tracks", "min_load", "max_load")
        return runs.manifest(
            {
                "papers": [{name: getattr(row, name) for name in paper} for row in self.papers],
                "reviewers": [{n: getattr(row, n) for n in reviewer} for row in self.reviewers],
                "matrices": self.matrices,
                "bids": sorted((*pair, bid) for pair, bid in self.bids.items()),
                "conflicts": sorted(self.conflicts),
                "assigned": self.kept,
            }
        )


def load(tx: Tx, scope: Scope, settings: MatchingSettings) -> Inputs | Order:
    """Or the scoring that must come first, if the text scores are missing or out of date."""
    matrices = views.signals(tx, scope)
    if TEXT not in matrices and conferences.can_score(tx, scope):
        scored = runs.latest(tx, scope.conference, Kind.SCORES)
        if scored is None:
            return Order(Kind.SCORES, {})
        present = corpus.load(tx, scope, ScoringSettings(**scored.summary["settings"]))
        if scored.summary["inputs"] != runs.fingerprint(present.inputs):
            return Order(Kind.SCORES, scored.summary["settings"])
        matrices[TEXT] = scored.blobs[runs.MATRIX]
    papers = views.in_order(tx, views.active_papers(scope))
    reviewers = views.in_order(tx, views.reviewers(scope))
    bids = tx.execute(views.active_pairs(scope, schema.bids))
    kept = tx.execute(views.active_pairs(scope, schema.assigned))
    return Inputs(
        settings,
        papers,
        reviewers,
        matrices,
        bids={(row.paper, row.reviewer): row.bid for row in bids},
        conflicts=conflicts.find(tx, scope, papers, reviewers),
        kept=sorted((row.paper, row.reviewer) for row in kept),
    )
