"""Everything that an assignment is made from, read from the store in one snapshot."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from peerage.shared.api.jobs import Kind
from peerage.shared.domain.conflicts.authors import CommitteeIndex
from peerage.shared.domain.conflicts.evidence import Conflicts
from peerage.shared.domain.people import Member, PairIds, Paper
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.sources import TEXT
from peerage.shared.records import queries
from peerage.shared.records.conflicts import CONFLICT_KINDS, conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import runs, scores
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx

RECORDS = *CONFLICT_KINDS, "bids", "declines", "assigned"

_PAPER_FIELDS = ("id", "subjects", "track", "reviewers_needed")
_REVIEWER_FIELDS = ("id", "role", "subjects", "tracks", "min_load", "max_load")
_RULE_FIELDS = ("groups", "institution", "region")


@dataclass(frozen=True)
class Snapshot:
    """The conference's records at one moment, as far as matching reads them."""

    papers: list[Paper]
    committee: list[Member]
    matrices: dict[str, str]  # blobs, by the name of the source
    bids: dict[PairIds, ScaleValue]
    conflicts: Conflicts
    authors: set[PairIds]
    declines: set[PairIds]
    assigned: set[PairIds]  # the pairs that must stay
    # The model of the text scores and the configured one, if those differ.
    model_mismatch: tuple[str, str] | None = None

    def manifest(self, **more: object) -> bytes:
        """Returns the record of a run's inputs, with any `more` that it was given."""
        fields = (*_REVIEWER_FIELDS, *_RULE_FIELDS)
        pairs = ("authors", "declines", "assigned")
        if self.conflicts.avoided:
            more["avoided"] = _by_paper(self.conflicts.avoided)
        return runs.manifest(
            {
                "papers": [{n: getattr(row, n) for n in _PAPER_FIELDS} for row in self.papers],
                "reviewers": [{n: getattr(row, n) for n in fields} for row in self.committee],
                "matrices": self.matrices,
                "bids": sorted((*pair, bid) for pair, bid in self.bids.items()),
                "conflicts": _by_paper(self.conflicts.barred),
                **{name: _by_paper(getattr(self, name)) for name in pairs},
                **more,
            }
        )


def load_snapshot(tx: Tx, scope: Scope, *, keep_proposed: bool) -> Snapshot:
    """Reads the conference. With `keep_proposed`, the platform's own pairs must stay too."""
    matrices = queries.signals(tx, scope)
    mismatch = None
    if TEXT not in matrices and (scored := runs.latest(tx, scope.conference, Kind.SCORES)):
        matrices[TEXT] = scored.blobs[runs.MATRIX]
        mismatch = _model_mismatch(tx, scope, scored)
    records = _records(tx, scope)
    proposed = queries.pair_set(tx, scope, schema.proposed) if keep_proposed else set()
    return replace(
        records, matrices=matrices, assigned=records.assigned | proposed, model_mismatch=mismatch
    )


def _model_mismatch(tx: Tx, scope: Scope, scored: Row) -> tuple[str, str] | None:
    """Returns the model of a scoring run and the one that is configured, if they differ."""
    configured = scores.configured_settings(tx, scope).get("model")
    used = scored.summary["model"]
    asked_for = scored.summary["settings"]["model"]  # `auto` stands for whichever it chose.
    return None if configured in (None, used, asked_for) else (used, configured)


@cached_until_changed(*RECORDS)
def _records(tx: Tx, scope: Scope) -> Snapshot:
    participants = participants_of(tx, scope)
    papers = list(participants.papers.values())
    committee = list(participants.committee.values())
    columns = schema.bids.c["paper", "reviewer", "bid"]
    bids = tx.execute(queries.active_pairs(scope, schema.bids).with_only_columns(*columns)).all()
    index = CommitteeIndex(committee)
    return Snapshot(
        papers,
        committee,
        matrices={},
        bids={(paper, reviewer): bid for paper, reviewer, bid in bids},
        conflicts=conflicts_of(tx, scope),
        authors={(paper.id, author.id) for paper in papers for author in index.authors_of(paper)},
        declines=queries.pair_set(tx, scope, schema.declines),
        assigned=queries.pair_set(tx, scope, schema.assigned),
    )


def _by_paper(pairs: Iterable[PairIds]) -> dict[str, list[str]]:
    reviewers = defaultdict(list)
    for paper, reviewer in pairs:
        reviewers[paper].append(reviewer)
    return {paper: sorted(own) for paper, own in reviewers.items()}
