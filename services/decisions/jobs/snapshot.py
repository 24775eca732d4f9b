"""Loading the reviews from the store, as arrays in which higher is better."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import ArrayLike

from peerage.services.decisions.methods.procedure import Reviews
from peerage.shared.api.decisions import StoredOverride
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.domain import answers
from peerage.shared.domain.forms import AWARD, IJCNN, Form, FormQuestion
from peerage.shared.domain.ids import natural_key, positions
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, Fault, Place, ValidationReport, counted
from peerage.shared.numerics.arrays import Floats, Ints
from peerage.shared.records import queries
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx


@dataclass(frozen=True)
class ReviewSet:
    """Reviews or meta-reviews as arrays, with the id that each reviewer's number stands for."""

    arrays: Reviews
    reviewers: list[str]


@dataclass(frozen=True)
class Snapshot:
    """Everything that decisions are made from."""

    papers: list[Row]
    reviews: ReviewSet
    metas: ReviewSet
    texts: list[str]
    nominations: Ints  # (papers,)
    form: Form
    sign: int  # from the reviews' own scale to ours, and back
    overrides: dict[str, StoredOverride]

    @property
    def step(self) -> float:
        """The step between scores: the form's, or else the least by which two of them differ."""
        gaps = np.diff(np.unique(self.reviews.arrays.scores.round(9)))
        return self.form.step or float(gaps.min() if len(gaps) else 1)


def load_snapshot(tx: Tx, scope: Scope, settings: DecisionSettings) -> Snapshot:
    """Reads the papers, reviews and overrides, and scores each review by the form."""
    columns = schema.papers.c.id, schema.papers.c.track, schema.papers.c.reviewers_needed
    papers = queries.in_order(tx, queries.active_papers(scope).with_only_columns(*columns))
    reviews, metas = (_rows(tx, scope, table) for table in (schema.reviews, schema.meta_reviews))
    if not reviews:
        raise BadInputError("Decisions need reviews, and there are none.")
    form = _form(reviews, settings)
    sign = -1 if settings.lower_is_better else 1
    _standardise(reviews, metas, form)
    reviewed = {review["paper"] for review in reviews}
    row_of = positions(paper.id for paper in papers)
    metas = [meta for meta in metas if meta["paper"] in reviewed]

    def values(name: str, question: FormQuestion) -> Floats:
        return np.array([answers.value(review, name, question) for review in reviews], float)

    scores = sum(q.weight * values(name, q) for name, q in form.questions.items())  # Equation 1
    review_set = _review_set(reviews, row_of, sign * scores, values("confidence", form.confidence))
    # A built-in label says which way is better by itself. Anything else goes the reviews' way.
    built_in = form.meta_review == IJCNN.meta_review
    meta_scale = form.meta_review.scale
    verdicts = [
        (1 if built_in and isinstance(answer, str) else sign) * meta_scale.weight(answer)
        for answer in (meta["recommendation"] for meta in metas)
    ]
    awards = (
        values(AWARD, form.questions[AWARD]) if AWARD in form.questions else np.zeros(len(reviews))
    )
    overrides = tx.execute(queries.active_pairs(scope, schema.overrides))
    return Snapshot(
        papers,
        review_set,
        _review_set(metas, row_of, verdicts, np.ones(len(metas))),
        texts=[review["text"] for review in reviews],
        nominations=np.bincount(review_set.arrays.papers[awards > 0], minlength=len(papers)),
        form=form,
        sign=sign,
        overrides={
            o.paper: StoredOverride.model_validate(o, from_attributes=True) for o in overrides
        },
    )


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


def _review_set(
    rows: list[dict[str, Any]], row_of: dict[str, int], scores: ArrayLike, confidences: Floats
) -> ReviewSet:
    reviewers = sorted({row["reviewer"] for row in rows}, key=natural_key)
    column_of = positions(reviewers)
    arrays = Reviews(
        np.array([row_of[row["paper"]] for row in rows], int),
        np.array([column_of[row["reviewer"]] for row in rows], int),
        np.asarray(scores, float),
        np.maximum(confidences, 0),
        len(row_of),
    )
    return ReviewSet(arrays, reviewers)
