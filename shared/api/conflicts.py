"""Who is in conflict with what, and who is who."""

from typing import Literal

from pydantic import BaseModel, Field

from peerage.shared.api.base import example
from peerage.shared.api.notices import NoticeGroup
from peerage.shared.api.records import Record
from peerage.shared.domain.fields import Id


class FoundConflict(BaseModel):
    paper: str = Field(examples=["7"])
    reviewer: str
    reason: str = Field(description="The evidence in a sentence, or the reason that was declared.")
    certainty: Literal["certain", "suspected"]


class Doubts(BaseModel):
    """What is not known about a conference's people and conflicts."""

    notes: list[str] = Field(description="What was set aside, and what could not be checked.")
    notices: list[NoticeGroup] = Field([], description="The same as `notes`, typed.")
    duplicates: list[list[str]] = Field(
        description="Groups of reviewers who may be one person.", examples=[[["r1", "r9"]]]
    )


class Split(Record):
    """This reviewer is nobody else on the committee."""

    model_config = example(reviewer="r1")

    reviewer: Id
    dry_run: bool = Field(False, description="Say what would move, and change nothing.")


class Merge(Split):
    """This reviewer is the same person as another."""

    model_config = example(reviewer="r9", same_as="r1")

    same_as: Id = Field(description="A reviewer here, or an address from any of your conferences.")


class Moved(BaseModel):
    publications: int = Field(description="How many go to another archive.", examples=[12])
    description: str
    dry_run: bool
