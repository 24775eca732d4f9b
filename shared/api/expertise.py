"""Affinity scores: queries about them, and the summaries of their runs."""

from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, Field

from peerage.shared.api.base import IN_PARTS, Histogram, InputsDigest, ServiceQuery, example
from peerage.shared.api.records import Role
from peerage.shared.api.resources import Page
from peerage.shared.api.settings.scoring import (
    ElicitationSettings,
    EvaluationSettings,
    ScoringSettings,
)
from peerage.shared.domain.fields import Id


class RankedPair(BaseModel):
    paper: str = Field(examples=["7"])
    reviewer: str = Field(examples=["r1"])
    score: float | None = Field(description="Null if there is no evidence. Such pairs come last.")
    conflict: Literal["certain", "suspected"] | None = Field(
        None, description="Of interest. A ranking has suspected pairs if the conference only warns."
    )


class Ranking(ServiceQuery[Page[RankedPair]]):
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
        description="One row for each paper. A score is null if there is no evidence.",
        examples=[[[0.8, None]]],
    )
    conflicts: list[tuple[str, str]] = Field(description="The pairs with a conflict of interest.")


class ScoreRequest(ServiceQuery[ScoreTable]):
    """A request for the scores of these papers by these reviewers."""

    model_config = example(papers=["7"], reviewers=["r1", "r2"])
    service: ClassVar = "scoring"

    papers: Annotated[list[Id], Field(min_length=1), IN_PARTS]
    reviewers: Annotated[list[Id], Field(min_length=1), IN_PARTS]
    run: Id | None = Field(None, description="A scores run. By default the current scores.")


class Cover(BaseModel):
    reviewers: list[float]  # for each group of papers


class CoverQuery(ServiceQuery[Cover]):
    """Asks how many reviewers are most at home in each of these groups of papers."""

    service: ClassVar = "scoring"

    groups: list[list[str]]


class BestScores(BaseModel):
    by_paper: dict[str, float]  # without the papers that nobody has a score for


class BestScoresQuery(ServiceQuery[BestScores]):
    """Asks for each paper's best score among the members without a conflict, as last scored."""

    service: ClassVar = "scoring"


class ClosePublication(BaseModel):
    key: str
    title: str = Field(examples=["Moss Kernels"])
    year: int | None
    similarity: float = Field(
        description="Its cosine with the paper, by embeddings or else tf-idf."
    )


class TellingWord(BaseModel):
    word: str = Field(examples=["moss"])
    share: float = Field(description="The word's share of the language model's evidence, 0 to 1.")


class Explanation(RankedPair):
    """A pair's score, with the evidence behind it."""

    model: str | None = Field(description="Null for scores that were uploaded.")
    publications: list[ClosePublication] = Field(
        description="The publications in the reviewer's current archive closest to the paper."
    )
    compared_by: Literal["embeddings", "words"] = Field(
        "words", description="What the similarities are the cosines of. Words' are much lower."
    )
    is_outdated: bool = Field(
        False, description="The paper's text or the archive has changed since the score was made."
    )
    words: list[TellingWord]
    self_assessment: float | None


class ExplanationQuery(ServiceQuery[Explanation]):
    service: ClassVar = "scoring"

    paper: Id
    reviewer: Id
    run: Id | None = None


class Topics(BaseModel):
    words: list[str] = Field(examples=[["moss", "kernels"]])


class TopicsQuery(ServiceQuery[Topics]):
    service: ClassVar = "scoring"

    reviewer: Id


class Coverage(BaseModel):
    """The papers and reviewers whose scores rest on little or no evidence."""

    papers_without_text: list[str]
    papers_nobody_knows: list[str] = Field(
        description="Papers whose best score among unconflicted reviewers is unusually low, or no "
        "better than an average score."
    )
    reviewers_without_archive: list[str]
    reviewers_with_thin_archive: list[str] = Field(
        description="Reviewers with one or two publications."
    )


class ScoresSummary(BaseModel):
    model: str = Field(description="The model that was used.", examples=["hybrid"])
    settings: ScoringSettings
    inputs: InputsDigest
    papers: int
    reviewers: int
    self_assessments: int = Field(description="How many ratings the model learned from.")
    regularisation: dict[str, float] = Field(description="The values chosen by cross-validation.")
    scale: tuple[float, float] = Field(
        description="The raw model outputs that became the lowest score and the highest."
    )
    embeddings: str | None = Field(description="Identifies the encoder by its files.")
    coverage: Coverage
    best_scores: Histogram = Field(description="The distribution of each paper's highest score.")


class ModelMerit(BaseModel):
    """How well one model of expertise does.

    The loss and the RMSE need self-assessments. The other figures need a model that works without
    self-assessments.
    """

    model: str = Field(examples=["hybrid"])
    loss: float | None = Field(None, description="The weighted share of pairs in the wrong order.")
    loss_interval: tuple[float, float] | None = Field(
        None, description="The loss's 95% interval, over reviewers."
    )
    rmse: float | None = Field(None, description="Measured by five-fold cross-validation.")
    rmse_error: float | None = Field(None, description="The RMSE's standard error over the folds.")
    ndcg_at_5: float | None = None
    ndcg_at_10: float | None = None
    top_scores: list[list[float]] = Field([], description="The highest scores of some papers.")


class EvaluationSummary(BaseModel):
    models: list[ModelMerit]
    self_assessments: int
    settings: EvaluationSettings
    scoring: ScoringSettings
    inputs: InputsDigest


class ElicitationSummary(BaseModel):
    settings: ElicitationSettings
    inputs: InputsDigest
    pairs: int
    papers: list[str] = Field(description="The papers to be rated in this round.")
    reviewers: int
    reviewers_with_fewer: list[str] = Field(
        description="Reviewers for whom too few papers were eligible."
    )
