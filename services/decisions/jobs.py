"""The decisions job."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from peerage.services.decisions import index, rule
from peerage.shared import runs, scales, schema
from peerage.shared.api.results import DecisionsSummary
from peerage.shared.catalogue import views
from peerage.shared.database import Tx, insert_many
from peerage.shared.errors import BadInputError, counted
from peerage.shared.ids import positions
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Done, Handlers, Work


def run_decisions(work: Work) -> Done:
    with work.database.read() as tx:
        settings = views.settings(tx, work.scope, {"decisions": work.request}).decisions
        papers = [paper.id for paper in views.in_order(tx, views.active_papers(work.scope))]
        reviews, metas = (
            tx.execute(views.active_pairs(work.scope, table).order_by(*table.primary_key)).all()
            for table in (schema.reviews, schema.meta_reviews)
        )
    if not reviews:
        raise BadInputError("Decisions need reviews, and there are none.")

    started = time.perf_counter()
    row_of, sign = positions(papers), -1 if settings.lower_is_better else 1
    reviewed = np.array([row_of[review.paper] for review in reviews])
    confidences = [scales.CONFIDENCE.weight(_or(review.confidence, 1)) for review in reviews]
    scores = np.array(_review_scores(reviews, settings.lower_is_better))
    review_score = index.weighted_means(reviewed, scores, np.array(confidences), len(papers))
    # A label says which way is better by itself. A number goes the way of the reviews.
    recommendations = [
        scales.META_RECOMMENDATION.weight(answer) * (sign if isinstance(answer, str) else 1)
        for answer in (meta.recommendation for meta in metas)
    ]
    meta_score = index.weighted_means(
        np.array([row_of[meta.paper] for meta in metas], int),
        np.array(recommendations, float),
        np.ones(len(metas)),
        len(papers),
    )
    counts = np.bincount(reviewed, minlength=len(papers))
    meta_score[counts == 0] = np.nan
    score_index = index.score_index(sign * review_score, sign * meta_score)
    cap = rule.places(settings.acceptance_rate, int(np.count_nonzero(counts)))
    ranking = rule.rank(score_index, [sign * review_score, sign * meta_score, counts * 1.0], cap)
    reasons = {
        "has no reviews": counts == 0,
        "ties at the threshold": ranking.tied,
        "has no meta-review": np.isnan(meta_score) & bool(metas) & (counts > 0),
        "has an index of 0 only because its meta-review is the lowest": (score_index == 0)
        & (index.normalised(sign * review_score) > 0),
    }

    table = []
    for rank, at in enumerate(ranking.order, 1):
        why = [reason for reason, applies in reasons.items() if applies[at]]
        table.append(
            {
                "run_id": work.id,
                "rank": rank,
                "paper": papers[at],
                "decision": "accept" if ranking.accepted[at] else "reject",
                "discuss": bool(why),
                "reasons": why,
                "score_index": _number(score_index[at]),
                "review_score": _number(review_score[at]),
                "meta_score": _number(meta_score[at]),
                "reviews": int(counts[at]),
            }
        )
    seen = {
        "papers": papers,
        "reviews": [
            (review.paper, review.reviewer, score, confidence)
            for review, score, confidence in zip(reviews, scores, confidences, strict=True)
        ],
        "meta_reviews": [(meta.paper, meta.reviewer, meta.recommendation) for meta in metas],
    }
    summary = DecisionsSummary(
        accepted=cap,
        papers=len(papers),
        reviews=len(reviews),
        discuss=sum(bool(row["discuss"]) for row in table),
        threshold=score_index[ranking.order[cap - 1]] if cap else None,
        solve_seconds=time.perf_counter() - started,
        settings=settings,
        inputs=work.blobs.put(runs.manifest(seen)),
        score_indexes=runs.histogram(score_index),
        warnings=[],
    )

    def save(tx: Tx) -> None:
        runs.save(tx, work, Kind.DECISIONS, summary, {runs.INPUTS: summary.inputs})
        insert_many(tx, schema.paper_decisions, table)

    return Done(save)


def _review_scores(reviews: Sequence[Any], lower_is_better: bool) -> list[float]:
    """The plain scores, or equation 1: the sum of the weights of a form's answers."""
    on_form = [review for review in reviews if review.score is None]
    if not on_form:
        return [review.score for review in reviews]
    if len(on_form) < len(reviews):
        raise BadInputError(
            f"Of {counted(len(reviews), 'review')}, {len(on_form):,} are on the form and the rest "
            f"have a plain score, which cannot be compared. Paper {on_form[0].paper!r} has one."
        )
    if lower_is_better:
        raise BadInputError("decisions.lower_is_better is for a plain score, not for the form.")
    questions = scales.IJCNN_FORM.items()
    return [
        sum(scale.weight(_or(getattr(review, name), 0)) for name, scale in questions)
        for review in reviews
    ]


def _or(answer: scales.Answer | None, default: float) -> scales.Answer:
    return default if answer is None else answer


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


HANDLERS: Handlers = {Kind.DECISIONS: run_decisions}
