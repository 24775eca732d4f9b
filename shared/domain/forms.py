"""Review forms. Two are built in: a plain score, and IJCNN's (tables V and VI of its report)."""

import math
from functools import cached_property
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from peerage.shared.domain.fields import Id, Number, keyword
from peerage.shared.domain.scales import Scale, ScaleValue, plain_label
from peerage.shared.domain.statuses import verdict_of

Name = Annotated[Id, BeforeValidator(keyword)]
AWARD = "award"

_RESERVED = {"paper", "reviewer", "confidence", "text", "answers"}


class FormQuestion(BaseModel):
    """A question on a review form.

    An answer is one of the labels, or a number from `min` to `max`, which default to the range of
    the labels' values.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    labels: dict[Annotated[Id, AfterValidator(plain_label)], Number] = {}
    min: Number | None = None
    max: Number | None = None
    weight: Number = Field(1, description="The answer's multiplier in the review's score.")
    default: Number | None = Field(
        None,
        description="The value of a missing answer. If unset, a review without one "
        "counts by its other answers.",
    )
    column: Id | None = Field(
        None, description="Part of the question's heading in a platform's export."
    )

    @cached_property
    def scale(self) -> Scale:
        """Returns the scale of its answers. A missing `min` or `max` comes from the labels."""
        low = min(self.labels.values(), default=-math.inf) if self.min is None else self.min
        high = max(self.labels.values(), default=math.inf) if self.max is None else self.max
        return Scale(self.labels, low, high)

    @cached_property
    def verdicts(self) -> dict[float, bool]:
        """Maps the value of each label that accepts a paper to True, or rejects it to False."""
        said = {value: verdict_of(label) for label, value in self.labels.items()}
        return {value: accepts for value, accepts in said.items() if accepts is not None}

    def accepts(self, answer: ScaleValue) -> bool | None:
        """Returns whether a checked answer means accept or reject, or None if that is unclear."""
        value = self.scale.weight(answer)
        below = max((known for known in self.verdicts if known <= value), default=None)
        above = min((known for known in self.verdicts if known >= value), default=None)
        if below is None or above is None or self.verdicts[below] != self.verdicts[above]:
            return None
        return self.verdicts[below]


def _question(labels: str, values: tuple[float, ...], **more: float) -> FormQuestion:
    answers = dict(zip(labels.split(", "), values, strict=True))
    return FormQuestion.model_validate({"labels": answers, **more})


_GRADES = "excellent, very good, good, fair, poor"
_VERDICTS = "strong accept, accept, weak accept, borderline, weak reject, reject, strong reject"
_CRITERION = _question(_GRADES, (1, 0.5, 0, -0.5, -1), default=0)
# Beside a plain score, a confidence and a meta-review may be numbers on the conference's own scale.
_CONFIDENCE = _question(_GRADES, (1.2, 1.1, 1, 0.9, 0.8), min=0, max=1000, default=1)
_META = _question(_VERDICTS, (3, 2, 1, 0, -1, -2, -3), min=-1000, max=1000)


class Form(BaseModel):
    """A review form.

    A review's score is the weighted sum of its answers. An answer to `award` above 0 nominates the
    paper.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    questions: dict[Name, FormQuestion] = Field(min_length=1, description="By their column's name.")
    confidence: FormQuestion = _CONFIDENCE
    meta_review: FormQuestion = _META
    step: float | None = Field(
        None,
        gt=0,
        description="The step between possible scores. By default, their smallest difference.",
    )

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if taken := _RESERVED & self.questions.keys():
            raise ValueError(f"a question cannot be named {min(taken)}")
        if self.confidence.labels and self.confidence.scale.low < 0:
            raise ValueError("a confidence cannot be worth less than 0")
        return self


PLAIN = Form(questions={"score": FormQuestion()})
IJCNN = Form(
    questions={
        "recommendation": _question(_VERDICTS, (3, 2, 1, 0, -1, -2, -3)),
        **dict.fromkeys(("relevance", "technical", "novelty", "presentation"), _CRITERION),
        AWARD: _question("yes, true, no, false", (1, 1, 0, 0), default=0),
    },
    step=0.5,
)
