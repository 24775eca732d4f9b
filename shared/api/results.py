"""Runs: what the jobs that succeeded have left behind. A run never changes."""

from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from peerage.shared.api.records import Role
from peerage.shared.api.resources import Platform, Saved
from peerage.shared.api.settings import (
    DecisionSettings,
    ElicitationSettings,
    EvaluationSettings,
    MatchingSettings,
    ScoringSettings,
)
from peerage.shared.jobs.kinds import Kind


class Run(BaseModel):
    id: str = Field(description="The id of the job that made it.")
    conference: str
    created_at: datetime
    files: dict[str, str] = Field(description="The URL of each file that can be downloaded.")
    warnings: list[str]


class Histogram(BaseModel):
    edges: list[float] = Field(examples=[[0, 0.5, 1]])
    counts: list[int] = Field(examples=[[12, 30]])


class Coverage(BaseModel):
    """Where the scores have little or nothing to go on."""

    papers_without_text: list[str]
    papers_nobody_knows: list[str] = Field(
        description="Their best unconflicted score is an outlier, or no more than an average one."
    )
    reviewers_without_archive: list[str]
    reviewers_with_thin_archive: list[str] = Field(description="One publication, or two.")


class ScoresSummary(BaseModel):
    model: str = Field(description="The model that was used.", examples=["hybrid"])
    settings: ScoringSettings
    inputs: str = Field(description="The SHA-256 of inputs.json, which lists what it read.")
    papers: int
    reviewers: int
    self_assessments: int = Field(description="How many the model learned from.")
    regularisation: dict[str, float] = Field(description="What cross-validation chose.")
    scale: tuple[float, float] = Field(description="The model's own values of scores 0 and 1.")
    embeddings: str | None = Field(description="Identifies the encoder by its files.")
    coverage: Coverage
    best_scores: Histogram = Field(description="Of each paper's highest score.")
    warnings: list[str]


class ModelMerit(BaseModel):
    """The first four need self-assessments, and the rest a model that does without them."""

    model: str = Field(examples=["hybrid"])
    loss: float | None = Field(None, description="The weighted share of pairs in the wrong order.")
    loss_interval: tuple[float, float] | None = Field(None, description="95%, over reviewers.")
    rmse: float | None = Field(None, description="By five-fold cross-validation.")
    rmse_error: float | None = Field(None, description="Its standard error, over the folds.")
    ndcg_at_5: float | None = None
    ndcg_at_10: float | None = None
    top_scores: list[list[float]] = Field([], description="The highest scores of some papers.")


class EvaluationSummary(BaseModel):
    models: list[ModelMerit]
    self_assessments: int
    settings: EvaluationSettings
    scoring: ScoringSettings
    inputs: str = Field(description="The SHA-256 of inputs.json, which lists what it read.")
    warnings: list[str]


class ElicitationSummary(BaseModel):
    settings: ElicitationSettings
    inputs: str = Field(description="The SHA-256 of inputs.json, which lists what it read.")
    pairs: int
    papers: list[str] = Field(description="Those of this round.")
    reviewers: int
    reviewers_with_fewer: list[str] = Field(description="Too few papers were open to them.")
    warnings: list[str]


class Shortage(BaseModel):
    """Why there is no full assignment."""

    rule: Literal["demand", "min_load"] = Field(
        description="`demand`: these papers need more than these reviewers can give. "
        "`min_load`: these reviewers need more than these papers can give."
    )
    papers: list[str] = Field(examples=[["7"]])
    reviewers: list[str] = Field(examples=[["r1", "r4"]])
    missing: int = Field(description="How many reviews.", examples=[1])
    explanation: str


class AssignmentSummary(BaseModel):
    status: Literal["optimal", "feasible", "infeasible"]
    total: float | None = Field(description="The sum of the assigned pairs' scores.")
    bound: float | None = Field(description="No assignment under these rules has a higher total.")
    worst_paper: float | None = Field(description="The lowest sum of scores on a paper.")
    solve_seconds: float
    shortage: Shortage | None
    settings: MatchingSettings
    inputs: str = Field(description="The SHA-256 of inputs.json, which lists what it read.")
    weights: dict[str, float] = Field(description="Each source's share of a pair's score.")
    papers: int
    reviewers: int
    pairs: int
    conflicts: int = Field(description="Pairs that were ruled out as conflicts.")
    scores: Histogram = Field(description="Of the assigned pairs' scores.")
    loads: dict[int, int] = Field(description="How many reviewers have each load.")
    warnings: list[str]


class AssignedPair(BaseModel):
    paper: str = Field(examples=["7"])
    reviewer: str = Field(examples=["r1"])
    score: float = Field(examples=[0.81])
    role: Role
    kept: bool = Field(description="It was given as a pair that must stay.")


class DecisionsSummary(BaseModel):
    accepted: int
    papers: int
    reviews: int
    discuss: int = Field(description="How many papers are marked for discussion.")
    threshold: float | None = Field(description="The lowest score index that was accepted.")
    solve_seconds: float
    settings: DecisionSettings
    inputs: str = Field(description="The SHA-256 of inputs.json, which lists what it read.")
    score_indexes: Histogram
    warnings: list[str]


class PaperDecision(BaseModel):
    paper: str = Field(examples=["7"])
    decision: Literal["accept", "reject"]
    discuss: bool
    reasons: list[str] = Field(examples=[["ties at the threshold"]])
    score_index: float | None = Field(description="0 to 100. Null without reviews.")
    rank: int
    review_score: float | None = Field(description="The confidence-weighted mean.")
    meta_score: float | None
    reviews: int


class ExportSummary(BaseModel):
    platform: Platform
    warnings: list[str]


class ImportRun(Saved, Run):
    """What an import changed."""


class ScoresRun(ScoresSummary, Run):
    """Expertise scores of every paper and reviewer."""


class EvaluationRun(EvaluationSummary, Run):
    """Models of expertise, compared."""


class ElicitationRun(ElicitationSummary, Run):
    """The papers that each reviewer is asked to rate."""


class AssignmentRun(AssignmentSummary, Run):
    """An assignment, or the reason why there is none."""


class DecisionsRun(DecisionsSummary, Run):
    """Papers ranked, and accepted up to the cap."""


class ExportRun(ExportSummary, Run):
    """Files for a platform to import."""


class Collection(NamedTuple):
    path: str  # under its conference
    model: type[Run]


COLLECTIONS = {
    Kind.IMPORT: Collection("imports", ImportRun),
    Kind.SCORES: Collection("scores", ScoresRun),
    Kind.EVALUATION: Collection("evaluations", EvaluationRun),
    Kind.ELICITATION: Collection("elicitations", ElicitationRun),
    Kind.ASSIGNMENT: Collection("assignments", AssignmentRun),
    Kind.DECISIONS: Collection("decisions", DecisionsRun),
    Kind.EXPORT: Collection("exports", ExportRun),
}
