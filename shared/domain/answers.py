"""Checking a review's answers against the conference's form."""

from collections.abc import Callable, Mapping, MutableMapping
from typing import Any

from peerage.shared.domain.forms import IJCNN, PLAIN, Form, FormQuestion
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.domain.statuses import verdict_of

Complain = Callable[[str | None, str], None]  # reports a fault, given its field and its message

COLUMNS = (*PLAIN.questions, *IJCNN.questions)  # Answers to other questions are under `answers`.


def form_of(review: Mapping[str, Any], chosen: Form | None) -> Form:
    """Returns the conference's chosen form, or else the built-in one that the review fits."""
    return chosen or (IJCNN if review.get("score") is None else PLAIN)


def standardise(review: MutableMapping[str, Any], chosen: Form | None, complain: Complain) -> None:
    """Puts each answer that the review has in its standard spelling, in place."""
    form = form_of(review, chosen)
    score = review.get("score")
    if isinstance(score, str) and form == PLAIN and verdict_of(score) is not None:
        review["recommendation"] = review.get("recommendation") or score  # as in "2: Weak reject"
    other_answers = dict(review.get("answers") or {})
    unknown = list(other_answers.keys() - (form.questions.keys() - set(COLUMNS)))
    answered = [name for name in COLUMNS if review.get(name) is not None]
    if chosen and not other_answers and chosen.questions.keys().isdisjoint(answered):
        unknown = answered
    for name in unknown:
        complain(name, f"the form has no such question; it has {', '.join(form.questions)}")
    for name, question in (form.questions | {"confidence": form.confidence}).items():
        values = review if name in (*COLUMNS, "confidence") else other_answers
        if values.get(name) is not None:
            standardise_one(values, name, question, complain)
    if other_answers:
        review["answers"] = other_answers


def missing(review: Mapping[str, Any], chosen: Form | None) -> list[tuple[str | None, str]]:
    """Returns a fault's field and message for each required answer that the review lacks."""
    if chosen is None:
        is_empty = review.get("score") is None and review.get("recommendation") is None
        return [(None, "a score or a recommendation is required")] if is_empty else []
    return [
        (name, "a value is required")
        for name, question in chosen.questions.items()
        if (review if name in COLUMNS else review["answers"]).get(name) is None
        and question.default is None
    ]


def merged(
    stored: Mapping[str, Any], given: Mapping[str, Any], chosen: Form | None
) -> dict[str, Any]:
    """Returns a stored review, updated with the given fields.

    A review that is resent on the other built-in form loses its answers to the first form. Beside a
    plain score, a recommendation such as "2: Weak reject" is that score in words, so it is dropped
    when the score changes.
    """
    was_plain = stored["score"] is not None
    if chosen is None and given.get("score") is not None and not was_plain:
        return {**stored, **dict.fromkeys(IJCNN.questions), **given}
    said, labels = given.get("recommendation"), IJCNN.questions["recommendation"].labels
    is_on_form = said in labels or isinstance(said, int | float)
    if chosen is None and is_on_form and was_plain:
        return {**stored, "score": None, **given}
    if chosen is None and was_plain and given.get("score", stored["score"]) != stored["score"]:
        stored = {**stored, "recommendation": None}
    return {**stored, **given, "answers": stored["answers"] | given.get("answers", {})}


def standardise_one(
    values: MutableMapping[str, Any], name: str, question: FormQuestion, complain: Complain
) -> None:
    """Puts one answer in its standard spelling, in place."""
    scale = question.scale
    try:
        answer = scale.code_unless_known(values[name]) if name == "confidence" else values[name]
        values[name] = scale.check(answer)
    except ValueError as error:
        complain(name, str(error))


def given(review: Mapping[str, Any], name: str) -> ScaleValue | None:
    """Returns a review's answer to a question."""
    answer: ScaleValue | None = review[name] if name in review else review["answers"].get(name)
    return answer


def value(review: Mapping[str, Any], name: str, question: FormQuestion) -> float:
    """Returns the number that a review's standardised answer stands for, before weighting."""
    if (answer := given(review, name)) is None:
        return 1 if question.default is None else question.default
    return question.scale.weight(answer)
