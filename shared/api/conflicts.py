"""Conflicts of interest, and merging or splitting the people on a committee."""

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
    """What could not be established about a conference's people and conflicts."""

    notes: list[str] = Field(
        description="Which data was ignored, and which checks could not be made."
    )
    notices: list[NoticeGroup] = Field([], description="`notes` as structured data.")
    duplicates: list[list[str]] = Field(
        description="Groups of reviewers who may be one person.", examples=[[["r1", "r9"]]]
    )


class Split(Record):
    """Declares that a reviewer is a different person from everybody else on the committee."""

    model_config = example(reviewer="r1")

    reviewer: Id
    dry_run: bool = Field(False, description="Say what would move, and change nothing.")


class Merge(Split):
    """Declares that a reviewer is the same person as another."""

    model_config = example(reviewer="r9", same_as="r1")

    same_as: Id = Field(
        description="A reviewer's id here, or an e-mail address from any of your conferences."
    )


class Moved(BaseModel):
    publications: int = Field(description="How many publications change archive.", examples=[12])
    description: str
    dry_run: bool
