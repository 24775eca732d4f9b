"""How far the reviewing is: who owes reviews, and which papers need attention."""

from typing import Annotated, ClassVar

from pydantic import BaseModel, Field

from peerage.shared.api.fields import IN_PARTS, example
from peerage.shared.api.questions import Question
from peerage.shared.api.records import Pair, Record


class OwedReview(BaseModel):
    reviewer: str = Field(examples=["r1"])
    email: str
    paper: str = Field(examples=["7"])
    name: str
    title: str
    emergency_reviewers: list[str] = Field(
        description="Who has room and could take the seat. Those who owe nothing come first."
    )


class PaperInNeed(BaseModel):
    paper: str = Field(examples=["7"])
    reasons: list[str] = Field(examples=[["has 1 of 3 reviews"]])
    title: str
    area_chairs: list[str]


class Progress(BaseModel):
    seats: int = Field(description="Of reviewers, on papers that are still open.")
    owed: list[OwedReview] = Field(description="By reviewer.")
    attention: list[PaperInNeed]
    warnings: list[str]


class ProgressRequest(Record):
    model_config = example(pairs=[{"paper": "7", "reviewer": "r1"}])

    pairs: Annotated[list[Pair], IN_PARTS] | None = Field(
        None, description="By default the current assignment's, or else those proposed and fixed."
    )


class ProgressQuery(ProgressRequest, Question[Progress]):
    service: ClassVar = "matching"

    only: list[str] | None = None  # the papers that the caller may see, if not all
    hidden: list[str] = Field([])
