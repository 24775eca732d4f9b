"""What a conference's reviews are worth on its form."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerage.shared.api.settings import DecisionSettings
from peerage.shared.domain import answers, scales
from peerage.shared.domain.forms import AWARD, IJCNN, Form
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, Fault, Place, ValidationReport, counted
from peerage.shared.records import queries
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

_LEAST_RANGE = 1e-30
_LEAST_TOP_LEVEL = 2  # Confidences that all lie below it are weights already.


class ScoredReview(NamedTuple):
    paper: str
    reviewer: str
    score: float  # on the reviews' own scale
    confidence: float = 1.0
    text: str = ""
    nominates: bool = False  # for an award
    is_label: bool = False  # of a meta-review: it is no number


class ScoredReviews(NamedTuple):
    form: Form
    reviews: list[ScoredReview]
    metas: list[ScoredReview]  # only of papers that have a review
    warnings: Sequence[str] = ()

    def range_of_meta_reviews(self) -> tuple[float, float] | None:
        """Returns the lowest and the highest that a meta-review can be, if that can be told.

        Numbers on no stated scale are taken to be on the reviews' own, while few and within it.
        """
        question, metas = self.form.meta_review, self.metas
        low, high = question.scale.low, question.scale.high
        if question == IJCNN.meta_review:
            low, high = min(question.labels.values()), max(question.labels.values())
            if self.form != IJCNN and not all(meta.is_label for meta in metas):
                if 2 * len({m.paper for m in metas}) >= len({r.paper for r in self.reviews}):
                    return None
                low, high = (end(review.score for review in self.reviews) for end in (min, max))
        fits = 0 < high - low < math.inf and all(low <= meta.score <= high for meta in metas)
        return (low, high) if fits else None


def load(tx: Tx, scope: Scope, settings: DecisionSettings) -> ScoredReviews:
    """Reads the active papers' reviews, and scores each by the form."""
    reviews, metas = (_rows(tx, scope, table) for table in (schema.reviews, schema.meta_reviews))
    if not reviews:
        raise BadInputError("Decisions need reviews, and there are none.")
    form = _form(reviews, settings)
    _standardise(reviews, metas, form)
    warnings = _weigh_confidences(reviews, form, settings)
    reviewed = {review["paper"] for review in reviews}
    scored = [_scored(review, form) for review in reviews]
    scored_metas = [_scored_meta(m, form, settings) for m in metas if m["paper"] in reviewed]
    for own in (scored, scored_metas):
        _require_usable_range([review.score for review in own])
    return ScoredReviews(form, scored, scored_metas, warnings)


def _require_usable_range(scores: Sequence[float]) -> None:
    if scores and 0 < (reach := max(scores) - min(scores)) < _LEAST_RANGE:
        raise BadInputError(
            f"The scores differ by at most {reach:g}, which is too little to compute with: "
            "multiply them by a constant."
        )


def _weigh_confidences(
    reviews: list[dict[str, Any]], form: Form, settings: DecisionSettings
) -> list[str]:
    """Turns levels of confidence into weights, in place, or warns that they are the weights."""
    given = {review["confidence"] for review in reviews}
    levels = {each for each in given if isinstance(each, int | float)}
    if max(levels, default=0) < _LEAST_TOP_LEVEL or len(given) == 1:
        return []
    if settings.confidence_is_scale:
        weights = scales.confidence_weights(levels)
        for review in reviews:
            review["confidence"] = weights.get(review["confidence"], review["confidence"])
        return []
    if form.confidence != IJCNN.confidence:
        return []
    others = ", beside about 1 for a label or a blank" if given - levels else ""
    return [
        f"Each confidence is its review's weight, from {min(levels):g} to {max(levels):g}{others}. "
        "If they are levels on a scale, set decisions.confidence_is_scale = true, and 1 to 5 "
        "weigh 0.8 to 1.2"
    ]


def _scored(review: dict[str, Any], form: Form) -> ScoredReview:
    values = {name: float(answers.value(review, name, q)) for name, q in form.questions.items()}
    return ScoredReview(
        review["paper"],
        review["reviewer"],
        sum(q.weight * values[name] for name, q in form.questions.items()),  # Equation 1
        max(float(answers.value(review, "confidence", form.confidence)), 0.0),
        review["text"],
        values.get(AWARD, 0) > 0,
    )


def _scored_meta(meta: dict[str, Any], form: Form, settings: DecisionSettings) -> ScoredReview:
    answer = meta["recommendation"]
    # A built-in label says which way is better by itself. Anything else goes the reviews' way.
    is_built_in = form.meta_review == IJCNN.meta_review and isinstance(answer, str)
    sign = -1 if is_built_in and settings.lower_is_better else 1
    score = float(sign * form.meta_review.scale.weight(answer))
    return ScoredReview(meta["paper"], meta["reviewer"], score, is_label=isinstance(answer, str))


def _rows(tx: Tx, scope: Scope, table: sa.Table) -> list[dict[str, Any]]:
    result = tx.execute(queries.active_pairs(scope, table).order_by(*table.primary_key))
    names = list(result.keys())
    return [dict(zip(names, row, strict=True)) for row in result]


def _form(reviews: Sequence[dict[str, Any]], settings: DecisionSettings) -> Form:
    """Returns the form that the settings give, or else the built-in one that the reviews are on."""
    if settings.form:
        return settings.form
    on_form = [review for review in reviews if review["score"] is None]
    if 0 < len(on_form) < len(reviews):
        plain = [review for review in reviews if review["score"] is not None]
        odd_one = min(on_form, plain, key=len)[0]
        raise BadInputError(
            f"Of {counted(len(reviews), 'review')}, {len(on_form):,} are on the form and the rest "
            f"have a plain score, which cannot be compared. "
            f"Paper {odd_one['paper']!r} has one of the rarer kind."
        )
    if on_form and settings.lower_is_better:
        raise BadInputError(
            "decisions.lower_is_better is for a plain score, not for the form.",
            [Fault(field="decisions.lower_is_better", message="must be false for these reviews")],
        )
    return answers.form_of(reviews[0], None)


def _standardise(reviews: list[dict[str, Any]], metas: list[dict[str, Any]], form: Form) -> None:
    """Checks the answers against the form, and puts them in its terms, in place.

    They were checked when they came, but the form may have changed since.
    """
    report = ValidationReport()

    def complain(noun: str, row: dict[str, Any], field: str | None, message: str) -> None:
        report.fault(Place(f"{row['reviewer']}'s {noun} of paper {row['paper']}"), field, message)

    for review in reviews:
        review["answers"] = {n: a for n, a in review["answers"].items() if n in form.questions}
        answers.standardise(review, form, partial(complain, "review", review))
        answers.require_complete(review, form, partial(complain, "review", review))
    for meta in metas:
        answers.standardise_one(
            meta, "recommendation", form.meta_review, partial(complain, "meta-review", meta)
        )
    report.raise_faults()
