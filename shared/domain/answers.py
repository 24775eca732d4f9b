"""Checking a review's answers against the conference's form."""

import math
import re
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from typing import Any

from peerage.shared.domain.forms import IJCNN, PLAIN, Form, FormQuestion
from peerage.shared.domain.scales import ScaleValue, plain_label
from peerage.shared.domain.statuses import verdict_of

Complain = Callable[[str | None, str], None]  # reports a fault, given its field and its message

COLUMNS = (*PLAIN.questions, *IJCNN.questions)  # Answers to other questions are under `answers`.
_FIELDS = (*COLUMNS, "confidence")
# What is stored where a reviewer has chosen not to answer. No label has capitals.
ABSTAINED = "N/A"

_ABSTENTIONS = re.compile(
    r"(?:-?\d+\s*[-:.=]\s*)?"
    r"(?:#?n/?a|not applicable|abstain(?:ed)?|no (?:answer|opinion|entry))\b.*",
    re.IGNORECASE | re.DOTALL,
)


def is_abstention(answer: object) -> bool:
    return isinstance(answer, str) and bool(_ABSTENTIONS.fullmatch(answer))


def form_of(review: Mapping[str, Any], chosen: Form | None) -> Form:
    """Returns the conference's chosen form, or else the built-in one that the review fits."""
    return chosen or (IJCNN if review.get("score") is None else PLAIN)


def standardise(review: MutableMapping[str, Any], chosen: Form | None, complain: Complain) -> None:
    """Puts each answer that the review has in its standard spelling, in place."""
    if chosen is None:  # Which answers a review has tells its form, so an N/A must not be one.
        review.update({name: None for name in COLUMNS if is_abstention(review.get(name))})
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
        values = review if name in _FIELDS else other_answers
        if is_abstention(values.get(name)) and plain_label(values[name]) not in question.labels:
            values[name] = ABSTAINED
        elif values.get(name) is not None:
            standardise_one(values, name, question, complain)
    if other_answers:
        review["answers"] = other_answers
    if review.get("earlier"):
        review["earlier"] = _changed_since(review["earlier"], review, form)


def missing(review: Mapping[str, Any], chosen: Form | None) -> list[tuple[str | None, str]]:
    """Returns a fault's field and message if a review has no answer to count by."""
    if chosen is None:
        is_empty = given(review, "score") is None and given(review, "recommendation") is None
        return [(None, "a score or a recommendation is required")] if is_empty else []
    needed = [name for name, question in chosen.questions.items() if question.default is None]
    is_empty = all(given(review, name) is None for name in needed)
    return [(name, "a value is required") for name in needed if is_empty]


def never_answered(reviews: Sequence[Mapping[str, Any]], chosen: Form | None) -> list[str]:
    """Returns the questions without a default that all these reviews have left blank.

    One reviewer may skip a question. If all do, its column has most likely been missed.
    """
    return [
        name
        for name, question in (chosen.questions.items() if chosen else ())
        if question.default is None and all(_written(review, name) is None for review in reviews)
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


def with_history(
    stored: Mapping[str, Any], review: Mapping[str, Any], form: Form
) -> dict[str, Any]:
    """Returns a review that replaces a stored one, with the first of each answer that differs."""
    earlier = first_answers(stored, form) | review["earlier"]
    return {**review, "earlier": _changed_since(earlier, review, form)}


def stage_of_file(name: str | None) -> int:
    """Returns -1 if a file is named for reviews before the rebuttal, 1 if after it, or else 0."""
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name or "").lower()))
    is_earlier = not words.isdisjoint(("before", "pre", "initial", "snapshot"))
    return -1 if is_earlier else int(not words.isdisjoint(("after", "post", "final", "updated")))


def first_answers(review: Mapping[str, Any], form: Form) -> dict[str, ScaleValue]:
    """Returns the earliest answer that a review has to each question."""
    now = {name: answer for name in form.questions if (answer := given(review, name)) is not None}
    return {**now, **review.get("earlier", {})}


def _changed_since(
    earlier: Mapping[str, ScaleValue], review: Mapping[str, Any], form: Form
) -> dict[str, ScaleValue]:
    """Returns those earlier answers to the form's questions that are not the review's answers."""
    changed = {}
    for name in filter(earlier.__contains__, form.questions):
        answer = earlier[name]
        with suppress(ValueError):  # It counts for nothing, and may be on a scale of its own.
            answer = form.questions[name].scale.check(answer)
        if answer != given(review, name) and not is_abstention(answer):
            changed[name] = answer
    return changed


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
    """Returns a review's answer to a question, or None if it has none."""
    answer = _written(review, name)
    return None if answer == ABSTAINED else answer


def _written(review: Mapping[str, Any], name: str) -> ScaleValue | None:
    answer: ScaleValue | None = review.get(name) if name in _FIELDS else None
    return review.get("answers", {}).get(name) if answer is None else answer


def value(review: Mapping[str, Any], name: str, question: FormQuestion) -> float:
    """Returns the number that a review's standardised answer stands for, before weighting."""
    if (answer := given(review, name)) is None:
        return 1 if question.default is None else question.default
    return question.scale.weight(answer)


def values_of(reviews: Sequence[Mapping[str, Any]], form: Form) -> list[dict[str, float]]:
    """Returns the number that each of the reviews has for each question, before weighting.

    A question without an answer or a default gets the place on its scale that the review's other
    answers have on theirs, each counting by how far it can move the score.
    """
    questions = form.questions.items()
    values = [{name: float(value(each, name, q)) for name, q in questions} for each in reviews]
    ends = {}  # by question: the answers that give the lowest score and the highest
    for name, question in questions:
        if question.default is None:
            pairs = zip(reviews, values, strict=True)
            seen = [own[name] for review, own in pairs if given(review, name) is not None] or [0]
            low = question.scale.low if math.isfinite(question.scale.low) else min(seen)
            high = question.scale.high if math.isfinite(question.scale.high) else max(seen)
            ends[name] = (low, high) if question.weight >= 0 else (high, low)
    for review, own in zip(reviews, values, strict=True):
        answered = [name for name in ends if given(review, name) is not None]
        if len(answered) < len(ends):
            gained = sum(form.questions[n].weight * (own[n] - ends[n][0]) for n in answered)
            possible = sum(form.questions[n].weight * (ends[n][1] - ends[n][0]) for n in answered)
            share = gained / possible if possible else 0.5
            for name in ends.keys() - answered:
                own[name] = ends[name][0] + share * (ends[name][1] - ends[name][0])
    return values
