"""Every kind of run in one declaration, which stores and finds runs of that kind."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import sqlalchemy as sa
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field, TypeAdapter

from peerage.shared.api.assignments import CURRENT, AssignmentSummary, AuditSummary, TrialSummary
from peerage.shared.api.base import Histogram
from peerage.shared.api.decisions import DecisionsSummary
from peerage.shared.api.expertise import ElicitationSummary, EvaluationSummary, ScoresSummary
from peerage.shared.api.findings import CheckSummary
from peerage.shared.api.jobs import Kind
from peerage.shared.api.letters import MailingSummary
from peerage.shared.api.recruiting import RecruitingSummary
from peerage.shared.api.resources import Harvested, Imported, Visit
from peerage.shared.api.results import ExportSummary
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.notices import Notice, grouped
from peerage.shared.records import versions
from peerage.shared.records.conflicts import CONFLICT_KINDS
from peerage.shared.records.participants import PARTICIPANT_KINDS
from peerage.shared.results import layers
from peerage.shared.results.flaws import Flaw
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.database import Query, Row, Tx, now
from peerage.shared.storage.schema import current_assignments, runs

INPUTS = "inputs.json"
# Blobs whose names have no suffix are not offered as files.
MATRIX = "matrix"
MATRIX_BASE = "matrix base"  # and a number: each matrix that a patched one stands on
VOCABULARY = "vocabulary"
LATE_VOCABULARY = "late vocabulary"  # of the papers that came after all pairs were scored
BEST_SCORES = "best scores"  # of each paper, among the reviewers without a conflict
WHOLE_INPUTS = "whole inputs"  # the inputs that a revision lists its differences from
SENT = "sent"  # the seats that a platform has once it has taken an export
DECIDED = "decided"  # the decisions that it then has
REVIEW_REASONS = "review reasons"  # by paper: why its reviews call for a discussion
WANTED = "wanted"  # by paper: the suspected reviewers who score above its weakest seat
_MOST_KEPT = 12  # parsed runs
_NOTICES = TypeAdapter(list[Notice])

Summary = TypeVar("Summary", bound=BaseModel)
StudentEmbeds = Literal["nothing", "publications", "all"]
Condition = sa.ColumnElement[bool]


class Basis(BaseModel):
    """What a run keeps, besides its inputs, for telling later whether it is stale.

    A run of the first release has none of it.
    """

    versions: dict[str, str] | None = None  # of the records that it read
    configured: dict[str, Any] | None = None  # the conference's own settings for its stage
    known: list[Flaw] | None = None  # the faults that it had, and reported, when it was made
    is_sound: bool = False  # whether it had no other faults
    freed: list[PairIds] = []  # of an assignment: the platform's seats that it gave up
    never_seated: list[PairIds] = []  # the reviews that it knew to be by people without a seat
    sources: dict[str, str | None] = {}  # of an export: the runs that it exported, by kind
    pinned: list[str] = []  # of an export: the kinds of run that were asked for by id


class StoredRun(Generic[Summary]):
    """A run's row, with its JSON parsed when it is first read."""

    def __init__(self, spec: "RunSpec[Summary]", row: Row) -> None:
        self.spec, self.kind, self._row = spec, spec.kind, row
        self.id: str = row.id
        self.conference_id: str = row.conference_id
        self.created_at: datetime = row.created_at
        self.base_id: str | None = row.base_id
        self.blobs: Mapping[str, str] = row.blobs

    @cached_property
    def summary(self) -> Summary:
        return self.spec.summary.model_validate(self._row.summary)

    @cached_property
    def basis(self) -> Basis:
        return Basis.model_validate(self._row.basis)

    @cached_property
    def notices(self) -> list[Notice]:
        return _NOTICES.validate_python(self._row.notices)

    def has_read(self, tx: Tx, scope: Scope, kinds: Iterable[str]) -> bool:
        """Returns whether these kinds of record are still at the versions that the run read."""
        read, today = self.basis.versions, versions.current(tx, scope)
        return read is not None and all(read.get(kind) == today.get(kind) for kind in kinds)


