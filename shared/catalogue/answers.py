"""A review's answers, held against the conference's form."""

from collections.abc import Callable, Mapping, MutableMapping
from typing import Any

from peerage.shared.api.forms import IJCNN, PLAIN, Form, FormQuestion

Complain = Callable[[str | None, str], None]  # with the field and the message

COLUMNS = (*PLAIN.questions, *IJCNN.questions)  # Answers to other questions are under `answers`.


def form_of(review: Mapping[str, Any], chosen: Form | None) -> Form:
    return chosen or (IJCNN if review.get("score") is None else PLAIN)


def standardise(review: MutableMapping[str, Any], chosen: Form | None, complain: Complain) -> None:
    """Put each answer in its standard spelling, in place."""
    form, others = form_of(review, chosen), dict(review.get("answers") or {})
    for name in others.keys() - (form.questions.keys() - {*COLUMNS}):
        complain(name, f"the form has no such question; it has {', '.join(form.questions)}")
    if chosen is None and review.get("score") is None and review.get("recommendation") is None:
        complain(None, "a score or a recommendation is required")
        return
    for name, question in form.questions.items():
        standardise_one(review if name in COLUMNS else others, name, question, complain)
    if review.get("confidence") is not None:
        standardise_one(review, "confidence", form.confidence, complain)
    if others:
        review["answers"] = others


def standardise_one(
    values: MutableMapping[str, Any], name: str, question: FormQuestion, complain: Complain
) -> None:
    if values.get(name) is None:
        if question.default is None:
            complain(name, "a value is required")
        return
    try:
        values[name] = question.scale.check(values[name])
    except ValueError as error:
        complain(name, str(error))


def value(review: Mapping[str, Any], name: str, question: FormQuestion) -> float:
    """Of a standardised answer, before its weight."""
    answer = review[name] if name in review else review["answers"].get(name)
    if answer is None:
        return 1 if question.default is None else question.default
    return question.scale.weight(answer)
