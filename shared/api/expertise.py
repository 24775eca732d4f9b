"""Questions about scores, and their answers."""

from typing import ClassVar

from pydantic import BaseModel, Field

from peerage.shared.api.fields import Id
from peerage.shared.api.questions import Question
from peerage.shared.api.records import Role, example
from peerage.shared.api.resources import Page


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
    """These papers by these reviewers."""

    model_config = example(papers=["7"], reviewers=["r1", "r2"])
    service: ClassVar = "scoring"

    papers: list[Id] = Field(min_length=1)
    reviewers: list[Id] = Field(min_length=1)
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
    """Why this score."""

    model: str | None = Field(description="Null for scores that were uploaded.")
    publications: list[ClosePublication] = Field(description="The closest in the archive now.")
    words: list[TellingWord]
    self_assessment: float | None


class WhyThisScore(Question[Explanation]):
    service: ClassVar = "scoring"

    paper: Id
    reviewer: Id
    run: Id | None = None