@dataclass(frozen=True)
class RunSpec(Generic[Summary]):
    """A kind of run."""

    kind: Kind
    summary: type[Summary]
    # The sections of its inputs.json, each with the kinds of record that it is read from.
    # None marks a section that also follows other runs, so that no version can vouch for it.
    reads: Mapping[str, Sequence[str] | None] = field(default_factory=dict)
    settings: str = ""  # the section of the settings that its summary's `settings` holds

    def save(
        self,
        tx: Tx,
        work: Work,
        summary: Summary,
        notices: Iterable[Notice],
        blobs: Mapping[str, str],
        basis: Basis | None = None,
        base: str | None = None,
    ) -> None:
        """Stores a job's run under the job's id. `blobs` has each blob's digest, by its name.

        With a `base`, the run inherits that run's rows wherever it stores none of its own.
        """
        kept = [notice for group in grouped(notices) for notice in group]
        tx.execute(
            runs.insert().values(
                id=work.id,
                conference_id=work.scope.conference,
                kind=self.kind,
                summary=summary.model_dump(mode="json"),
                notices=_NOTICES.dump_python(kept, mode="json", exclude_defaults=True),
                blobs=blobs,
                created_at=now(),
                basis=basis.model_dump(mode="json", exclude_defaults=True) if basis else {},
                base_id=base,
            )
        )

    def find(self, tx: Tx, conference: str, run: str) -> StoredRun[Summary]:
        """Returns a run, or raises NotFoundError. `run` is an id, or "current"."""
        if run == CURRENT:
            found, missing = self.current(tx, conference), f"{self.kind} yet"
        else:
            found, missing = (
                self.first(tx, conference, runs.c.id == run),
                f"{self.kind} run {run!r}",
            )
        if found is None:
            raise NotFoundError(f"The conference has no {missing}.")
        return found

    def current(self, tx: Tx, conference: str) -> StoredRun[Summary] | None:
        """Returns the latest run; but of assignments, the one that was last made current."""
        if self.kind != Kind.ASSIGNMENT:
            return self.latest(tx, conference)
        chosen = sa.select(current_assignments.c.run_id).filter_by(conference_id=conference)
        return self.first(tx, conference, runs.c.id.in_(chosen))

    def latest(self, tx: Tx, conference: str) -> StoredRun[Summary] | None:
        return self.first(tx, conference)

    def first(self, tx: Tx, conference: str, *where: Condition) -> StoredRun[Summary] | None:
        """Returns the newest run that meets the conditions."""
        return stored(tx, self.select(conference).where(*where).limit(1))

    def all(self, tx: Tx, conference: str, *where: Condition) -> list[StoredRun[Summary]]:
        """Returns the runs that meet the conditions, the newest first."""
        return [StoredRun(self, row) for row in tx.execute(self.select(conference).where(*where))]

    def select(self, conference: str) -> Query:
        """Selects a conference's runs of this kind, the newest first."""
        ours = runs.select().filter_by(conference_id=conference, kind=self.kind)
        return ours.order_by(runs.c.id.desc())


class StoredScoresSummary(ScoresSummary):
    """Adds what replies leave out."""

    is_extension: bool = False  # It keeps an earlier run's scores wherever nothing had changed.
    # The run that scored all pairs: this one, or the one that it patches. A release's has none.
    whole_run: str | None = None
    average_output: float | None = None  # the raw model output at which the scale may bend
    mean_score: float = 0
    student_embeds: StudentEmbeds = "nothing"

    def is_for_student(self, *, is_paper: bool) -> bool:
        """Returns whether the run's student embeds a document, in place of the encoder."""
        return self.student_embeds in (("all",) if is_paper else ("all", "publications"))


class StoredExportSummary(ExportSummary):
    """Adds what replies leave out."""

    # Whoever is in conflict with no other paper than these may download the export.
    left_out: list[str] = Field([])


class StoredMailingSummary(MailingSummary):
    """Adds what replies leave out."""

    left_out: list[str] = Field([])  # the papers that were hidden from whoever drafted it


class StoredRecruitingSummary(RecruitingSummary):
    """Adds what replies leave out."""

    left_out: list[str] = Field([])  # the papers that were hidden from whoever started it


class ProspectScoresSummary(BaseModel):
    inputs: str  # a digest of the texts and the settings that the scores follow from


_SCORING_READS = {
    "papers": ("papers",),
    "archives": ("reviewers", "archives"),
    "ratings": ("papers", "expertise", "bids", versions.SETTINGS),
}
_MATCHING_READS = {
    "papers": ("papers",),
    "reviewers": ("reviewers",),
    "bids": ("papers", "bids"),
    "conflicts": CONFLICT_KINDS,
    "avoided": CONFLICT_KINDS,
    "apart": ("reviewers", "apart"),
    "seniors": ("reviewers",),
    "authors": (*PARTICIPANT_KINDS, versions.FOUND_CONFLICTS),
    "declines": ("papers", "declines"),
    "assigned": ("papers", "assigned"),
    "proposed": ("papers", "proposed"),
    "matrices": None,
}
_DECISIONS_READS = {
    "papers": ("papers",),
    "reviews": ("papers", "reviews", "meta_reviews", "declines"),
    "rejected": ("papers", "reviews", "meta_reviews", "declines"),
    "awaited": None,
    "overrides": ("papers", "overrides"),
}

