"""Everything that an assignment is made from, read from the store in one snapshot."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from peerage.shared import runs, schema
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.catalogue import conferences, conflicts, corpus, views
from peerage.shared.catalogue.conferences import TEXT
from peerage.shared.catalogue.conflicts import Pair
from peerage.shared.catalogue.participants import Member, Paper
from peerage.shared.catalogue.roll import CONFLICTS, conflicts_of, roll_of
from peerage.shared.catalogue.versions import until_changed
from peerage.shared.database import Tx
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.jobs.work import Wait
from peerage.shared.scales import Answer
from peerage.shared.scope import Scope

RECORDS = *CONFLICTS, "bids", "declines", "assigned"

_PAPER_FIELDS = ("id", "subjects", "track", "reviewers_needed")
_REVIEWER_FIELDS = ("id", "role", "subjects", "tracks", "min_load", "max_load")
_RULE_FIELDS = ("groups", "institution", "region")


@dataclass(frozen=True)
class Inputs:
    papers: list[Paper]
    committee: list[Member]
    matrices: dict[str, str]  # blobs, by the name of the source
    bids: dict[Pair, Answer]
    conflicts: dict[Pair, str]
    authors: set[Pair]
    declines: set[Pair]
    assigned: set[Pair]

    def manifest(self, **more: object) -> bytes:
        fields = (*_REVIEWER_FIELDS, *_RULE_FIELDS)
        pairs = ("conflicts", "authors", "declines", "assigned")
        return runs.manifest(
            {
                "papers": [{n: getattr(row, n) for n in _PAPER_FIELDS} for row in self.papers],
                "reviewers": [{n: getattr(row, n) for n in fields} for row in self.committee],
                "matrices": self.matrices,
                "bids": sorted((*pair, bid) for pair, bid in self.bids.items()),
                **{name: _by_paper(getattr(self, name)) for name in pairs},
                **more,
            }
        )


def scoring_first(tx: Tx, scope: Scope) -> Wait | None:
    """If the text scores are missing or out of date."""
    if TEXT in views.signals(tx, scope) or not conferences.can_score(tx, scope):
        return None
    scored = runs.latest(tx, scope.conference, Kind.SCORES)
    settings = scored.summary["settings"] if scored else {}
    if scored:
        present = corpus.load(tx, scope, ScoringSettings(**settings))
        if scored.summary["inputs"] == runs.fingerprint(present.inputs):
            return None
    return Wait([Order(Kind.SCORES, settings)], "Scoring", until=0.6)


def load(tx: Tx, scope: Scope) -> Inputs:
    matrices = views.signals(tx, scope)
    if TEXT not in matrices and (scored := runs.latest(tx, scope.conference, Kind.SCORES)):
        matrices[TEXT] = scored.blobs[runs.MATRIX]
    return replace(_records(tx, scope), matrices=matrices)


@until_changed(*RECORDS)
def _records(tx: Tx, scope: Scope) -> Inputs:
    roll = roll_of(tx, scope)
    papers, committee = list(roll.papers.values()), list(roll.committee.values())
    columns = schema.bids.c["paper", "reviewer", "bid"]
    bids = tx.execute(views.active_pairs(scope, schema.bids).with_only_columns(*columns)).all()
    index = conflicts.Committee(committee)
    return Inputs(
        papers,
        committee,
        matrices={},
        bids={(paper, reviewer): bid for paper, reviewer, bid in bids},
        conflicts=conflicts_of(tx, scope),
        authors={(paper.id, author.id) for paper in papers for author in index.authors_of(paper)},
        declines=views.pair_set(tx, scope, schema.declines),
        assigned=views.pair_set(tx, scope, schema.assigned),
    )


def _by_paper(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    reviewers = defaultdict(list)
    for paper, reviewer in pairs:
        reviewers[paper].append(reviewer)
    return {paper: sorted(own) for paper, own in reviewers.items()}
