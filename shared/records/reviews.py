"""Loading a conference's reviews and meta-reviews, and scoring each by the review form."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain import answers, outliers, review_parts, scales
from peerage.shared.domain.forms import AWARD, IJCNN, Form
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.statuses import verdict_of
from peerage.shared.errors import (
    MOST_FAULTS_LISTED,
    BadInputError,
    Fault,
    Place,
    ValidationReport,
    counted,
)
from peerage.shared.notices import DecisionNotice, Notice
from peerage.shared.records import queries
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

_LEAST_RANGE = 1e-30
_LEAST_TOP_LEVEL = 2  # If every confidence is below this, the confidences are already weights.


class ScoredReview(NamedTuple):
    paper: str
    reviewer: str
    score: float  # on the reviews' own scale
    confidence: float = 1.0
    text: str = ""
    nominates: bool = False  # for an award
    is_label: bool = False  # whether a meta-review was given as a label, not a number
    accepts: bool | None = None  # by its recommendation, if that says accept or reject


class ScoredReviews(NamedTuple):
    form: Form
    reviews: list[ScoredReview]
    metas: list[ScoredReview]  # only of papers that have a review
    notices: Sequence[Notice] = ()
    outliers: Sequence[Fault] = ()  # the answers that cannot be on the scale of the others

    def require_no_outliers(self) -> None:
        if self.outliers:
            raise BadInputError(
                f"Nothing was decided, because {counted(len(self.outliers), 'score')} cannot be "
                "on the same scale as the other scores.",
                self.outliers[:MOST_FAULTS_LISTED],
            )

    def rejected_papers(self) -> dict[str, str]:
        """Returns the papers that their meta-review or all their reviews reject, and why."""
        votes: defaultdict[str, int] = defaultdict(int)
        for meta in self.metas:
            if meta.accepts is not None:
                votes[meta.paper] += 1 if meta.accepts else -1
        in_doubt = {review.paper for review in self.reviews if review.accepts is not False}
        by_all = (review.paper for review in self.reviews if review.paper not in in_doubt)
        by_meta = (paper for paper, vote in votes.items() if vote < 0)
        rejected = dict.fromkeys(by_all, "all its reviews recommend rejection")
        return rejected | dict.fromkeys(by_meta, "its meta-review recommends rejection")

    def range_of_meta_reviews(self, sign: int = 1) -> tuple[float, float] | None:
        """Returns the range of possible meta-review scores times `sign`, or None if it is unknown.

        Numbers on no declared scale are assumed to share the reviews' scale, provided that they fit
        it and that fewer than half of the papers have a meta-review.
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
        return (min(sign * low, sign * high), max(sign * low, sign * high)) if fits else None


def load(
    tx: Tx, scope: Scope, settings: DecisionSettings, left_out: Collection[PairIds] = ()
) -> ScoredReviews:
    """Loads the active papers' reviews, except the pairs in `left_out`, and scores them."""
    reviews, metas = (
        [row for row in _rows(tx, scope, table) if (row["paper"], row["reviewer"]) not in left_out]
        for table in (schema.reviews, schema.meta_reviews)
    )
    if not reviews:
        which = " but those that are in conflict with the paper or set aside" if left_out else ""
        raise BadInputError(f"Decisions need reviews, and there are none{which}.")
    form = _form(reviews, settings)
    _standardise(reviews, metas, form)
    outliers_in_reviews = list(outliers.of_reviews(reviews, form))  # by the raw confidences
    notices = _weigh_confidences(reviews, form, settings)
    reviewed = {review["paper"] for review in reviews}
    values = answers.values_of(reviews, form)
    scored = [_scored(review, own, form) for review, own in zip(reviews, values, strict=True)]
    notices += _of_unanswered(reviews, form)
    metas = [meta for meta in metas if meta["paper"] in reviewed]
    scored_metas = _scored_metas(metas, form, settings)
    for own in (scored, scored_metas):
        _require_usable_range([review.score for review in own])
    found = {
        "review": outliers_in_reviews,
        "meta-review": outliers.of_meta_reviews(metas, form, [review.score for review in scored]),
    }
    faults = [
        Fault(
            field=s.field,
            message=f"in {s.reviewer}'s {noun} of paper {s.paper}, {s.message}",
            papers=[s.paper],
        )
        for noun, own in found.items()
        for s in own
    ]
    return ScoredReviews(form, scored, scored_metas, notices, faults)


@cached_until_changed("papers", "reviews")
def part_names(tx: Tx, scope: Scope) -> list[str]:
    """Returns the names of the answers and the fields that any review has filled in."""
    rows = tx.execute(queries.active_pairs(scope, schema.reviews)).mappings()
    return list(dict.fromkeys(name for row in rows for name, _ in review_parts.parts_of(dict(row))))


def _require_usable_range(scores: Sequence[float]) -> None:
    if scores and 0 < (reach := max(scores) - min(scores)) < _LEAST_RANGE:
        raise BadInputError(
            f"The review scores differ by at most {reach:g}, which is too little to compute with: "
            "multiply them by a constant."
        )


