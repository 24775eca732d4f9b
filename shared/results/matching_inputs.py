"""Today's inputs of matching, as the sections of a run's inputs.json."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.hierarchy import fixed_seniors
from peerage.shared.domain.people import Member, PairIds, Paper, by_paper
from peerage.shared.domain.scope import Scope
from peerage.shared.records import corpus, pairs, provenance, queries
from peerage.shared.records.conflicts import apart_of, authors_of, conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.results import inputs, runs
from peerage.shared.results.inputs import Changes, Section
from peerage.shared.results.runs import AnyRun, StoredAssignment
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx
from peerage.shared.storage.score_matrix import PatchedMatrix, ScoreMatrix

_AND_RATINGS = "+"
_PAPER_FIELDS = ("id", "subjects", "track", "reviewers_needed")
_REVIEWER_FIELDS = (
    *("id", "role", "subjects", "tracks", "min_load", "max_load"),
    *("groups", "institution", "region"),
)


@dataclass(frozen=True)
class MatchingInputs:
    """Reads each section only when it is asked for."""

    tx: Tx
    scope: Scope

    def store(self, blobs: Blobs, **more: object) -> dict[str, str]:
        """Stores every section, and `more` as further sections. Returns the run's blobs."""
        listed: dict[str, Any] = {name: self.section(name) for name in runs.ASSIGNMENT.reads}
        for name in ("papers", "reviewers"):
            listed[name] = list(listed[name].values())
        for name in ("apart", "seniors", "proposed"):
            if not listed[name]:
                del listed[name]  # Older runs lack these, and equal inputs must have one digest.
        bids = listed["bids"]
        listed["bids"] = [(paper, *bid) for paper in bids for bid in sorted(bids[paper].items())]
        return {runs.INPUTS: blobs.put(inputs.manifest(listed | more))}

    def store_revised(self, blobs: Blobs, base: StoredAssignment) -> dict[str, str]:
        """Stores how the sections differ from those that a run read. Returns the blobs."""
        changes = self.since(blobs, base)
        revised = changes.read.revised({name: self.section(name) for name in changes.touched})
        return revised or self.store(blobs)

    def since(self, blobs: Blobs, run: AnyRun) -> Changes:
        return Changes(self.tx, self.scope, blobs, run, self.section)

    def moves_scores_of(self, blobs: Blobs, run: StoredAssignment) -> bool:
        """Returns whether any pair of a run may have another score today."""
        changes = self.since(blobs, run)
        active = participants_of(self.tx, self.scope).papers
        records = (*changes.of("papers"), *changes.of("reviewers"))
        return (
            any(not _only_adds(blobs, old, new, changes) for _, old, new in changes.of("matrices"))
            or any(old and new and old["subjects"] != new["subjects"] for _, old, new in records)
            or any(
                p in active and p in changes.read.section("papers")
                for p, _, _ in changes.of("bids")
            )
        )

    def moves_authors_of(self, blobs: Blobs, run: StoredAssignment) -> bool:
        """Returns whether any paper that a run knew has other members as its authors today."""
        changes = self.since(blobs, run)
        return any(paper in changes.read.section("papers") for paper, _, _ in changes.of("authors"))

    def section(self, name: str) -> Section:
        tx, scope = self.tx, self.scope
        participants = participants_of(tx, scope)
        papers = participants.papers
        limited = (m._replace(max_load=m.limit) for m in participants.committee.values())

        def of_active(chosen: Iterable[PairIds]) -> Section:
            return by_paper(pair for pair in chosen if pair[0] in papers)

        readers: dict[str, Callable[[], Section]] = {
            "papers": lambda: _fields(papers.values(), _PAPER_FIELDS),
            "reviewers": lambda: _fields(limited, _REVIEWER_FIELDS),
            "bids": lambda: {p: own for p, own in pairs.bids(tx, scope).items() if p in papers},
            "conflicts": lambda: conflicts_of(tx, scope).barred.by_paper,
            "avoided": lambda: conflicts_of(tx, scope).avoided.by_paper,
            "apart": lambda: by_paper(apart_of(tx, scope)),  # by the first of each couple
            "seniors": lambda: fixed_seniors(participants.committee.values()),
            "authors": lambda: by_paper(authors_of(tx, scope)),
            "declines": lambda: of_active(pairs.declines(tx, scope)),
            "assigned": lambda: of_active(pairs.assigned(tx, scope)),
            "proposed": lambda: of_active(pairs.proposed(tx, scope)),
            "matrices": lambda: _with_ratings(tx, scope, matrices(tx, scope)),
        }
        return readers[name]()


def matrices(tx: Tx, scope: Scope) -> dict[str, str]:
    """Returns the blob of each source of scores. Uploaded text scores replace computed ones."""
    blobs = queries.signals(tx, scope)
    if TEXT not in blobs and (scored := runs.SCORES.latest(tx, scope.conference)):
        blobs[TEXT] = scored.blobs[runs.MATRIX]
    return blobs


def _only_adds(blobs: Blobs, old: str | None, new: str | None, changes: Changes) -> bool:
    """Returns whether the matrix `new` is `old`, patched for papers and members that are new."""
    if not (old and new) or _AND_RATINGS in new:
        return False
    papers, members = changes.read.section("papers"), changes.read.section("reviewers")
    with ScoreMatrix.open(blobs, new) as matrix:
        while isinstance(matrix, PatchedMatrix):
            if papers.keys() & matrix.rows.papers or members.keys() & matrix.columns.reviewers:
                return False
            if matrix.base_digest == old:
                return True
            matrix = matrix.base
    return False


def _with_ratings(tx: Tx, scope: Scope, blobs: dict[str, str]) -> Section:
    """Adds the self-assessments' digest to the text source, unless scoring has included them."""
    is_computed = TEXT in blobs and TEXT not in queries.signals(tx, scope)
    if is_computed or not (ratings := corpus.rating_shares(tx, scope)):
        return blobs
    digest = provenance.digest(sorted(ratings.items()))
    return blobs | {TEXT: blobs.get(TEXT, "") + _AND_RATINGS + digest}


def _fields(records: Iterable[Paper | Member], names: Iterable[str]) -> Section:
    return {record.id: {name: getattr(record, name) for name in names} for record in records}
