"""An assignment paper by paper: each panel's people, fit and concerns, and the best swap."""

from typing import ClassVar

from pydantic import BaseModel, Field

from peerage.shared.api.assignments import Swap
from peerage.shared.api.base import ServiceQuery
from peerage.shared.api.records import Role
from peerage.shared.domain.concerns import Concern, ConcernKind
from peerage.shared.domain.fields import Id

Publication = tuple[str, int | None]  # its title and its year


class PanelSeat(BaseModel):
    reviewer: str = Field(examples=["r1"])
    name: str
    role: Role
    fit: float = Field(description="The pair's `score`.")
    reason: str = Field(examples=["Bid “eager”; closest publication “Moss Kernels” (2024)"])


class PanelConcern(BaseModel):
    kind: ConcernKind
    people: list[str]
    text: str = Field(examples=["Ada Quill and Ines Vale are co-authors"])


class BestSwap(BaseModel):
    """The change that mends a concern at the least cost in fit, and breaks no firm rule."""

    mends: ConcernKind
    swaps: list[Swap] = Field(description="To post to `swaps`. Two papers may exchange reviewers.")
    fit: float | None = Field(description="The panel's fit afterwards.")
    other_fit: float | None = Field(None, description="In an exchange, that of the other panel.")
    other_fit_before: float | None = None
    text: str = Field("", examples=["Replace Ada Quill with Omar Finch"])


class Panel(BaseModel):
    paper: str = Field(examples=["7"])
    title: str
    fit: float | None = Field(description="The mean score of its reviewers. Null if it has none.")
    fit_in_words: str = Field(
        description="`strong`, `good`, `fair` or `weak`, compared with the run's median panel."
    )
    seats: list[PanelSeat]
    concerns: list[PanelConcern] = Field(description="By today's records, the worst first.")
    best_swap: BestSwap | None = Field(description="For the worst concern that a swap can mend.")


class BestSwaps(BaseModel):
    by_paper: dict[str, BestSwap]


class BestSwapsQuery(ServiceQuery[BestSwaps]):
    service: ClassVar = "matching"

    run: Id
    concerns: dict[Id, list[Concern]]  # by paper, the worst first
    hidden: frozenset[str] = frozenset()  # the papers that no swap may touch or tell of


class ClosestPublications(BaseModel):
    found: list[tuple[str, str, str, int | None]]  # paper, reviewer, title, year


class ClosestPublicationsQuery(ServiceQuery[ClosestPublications]):
    service: ClassVar = "scoring"

    pairs: list[tuple[Id, Id]]  # each a paper and a reviewer
