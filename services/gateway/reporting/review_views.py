"""A paper's reviews as their authors wrote them: answers on the form's own scale."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain import answers
from peerage.shared.domain.forms import IJCNN, PLAIN, Form, FormQuestion
from peerage.shared.domain.scope import Scope
from peerage.shared.records import pairs, queries
from peerage.shared.results import runs
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx

_ENOUGH_TO_SEE_A_SCALE = 200  # reviews
_MOST_STEPS_TO_CHOOSE = 20  # from a scale's lowest number to its highest


class Answer(NamedTuple):
    question: str
    given: str | float | None
    asked: FormQuestion
    choices: Sequence[str] = ()  # if the answer is to be picked from a list

    @property
    def scale(self) -> str:
        """The range that a number lies in, if the form states one."""
        low, high = self.asked.scale.low, self.asked.scale.high
        is_built_in = self.asked in (IJCNN.confidence, IJCNN.meta_review)  # They take any number.
        if isinstance(self.given, str) or is_built_in or not math.isfinite(high - low):
            return ""
        return f"{low:g} to {high:g}"

    def movement(self, first: str | float) -> str:
        """Says which way the answer has moved along its scale since the first one."""
        old, new = (self.asked.labels.get(str(each), each) for each in (first, self.given or 0))
        if isinstance(old, str) or isinstance(new, str):
            return "changed"
        return "up" if new > old else "down"


class WrittenReview(NamedTuple):
    row: Row
    answers: list[Answer]
    has_weight: bool = False  # whether its confidence is a weight, as a platform's levels become
    is_set_aside: bool = False

    @property
    def scale(self) -> str:
        """The range of the review's whole score, if the form's questions bound it."""
        asked = [each.asked for each in self.answers if each.question != "confidence"]
        ends = [
            sorted((q.weight * q.scale.low, q.weight * q.scale.high)) for q in asked if q.weight
        ]
        low, high = sum(low for low, _ in ends), sum(high for _, high in ends)
        is_stated = math.isfinite(high - low) and IJCNN.meta_review not in asked
        return f"{low:g} to {high:g}" if is_stated else ""


def form_of(tx: Tx, scope: Scope) -> Form:
    """Returns the form that a new review has to be on: the chosen one, or that of the others."""
    other = tx.execute(queries.pairs(scope, schema.reviews).limit(1)).first()
    return _chosen_form(tx, scope) or (answers.form_of(other._asdict(), None) if other else PLAIN)


def of_paper(tx: Tx, scope: Scope, paper: str) -> list[WrittenReview]:
    chosen = _chosen_form(tx, scope)
    query = queries.pairs(scope, schema.reviews).filter_by(paper=paper)
    some = queries.pairs(scope, schema.reviews).with_only_columns(schema.reviews.c.confidence)
    confidences = tx.scalars(some.limit(_ENOUGH_TO_SEE_A_SCALE))
    as_weights = any(isinstance(each, float) and not each.is_integer() for each in confidences)
    return [
        WrittenReview(
            row,
            answers_on(answers.form_of(row._asdict(), chosen), row._asdict()),
            as_weights,
            (paper, row.reviewer) in pairs.set_aside(tx, scope),
        )
        for row in tx.execute(query.order_by(schema.reviews.c.reviewer))
    ]


def meta_reviews_of(tx: Tx, scope: Scope, paper: str) -> list[WrittenReview]:
    blank = recommendation(tx, scope)
    query = queries.pairs(scope, schema.meta_reviews).filter_by(paper=paper)
    return [
        WrittenReview(row, [blank._replace(given=row.recommendation)])
        for row in tx.execute(query.order_by(schema.meta_reviews.c.reviewer))
    ]


def recommendation(tx: Tx, scope: Scope) -> Answer:
    """Returns a meta-review's question, unanswered. It has choices if its scale is known."""
    form = form_of(tx, scope)
    asked, column = form.meta_review, schema.meta_reviews.c.recommendation
    choices, low, high = list(asked.labels), asked.scale.low, asked.scale.high
    if asked == IJCNN.meta_review:  # It takes labels or any numbers, as those so far show.
        some = queries.pairs(scope, schema.meta_reviews).with_only_columns(column)
        given = tx.scalars(some.limit(_ENOUGH_TO_SEE_A_SCALE)).all()
        labels = sum(isinstance(each, str) for each in given)
        if 2 * labels < len(given):
            asked, choices = FormQuestion(), []
        elif not given and form != IJCNN:
            choices = []
    elif not choices and 1 < high - low <= _MOST_STEPS_TO_CHOOSE:
        choices = [str(number) for number in range(math.floor(high), math.ceil(low) - 1, -1)]
    return Answer("recommendation", None, asked, choices)


def answers_on(form: Form, review: dict[str, Any]) -> list[Answer]:
    """Returns a review's answer to each of the form's questions, and its confidence."""
    given = review | review.get("answers", {})
    questions = form.questions | {"confidence": form.confidence}
    return [Answer(name, given.get(name), asked) for name, asked in questions.items()]


def _chosen_form(tx: Tx, scope: Scope) -> Form | None:
    """Returns the conference's own form, or else one that the latest decisions were given."""
    if form := queries.settings(tx, scope, {}).decisions.form:
        return form
    given = runs.DECISIONS.select(scope.conference).limit(1)
    settings = tx.scalar(given.with_only_columns(schema.runs.c.summary["settings"]))
    return DecisionSettings.model_validate(settings).form if settings else None
