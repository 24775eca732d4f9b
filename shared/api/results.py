"""Runs: what the jobs that succeeded have left behind. A run never changes."""

from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel, Field

from peerage.shared.api.assignments import AssignmentSummary, AuditSummary, TrialSummary
from peerage.shared.api.decisions import DecisionsSummary
from peerage.shared.api.expertise import ElicitationSummary, EvaluationSummary, ScoresSummary
from peerage.shared.api.findings import CheckSummary
from peerage.shared.api.jobs import Kind
from peerage.shared.api.letters import MailingSummary
from peerage.shared.api.notices import WithNotices
from peerage.shared.api.recruiting import RecruitingSummary
from peerage.shared.api.resources import Harvested, Imported, Platform


class Staleness(BaseModel):
    """One way in which the conference has changed since a run."""

    kind: str = Field(examples=["conflict"])
    message: str = Field(examples=["In conflict now: r1 on paper 7. A refill brings…"])


class Run(WithNotices):
    id: str = Field(description="The id of the job that made it.")
    conference: str
    created_at: datetime
    files: dict[str, str] = Field(description="The URL of each file that can be downloaded.")
    stale: list[Staleness] = Field(
        [], description="Worked out when it is read. Empty unless a change touches the run."
    )


class ExportSummary(BaseModel):
    platform: Platform


class ImportRun(Imported, Run):
    """What an import changed, or would change."""


class HarvestRun(Harvested, Run):
    """What was found by following links."""


class CheckRun(CheckSummary, Run):
    """What was checked. The findings themselves belong to the conference."""


class ScoresRun(ScoresSummary, Run):
    """Expertise scores of every paper and reviewer."""


class EvaluationRun(EvaluationSummary, Run):
    """Models of expertise, compared."""


class ElicitationRun(ElicitationSummary, Run):
    """The papers that each reviewer is asked to rate."""


class AssignmentRun(AssignmentSummary, Run):
    """An assignment, or the reason why there is none."""


class TrialRun(TrialSummary, Run):
    """An assignment under other settings, which counts for nothing until it is adopted."""


class AuditRun(AuditSummary, Run):
    """An assignment made elsewhere, held against the rules and the optimum."""


class RecruitingRun(RecruitingSummary, Run):
    """Whether the committee is large enough, where it is thin, and whom to invite."""


class DecisionsRun(DecisionsSummary, Run):
    """Papers ranked, and accepted up to the cap."""


class ExportRun(ExportSummary, Run):
    """Files for a platform to import."""


class Mailing(MailingSummary, Run):
    """Letters that were drafted together. Their states change as they are sent."""


class Collection(NamedTuple):
    path: str  # under its conference
    model: type[Run]


COLLECTIONS = {
    Kind.IMPORT: Collection("imports", ImportRun),
    Kind.HARVEST: Collection("harvests", HarvestRun),
    Kind.CHECK: Collection("checks", CheckRun),
    Kind.SCORES: Collection("scores", ScoresRun),
    Kind.EVALUATION: Collection("evaluations", EvaluationRun),
    Kind.ELICITATION: Collection("elicitations", ElicitationRun),
    Kind.ASSIGNMENT: Collection("assignments", AssignmentRun),
    Kind.TRIAL: Collection("trials", TrialRun),
    Kind.AUDIT: Collection("audits", AuditRun),
    Kind.RECRUITING: Collection("recruitments", RecruitingRun),
    Kind.DECISIONS: Collection("decisions", DecisionsRun),
    Kind.EXPORT: Collection("exports", ExportRun),
    Kind.LETTERS: Collection("mailings", Mailing),
}
