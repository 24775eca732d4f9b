"""The progress of reviewing: who owes reviews, and which papers need attention."""

from datetime import datetime
from typing import Annotated, ClassVar

from pydantic import BaseModel, Field

from peerage.shared.api.base import IN_PARTS, ServiceQuery, example
from peerage.shared.api.notices import WithNotices
from peerage.shared.api.records import Pair, Record


class OwedReview(BaseModel):
    reviewer: str = Field(examples=["r1"])
    email: str
    paper: str = Field(examples=["7"])
    name: str
    title: str
    emergency_reviewers: list[str] = Field(
        description="Reviewers with spare capacity who could take over, first those who owe no "
        "review."
    )
    due: datetime | None = Field(None, description="With any extension. Null if no date is set.")
    late: bool = False


class PaperInNeed(BaseModel):
    paper: str = Field(examples=["7"])
    reasons: list[str] = Field(examples=[["has 1 review, and 2 more are late"]])
    title: str
    area_chairs: list[str]


class Progress(WithNotices):
    seats: int = Field(description="How many reviewer seats the papers still under review have.")
    owed: list[OwedReview] = Field(description="The missing reviews, ordered by reviewer.")
    attention: list[PaperInNeed] = Field(
        description="The papers about which a chair can do something now, the most lacking first."
    )


class ProgressRequest(Record):
    model_config = example(pairs=[{"paper": "7", "reviewer": "r1"}])

    pairs: Annotated[list[Pair], IN_PARTS] | None = Field(
        None,
        description="By default the current assignment, or else the proposed and pinned pairs.",
    )


class ProgressQuery(ProgressRequest, ServiceQuery[Progress]):
    service: ClassVar = "matching"

    only: list[str] | None = None  # the papers that the caller may see, if not all
    hidden: list[str] = Field([])
    listed: list[Pair] | None = None  # the owed reviews that the answer is to list, if not all
