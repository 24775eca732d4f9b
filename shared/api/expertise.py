"""Scores: questions about them, and the summaries of their runs."""

from typing import Annotated, ClassVar

from pydantic import BaseModel, Field

from peerage.shared.api.fields import IN_PARTS, InputsDigest, example
from peerage.shared.api.histograms import Histogram
from peerage.shared.api.questions import Question
from peerage.shared.api.records import Role
from peerage.shared.api.resources import Page
from peerage.shared.api.settings import ElicitationSettings, EvaluationSettings, ScoringSettings
from peerage.shared.domain.fields import Id


class RankedPair(BaseModel):
    paper: str = Field(examples=["7"])
    reviewer: str = Field(examples=["r1"])
    score: float | None = Field(description="Null without evidence. Those come last.")


class Ranking(Question[Page[RankedPair]]):
    """Reviewers for `paper`, or papers for `reviewer`."""

    service: ClassVar = "scoring"

    paper: Id | None = None
    reviewer: Id | None = None
    role: Role | None = None
    run: Id | None = None
    hidden: frozenset[str] = frozenset()  # papers to leave out
    cursor: str | None = None
    limit: int = 100


class ScoreTable(BaseModel):
    papers: list[str] = Field(examples=[["7"]])
    reviewers: list[str] = Field(examples=[["r1", "r2"]])
    scores: list[list[float | None]] = Field(
        description="A row for each paper. Null without evidence.", examples=[[[0.8, None]]]
    )
    conflicts: list[tuple[str, str]] = Field(description="The conflicted pairs among them.")


class ScoreRequest(Question[ScoreTable]):
    """A request for the scores of these papers by these reviewers."""

    model_config = example(papers=["7"], reviewers=["r1", "r2"])
    service: ClassVar = "scoring"

    papers: Annotated[list[Id], Field(min_length=1), IN_PARTS]
    reviewers: Annotated[list[Id], Field(min_length=1), IN_PARTS]
    run: Id | None = Field(None, description="A scores run. By default the current scores.")


class ClosePublication(BaseModel):
    key: str
    title: str = Field(examples=["Moss Kernels"])
    year: int | None
    similarity: float = Field(description="The cosine of embeddings, or else of tf-idf vectors.")


class TellingWord(BaseModel):
    word: str = Field(examples=["moss"])
    share: float = Field(description="Of the language model's evidence for the pair, 0 to 1.")


class Explanation(RankedPair):
    """A pair's score, with the evidence behind it."""

    model: str | None = Field(description="Null for scores that were uploaded.")
    publications: list[ClosePublication] = Field(description="The closest in the archive now.")
    words: list[TellingWord]
    self_assessment: float | None


class ExplanationQuery(Question[Explanation]):
    service: ClassVar = "scoring"

    paper: Id
    reviewer: Id
    run: Id | None = None


class Topics(BaseModel):
    words: list[str] = Field(examples=[["moss", "kernels"]])


class TopicsQuery(Question[Topics]):
    service: ClassVar = "scoring"

    reviewer: Id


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
    inputs: InputsDigest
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
    """How well one model of expertise does.

    The loss and the RMSE need self-assessments, and the rest a model that does without them.
    """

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
    inputs: InputsDigest
    warnings: list[str]


class ElicitationSummary(BaseModel):
    settings: ElicitationSettings
    inputs: InputsDigest
    pairs: int
    papers: list[str] = Field(description="Those of this round.")
    reviewers: int
    reviewers_with_fewer: list[str] = Field(description="Too few papers were open to them.")
    warnings: list[str]