IMPORT = RunSpec(Kind.IMPORT, Imported)
HARVEST = RunSpec(Kind.HARVEST, Harvested)
VISIT = RunSpec(Kind.VISIT, Visit)
CHECK = RunSpec(Kind.CHECK, CheckSummary)
SCORES = RunSpec(Kind.SCORES, StoredScoresSummary, _SCORING_READS, "scoring")
EVALUATION = RunSpec(Kind.EVALUATION, EvaluationSummary, _SCORING_READS)
ELICITATION = RunSpec(Kind.ELICITATION, ElicitationSummary, _MATCHING_READS)
ASSIGNMENT = RunSpec(Kind.ASSIGNMENT, AssignmentSummary, _MATCHING_READS, "matching")
TRIAL = RunSpec(Kind.TRIAL, TrialSummary, _MATCHING_READS, "matching")
AUDIT = RunSpec(Kind.AUDIT, AuditSummary, _MATCHING_READS, "matching")
DECISIONS = RunSpec(Kind.DECISIONS, DecisionsSummary, _DECISIONS_READS, "decisions")
EXPORT = RunSpec(Kind.EXPORT, StoredExportSummary)
MAILING = RunSpec(Kind.LETTERS, StoredMailingSummary)
RECRUITING = RunSpec(Kind.RECRUITING, StoredRecruitingSummary)
PROSPECT_SCORES = RunSpec(Kind.PROSPECT_SCORES, ProspectScoresSummary)
SPECS: dict[str, RunSpec[Any]] = {
    spec.kind: spec
    for spec in (
        *(IMPORT, HARVEST, VISIT, EXPORT, CHECK, SCORES, EVALUATION),
        *(ELICITATION, ASSIGNMENT, TRIAL, AUDIT, DECISIONS, MAILING),
        *(RECRUITING, PROSPECT_SCORES),
    )
}
WITH_PANELS = Kind.ASSIGNMENT, Kind.TRIAL

AnyRun = StoredRun[Any]
StoredScores = StoredRun[StoredScoresSummary]
StoredAssignment = StoredRun[AssignmentSummary]
StoredTrial = StoredRun[TrialSummary]
StoredDecisions = StoredRun[DecisionsSummary]
StoredMailing = StoredRun[StoredMailingSummary]
StoredExport = StoredRun[StoredExportSummary]


def stored(tx: Tx, query: Query) -> AnyRun | None:
    """Returns the run that a query of whole rows selects. Callers share it, and must not change it.

    A run never changes, and its summary may have megabytes, so the last few stay parsed.
    """
    if (key := tx.execute(query.with_only_columns(*runs.c["id", "created_at"])).first()) is None:
        return None
    if not (holder := _holder_of(*key)):
        holder += map(of_row, tx.execute(runs.select().filter_by(id=key.id)))
    return holder[0] if holder else None


@lru_cache(_MOST_KEPT)
def _holder_of(_id: str, _created_at: datetime) -> list[AnyRun]:
    return []


def by_id(tx: Tx, run: str) -> AnyRun:
    if (found := stored(tx, runs.select().filter_by(id=run))) is None:
        raise NotFoundError(f"There is no run {run!r}.")
    return found


def of_row(row: Row) -> AnyRun:
    return StoredRun(SPECS[row.kind], row)


def rows(kind: Kind, run: str) -> Query:
    """Selects a run's decisions by rank, or the pairs of an assignment or an elicitation."""
    return layers.decisions(run) if kind == Kind.DECISIONS else layers.pairs(run)


def histogram(values: ArrayLike, bins: int = 20) -> Histogram:
    """Counts the finite values in bins of equal width."""
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    if finite.size == 0:
        return Histogram(edges=[], counts=[])
    edges = np.unique(np.linspace(finite.min(), finite.max(), bins + 1))
    if edges.size == 1:
        return Histogram(edges=[edges[0], edges[0]], counts=[finite.size])
    return Histogram(edges=edges.tolist(), counts=np.histogram(finite, edges)[0].tolist())
