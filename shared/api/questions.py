"""The questions behind suspected conflicts of interest, and a chair's answers to them."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from peerage.shared.api.base import example
from peerage.shared.api.notices import WithNotices
from peerage.shared.api.records import Record
from peerage.shared.api.resources import Page
from peerage.shared.domain.conflicts.evidence import Question, QuestionKind
from peerage.shared.domain.fields import Id, keyword


class Same(Record):
    """Whether two institutions, domains or people are the same. It is a row of same.csv."""

    model_config = example(kind="institution", first="Vetch", second="Vetch Labs", same=True)

    kind: Annotated[QuestionKind, BeforeValidator(keyword)]
    first: Id = Field(description="A name, a domain, an address or a member's id.")
    second: Id
    same: bool | None = Field(description="Null takes an answer back.")

    @property
    def question(self) -> Question:
        return Question(self.kind, self.first, self.second)


class Answered(WithNotices):
    undo: list[Same] = Field(description="Post these to take the changes back.")


class OpenQuestion(BaseModel):
    """One cause of suspicion. To settle it, post its `kind`, `first` and `second` with `same`."""

    kind: QuestionKind
    first: str
    second: str
    question: str = Field(examples=["Are Vetch and Vetch Labs one institution?"])
    pairs: int = Field(description="How many suspected pairs it bears on.")
    assigned: int = Field(description="Those that have a seat now, which a yes puts in doubt.")
    wanted: int = Field(
        description="Those that were kept off a panel, and score above its weakest seat."
    )
    example: str = Field(description="The evidence for one of the pairs.")
    earlier: bool | None = Field(description="The answer in another of your conferences, if any.")


class OpenQuestions(Page[OpenQuestion]):
    total: int
