"""Every kind of job, each in one declaration.

What a job waits for follows from what it reads: the earlier jobs of its conference that write it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, TypeAdapter

from peerage.shared.api.assignments import Audit, Refill, Swaps
from peerage.shared.api.jobs import Kind
from peerage.shared.api.letters import LettersRequest
from peerage.shared.api.resources import ExportRequest, HarvestRequest, Link
from peerage.shared.api.settings.checks import CheckSettings
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.api.settings.scoring import (
    ElicitationSettings,
    EvaluationSettings,
    ScoringSettings,
)
from peerage.shared.runtime.jobs.requests import (
    Adoption,
    CheckPassRequest,
    ExtractionRequest,
    FeaturesRequest,
    ImportRequest,
    OverrideRequest,
    OwnArchiveImport,
    PaperPdfImport,
    PreparationRequest,
    ProspectScoresRequest,
    RecruitingRequest,
    RemindersRequest,
    ScoresUpdate,
)
from peerage.shared.storage.database import Values

Request = TypeVar("Request", bound=BaseModel)


class Data(Flag):
    """The parts of a conference that one job may write and another read."""

    NOTHING = 0
    RECORDS = auto()  # with its settings, and without the next two
    ARCHIVES = auto()
    OVERRIDES = auto()
    SCORES = auto()
    ELICITATIONS = auto()
    ASSIGNMENT = auto()
    DECISIONS = auto()
    FINDINGS = auto()

    CONFLICTS = RECORDS | ARCHIVES  # They are worked out from both.


@dataclass(frozen=True)
class JobRequest:
    """A job that is to be done, as its row stores it. `JobSpec.job` makes one."""

    kind: Kind
    request: Values


@dataclass(frozen=True)
class JobSpec(Generic[Request]):
    """A kind of job."""

    kind: Kind
    request: TypeAdapter[Request]
    service: str
    success_event: str
    reads: Data = Data.NOTHING
    writes: Data = Data.NOTHING
    run: Kind | None = None  # the kind of run that it leaves for users
    holds_all_pairs: bool = False  # in memory, so that it refuses too large a conference
    # Whether the jobs that wait for this one still run if it fails or is cancelled. Otherwise they
    # fail too, as they would take older data for the result that they were promised.
    is_dispensable: Callable[[Request], bool] = lambda _: False

    def job(self, request: Request) -> JobRequest:
        """Returns the job to submit. It keeps only the fields that were given."""
        return JobRequest(self.kind, request.model_dump(mode="json", exclude_unset=True))

    def parse(self, stored: Values) -> Request:
        return self.request.validate_python(stored)

    @property
    def is_internal(self) -> bool:
        """Whether only peerage starts it, as a shard or in the background."""
        return self.run is None

    @property
    def needs(self) -> list[Kind]:
        """The kinds of earlier job that it waits for, and whose failure fails it."""
        return [
            s.kind for s in SPECS.values() if s.writes & self.reads and s.writes not in self.writes
        ]

    @property
    def follows(self) -> list[Kind]:
        """The kinds that it only waits for: it writes all that they do, so it may correct them."""
        return [s.kind for s in SPECS.values() if s.writes & self.reads and s.writes in self.writes]


SPECS: dict[Kind, JobSpec[Any]] = {}


def _declare(spec: JobSpec[Request]) -> JobSpec[Request]:
    SPECS[spec.kind] = spec
    return spec


def _pass_of_checks(kind: Kind, service: str) -> JobSpec[CheckPassRequest]:
    return _declare(JobSpec(kind, TypeAdapter(CheckPassRequest), service, "findings.updated"))


# Ingest

IMPORT = _declare(
    JobSpec[ImportRequest](
        Kind.IMPORT,
        TypeAdapter(ImportRequest),
        "ingest",
        "documents.ingested",
        reads=Data.RECORDS,
        writes=Data.RECORDS | Data.ARCHIVES | Data.OVERRIDES,
        run=Kind.IMPORT,
        # A reviewer's or an author's bad file is no reason for the chair's work to fail.
        is_dispensable=lambda request: (
            request.dry_run or isinstance(request, OwnArchiveImport | PaperPdfImport)
        ),
    )
)
EXTRACTION = _declare(
    JobSpec(Kind.EXTRACTION, TypeAdapter(ExtractionRequest), "ingest", "documents.extracted")
)
HARVEST = _declare(
    JobSpec(
        Kind.HARVEST,
        TypeAdapter(HarvestRequest),
        "ingest",
        "documents.ingested",
        reads=Data.RECORDS,
        writes=Data.ARCHIVES,
        run=Kind.HARVEST,
        is_dispensable=lambda _: True,
    )
)
VISIT = _declare(JobSpec(Kind.VISIT, TypeAdapter(Link), "ingest", "link.visited"))
EXPORT = _declare(
    JobSpec(
        Kind.EXPORT,
        TypeAdapter(ExportRequest),
        "ingest",
        "export.completed",
        reads=Data.CONFLICTS | Data.OVERRIDES | Data.ASSIGNMENT | Data.DECISIONS | Data.FINDINGS,
        run=Kind.EXPORT,
    )
)
LETTERS = _declare(
    JobSpec(
        Kind.LETTERS,
        TypeAdapter(LettersRequest),
        "ingest",
        "letters.drafted",
        reads=Data.CONFLICTS | Data.OVERRIDES | Data.ASSIGNMENT | Data.DECISIONS,
        run=Kind.LETTERS,
    )
)
REMINDERS = _declare(
    JobSpec(
        Kind.REMINDERS,
        TypeAdapter(RemindersRequest),
        "ingest",
        "letters.drafted",
        reads=Data.CONFLICTS | Data.ASSIGNMENT,
        run=Kind.LETTERS,
    )
)
CHECK = _declare(
    JobSpec(
        Kind.CHECK,
        TypeAdapter(CheckSettings),
        "ingest",
        "check.completed",
        reads=Data.RECORDS | Data.ARCHIVES,
        writes=Data.FINDINGS,
        run=Kind.CHECK,
        is_dispensable=lambda _: True,
    )
)
PDF_CHECKS = _pass_of_checks(Kind.PDF_CHECKS, "ingest")

# Scoring

SIMILARITY_CHECKS = _pass_of_checks(Kind.SIMILARITY_CHECKS, "scoring")
PREPARATION = _declare(
    JobSpec(Kind.PREPARATION, TypeAdapter(PreparationRequest), "scoring", "documents.prepared")
)
FEATURES = _declare(
    JobSpec(Kind.FEATURES, TypeAdapter(FeaturesRequest), "scoring", "features.computed")
)
SCORES = _declare(
    JobSpec[ScoringSettings | ScoresUpdate](
        Kind.SCORES,
        TypeAdapter(ScoringSettings | ScoresUpdate),
        "scoring",
        "scores.computed",
        reads=Data.RECORDS | Data.ARCHIVES,
        writes=Data.SCORES,
        run=Kind.SCORES,
        holds_all_pairs=True,
    )
)
EVALUATION = _declare(
    JobSpec(
        Kind.EVALUATION,
        TypeAdapter(EvaluationSettings),
        "scoring",
        "evaluation.completed",
        reads=Data.RECORDS | Data.ARCHIVES,
        run=Kind.EVALUATION,
        holds_all_pairs=True,
    )
)
PROSPECT_SCORES = _declare(
    JobSpec(Kind.PROSPECT_SCORES, TypeAdapter(ProspectScoresRequest), "scoring", "prospects.scored")
)

# Matching

ELICITATION = _declare(
    JobSpec(
        Kind.ELICITATION,
        TypeAdapter(ElicitationSettings),
        "matching",
        "elicitation.completed",
        reads=Data.CONFLICTS | Data.SCORES | Data.ELICITATIONS,
        writes=Data.ELICITATIONS,
        run=Kind.ELICITATION,
        holds_all_pairs=True,
    )
)
ASSIGNMENT = _declare(
    JobSpec(
        Kind.ASSIGNMENT,
        TypeAdapter(MatchingSettings),
        "matching",
        "assignment.completed",
        reads=Data.CONFLICTS | Data.SCORES | Data.ASSIGNMENT,  # It replaces the current one.
        writes=Data.ASSIGNMENT,
        run=Kind.ASSIGNMENT,
        holds_all_pairs=True,
    )
)
SWAP = _declare(
    JobSpec(
        Kind.SWAP,
        TypeAdapter(Swaps),
        "matching",
        "assignment.completed",
        reads=Data.CONFLICTS | Data.SCORES | Data.ASSIGNMENT,
        writes=Data.ASSIGNMENT,
        run=Kind.ASSIGNMENT,
        is_dispensable=lambda _: True,  # If it is refused, the assignment stands as it was.
    )
)
REFILL = _declare(
    JobSpec(
        Kind.REFILL,
        TypeAdapter(Refill),
        "matching",
        "assignment.completed",
        reads=Data.CONFLICTS | Data.SCORES | Data.ASSIGNMENT,
        writes=Data.ASSIGNMENT,
        run=Kind.ASSIGNMENT,
        holds_all_pairs=True,
    )
)
TRIAL = _declare(
    JobSpec(
        Kind.TRIAL,
        TypeAdapter(MatchingSettings),
        "matching",
        "trial.completed",
        reads=Data.CONFLICTS | Data.SCORES | Data.ASSIGNMENT,
        run=Kind.TRIAL,
        holds_all_pairs=True,
    )
)
ADOPTION = _declare(
    JobSpec(
        Kind.ADOPTION,
        TypeAdapter(Adoption),
        "matching",
        "assignment.completed",
        reads=Data.CONFLICTS | Data.ASSIGNMENT,
        writes=Data.ASSIGNMENT,
        run=Kind.ASSIGNMENT,
        is_dispensable=lambda _: True,  # If it is refused, the assignment stands as it was.
    )
)
AUDIT = _declare(
    JobSpec(
        Kind.AUDIT,
        TypeAdapter(Audit),
        "matching",
        "audit.completed",
        reads=Data.CONFLICTS | Data.SCORES,
        run=Kind.AUDIT,
        holds_all_pairs=True,
    )
)
RECRUITING = _declare(
    JobSpec(
        Kind.RECRUITING,
        TypeAdapter(RecruitingRequest),
        "matching",
        "recruiting.completed",
        reads=Data.CONFLICTS | Data.ASSIGNMENT,
        run=Kind.RECRUITING,
    )
)

# Decisions

REVIEW_CHECKS = _pass_of_checks(Kind.REVIEW_CHECKS, "decisions")
DECISIONS = _declare(
    JobSpec(
        Kind.DECISIONS,
        TypeAdapter(DecisionSettings),
        "decisions",
        "decisions.completed",
        reads=Data.CONFLICTS | Data.OVERRIDES | Data.ASSIGNMENT,  # for who owes which review
        writes=Data.DECISIONS,
        run=Kind.DECISIONS,
    )
)
OVERRIDE = _declare(
    JobSpec[OverrideRequest](
        Kind.OVERRIDE,
        TypeAdapter(OverrideRequest),
        "decisions",
        "decisions.completed",
        reads=Data.CONFLICTS | Data.OVERRIDES | Data.ASSIGNMENT | Data.DECISIONS,
        writes=Data.OVERRIDES | Data.DECISIONS,
        run=Kind.DECISIONS,
        is_dispensable=lambda _: True,  # If it is refused, the decisions stand as they were.
    )
)