def _weigh_confidences(
    reviews: list[dict[str, Any]], form: Form, settings: DecisionSettings
) -> list[Notice]:
    """Converts confidence levels to weights in place, or warns that they count unconverted."""
    given = {answers.given(review, "confidence") for review in reviews}
    levels = {each for each in given if isinstance(each, int | float)}
    if levels <= {1} or len(given) == 1:
        return []
    is_scale = settings.confidence_is_scale
    if is_scale is None:  # If the chair's form has its own labels, a number is a label's value.
        has_own_labels = form.confidence.labels and form.confidence != IJCNN.confidence
        is_scale = all(level == round(level) for level in levels) and not has_own_labels
    elif max(levels) < _LEAST_TOP_LEVEL:
        return []
    if is_scale:
        weights = scales.confidence_weights(levels)
        for review in reviews:
            review["confidence"] = weights.get(review["confidence"], review["confidence"])
        return []
    is_meant = settings.confidence_is_scale is False or form.confidence != IJCNN.confidence
    if is_meant or max(levels) < _LEAST_TOP_LEVEL:
        return []
    others = ", beside about 1 for a label or a blank" if given - levels else ""
    return [DecisionNotice.CONFIDENCE_IS_WEIGHT(low=min(levels), high=max(levels), others=others)]


def _of_unanswered(reviews: list[dict[str, Any]], form: Form) -> list[Notice]:
    return [
        DecisionNotice.QUESTIONS_UNANSWERED(review["paper"], review["reviewer"], question=name)
        for name, question in form.questions.items()
        if question.default is None
        for review in reviews
        if answers.given(review, name) is None
    ]


def _scored(review: dict[str, Any], values: dict[str, float], form: Form) -> ScoredReview:
    return ScoredReview(
        review["paper"],
        review["reviewer"],
        sum(q.weight * values[name] for name, q in form.questions.items()),  # Equation 1
        max(float(answers.value(review, "confidence", form.confidence)), 0.0),
        review["text"],
        values.get(AWARD, 0) > 0 and answers.given(review, AWARD) is not None,
        accepts=_accepts(review, form),
    )


def _accepts(review: dict[str, Any], form: Form) -> bool | None:
    """Returns whether a review recommends acceptance or rejection. A plain score says neither."""
    said = {
        question.accepts(answer)
        for name, question in form.questions.items()
        if question.verdicts and (answer := answers.given(review, name)) is not None
    }
    if not said and isinstance(beside_score := review["recommendation"], str):
        return verdict_of(beside_score)
    return said.pop() if len(said) == 1 else None


def _scored_metas(
    metas: list[dict[str, Any]], form: Form, settings: DecisionSettings
) -> list[ScoredReview]:
    question, is_built_in = form.meta_review, form.meta_review == IJCNN.meta_review
    numbers = [m["recommendation"] for m in metas if not isinstance(m["recommendation"], str)]
    # The built-in question takes numbers on any scale, where its labels' verdicts may not apply.
    numbers_are_labels = not is_built_in or (
        all(map(outliers.is_on_scale_of_labels, numbers)) and not settings.lower_is_better
    )
    scored = []
    for meta in metas:
        answer = meta["recommendation"]
        is_label = isinstance(answer, str)
        # A built-in label has a fixed direction. Other answers follow `lower_is_better`.
        sign = -1 if is_built_in and is_label and settings.lower_is_better else 1
        scored.append(
            ScoredReview(
                meta["paper"],
                meta["reviewer"],
                float(sign * question.scale.weight(answer)),
                is_label=is_label,
                accepts=question.accepts(answer) if is_label or numbers_are_labels else None,
            )
        )
    return scored


def _rows(tx: Tx, scope: Scope, table: sa.Table) -> list[dict[str, Any]]:
    result = tx.execute(queries.active_pairs(scope, table).order_by(*table.primary_key))
    names = list(result.keys())
    return [dict(zip(names, row, strict=True)) for row in result]


def _form(reviews: Sequence[dict[str, Any]], settings: DecisionSettings) -> Form:
    """Returns the form in the settings, or else the built-in form that the reviews use."""
    if settings.form:
        return settings.form
    on_form = [review for review in reviews if review["score"] is None]
    if 0 < len(on_form) < len(reviews):
        plain = [review for review in reviews if review["score"] is not None]
        odd_one = min(on_form, plain, key=len)[0]
        message = f"paper {odd_one['paper']} has a review of the less common kind"
        raise BadInputError(
            f"Of {counted(len(reviews), 'review')}, {len(on_form):,} answer the review form and "
            "the rest have a plain score. The two kinds cannot be compared: use one for all.",
            [Fault(message=message, papers=[odd_one["paper"]])],
        )
    if on_form and settings.lower_is_better:
        raise BadInputError(
            "`decisions.lower_is_better` needs plain scores, but these reviews answer the form.",
            [Fault(field="decisions.lower_is_better", message="must be false for these reviews")],
        )
    return answers.form_of(reviews[0], None)


def _standardise(reviews: list[dict[str, Any]], metas: list[dict[str, Any]], form: Form) -> None:
    """Checks the answers against the form, and standardises their spelling in place.

    They were checked when they were saved, but the form may have changed since.
    """
    report = ValidationReport()

    def complain(noun: str, row: dict[str, Any], field: str | None, message: str) -> None:
        place = Place(f"{row['reviewer']}'s {noun} of paper {row['paper']}")
        report.fault(place, field, message, papers=[row["paper"]])

    for review in reviews:
        review["answers"] = {n: a for n, a in review["answers"].items() if n in form.questions}
        answers.standardise(review, form, partial(complain, "review", review))
        for field, message in answers.missing(review, form):
            complain("review", review, field, message)
    for name in () if report.faults else answers.never_answered(reviews, form):
        report.fault(Place(), name, "no review answers this question of the form")
    for meta in metas:
        answers.standardise_one(
            meta, "recommendation", form.meta_review, partial(complain, "meta-review", meta)
        )
    report.raise_faults()
