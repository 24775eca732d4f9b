"""Finding mistyped review scores, such as 44 for 4. A single one can upset the whole ranking.

A form with declared scales refuses such a number by itself. These checks are for questions that
take any number, whose scale can only be inferred from the answers.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from peerage.shared.domain import answers
from peerage.shared.domain.forms import IJCNN, Form

Record = Mapping[str, Any]  # a review or a meta-review, with standardised answers

_LEAST_SCORES = 6  # Fewer scores do not show what the scale is.
_FAR = 1.5  # An outlier lies this many times the usual scores' range beyond that range.
_COMMON_TOPS = (10, 20, 100)
_META_SETTING = "decisions.form.meta_review"


class Outlier(NamedTuple):
    paper: str
    reviewer: str
    field: str
    problem: str
    advice: str

    @property
    def message(self) -> str:
        return f"{self.problem}. {self.advice}"


def of_reviews(reviews: Sequence[Record], form: Form) -> Iterator[Outlier]:
    """Yields the answers that lie far outside the others to the same question."""
    for name, question in form.questions.items():
        if math.isinf(question.scale.high - question.scale.low):
            numbers = [(each, answers.given(each, name)) for each in reviews]
            yield from _far(numbers, name, f"decisions.form.questions.{name}")
    if form.confidence == IJCNN.confidence:  # The built-in question takes any scale.
        levels = [(each, answers.given(each, "confidence")) for each in reviews]
        yield from _far(levels, "confidence", "decisions.form.confidence")


def of_meta_reviews(
    metas: Sequence[Record], form: Form, scores: Sequence[float]
) -> Iterator[Outlier]:
    """Yields the meta-review recommendations that are far outside the others, or on another scale.

    Labels count from -3 to 3. Numbers that are mixed with labels share that scale only if they fit
    it, and either the reviews use IJCNN's form or some score is negative.
    """
    if form.meta_review != IJCNN.meta_review:
        return
    labels = [each for each in metas if isinstance(each["recommendation"], str)]
    numbers = [each for each in metas if not isinstance(each["recommendation"], str)]
    if not labels:
        given = [(each, each["recommendation"]) for each in numbers]
        # Too few to show a scale are compared with the reviews' scores. If most of them then
        # look like outliers, the meta-reviews simply have their own scale.
        beside = scores if len(given) < _LEAST_SCORES else ()
        far = list(_far(given, "recommendation", _META_SETTING, beside))
        yield from far if len(far) <= max(len(given) // 2, 1) else ()
        return
    odd, others = numbers, "labels, such as accept and weak reject"
    lowest = min([*scores, *(each["recommendation"] for each in numbers)], default=0)
    if form.questions == IJCNN.questions or lowest < 0:
        odd = [each for each in numbers if not is_on_scale_of_labels(each["recommendation"])]
    if len(odd) > len(labels):
        odd, others = labels, "numbers"
    for each in odd:
        answer = each["recommendation"]
        got = repr(answer) if isinstance(answer, str) else f"{answer:g}"
        yield Outlier(
            each["paper"],
            each["reviewer"],
            "recommendation",
            f"got {got}, but the other meta-reviews are {others}, and the two cannot be compared",
            f"Correct it, or declare one scale for both in `{_META_SETTING}`",
        )


def is_on_scale_of_labels(number: float) -> bool:
    """Returns whether a number lies between the values of "strong reject" and "strong accept"."""
    values = IJCNN.meta_review.labels.values()
    return min(values) <= number <= max(values)


def _far(
    given: Sequence[tuple[Record, object]], field: str, setting: str, beside: Sequence[float] = ()
) -> Iterator[Outlier]:
    """Yields the numbers that are far from the usual values, and fit no common scale with them."""
    numbers = [(each, value) for each, value in given if isinstance(value, int | float)]
    if (count := len(numbers) + len(beside)) < _LEAST_SCORES:
        return
    outer = max(math.ceil(count / 20), min(3, count // 5))  # how many to ignore at each end
    usual = sorted([*(value for _, value in numbers), *beside])[outer:-outer]
    low, high = usual[0], usual[-1]
    margin = _FAR * max(high - low, abs(high) / 2)
    bottom, top = _common_scale(usual)
    for each, value in numbers:
        if not (low - margin < value < high + margin or bottom <= value <= top):
            yield Outlier(
                each["paper"],
                each["reviewer"],
                field,
                f"got {value:g}, but most of the others are from {low:g} to {high:g}",
                f"Correct it or, if it is right, declare the scale with min and max in `{setting}`",
            )


def _common_scale(usual: Sequence[float]) -> tuple[float, float]:
    """Returns the ends of the widest customary scale that these sorted scores could come from."""
    reach = max(-usual[0], usual[-1])
    if reach <= 1 and any(value != round(value) for value in usual):
        return -1, 1
    top = next((top for top in _COMMON_TOPS if reach <= top), reach)
    if usual[0] < 0:
        return -top, top
    return -3 if reach <= 3 else 0, top
