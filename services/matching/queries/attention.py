"""Finding the papers that need a chair's attention while reviews are still coming in."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from peerage.shared.api.settings import DecisionSettings
from peerage.shared.domain.forms import IJCNN
from peerage.shared.domain.ids import positions
from peerage.shared.errors import counted
from peerage.shared.numerics import disagreement
from peerage.shared.records.reviews import ScoredReview, ScoredReviews


def reasons(
    papers: Collection[str],
    scored: ScoredReviews | None,
    with_area_chair: Collection[str],
    settings: DecisionSettings,
) -> dict[str, list[str]]:
    """Returns, for each of these papers that needs attention, the reasons why."""
    reviews, metas = (
        _by_paper(own) for own in ((scored.reviews, scored.metas) if scored else ([], []))
    )
    found = defaultdict(list)
    for paper in papers:
        if (count := len(reviews[paper])) < settings.min_reviews:
            found[paper].append(
                f"has {counted(count, 'review') if count else 'no reviews'}, which is too few"
            )
        if count and not metas[paper] and (paper in with_area_chair or (scored and scored.metas)):
            found[paper].append("has no meta-review")
    if scored:
        for paper, reason in _of_contents(scored, reviews, metas, settings):
            found[paper].append(reason)
    return {paper: found[paper] for paper in papers if found[paper]}


def _of_contents(
    scored: ScoredReviews,
    reviews: dict[str, list[ScoredReview]],
    metas: dict[str, list[ScoredReview]],
    settings: DecisionSettings,
) -> Iterator[tuple[str, str]]:
    """Yields the (paper, reason) pairs that follow from the reviews' scores and confidences."""
    row_of = positions(reviews)
    rows = np.array([row_of[review.paper] for review in scored.reviews])
    scores = np.array([review.score for review in scored.reviews])
    step = scored.form.step or disagreement.least_step(scores)
    is_wide = disagreement.is_wide(rows, scores, len(row_of), settings.disagreement, step)
    middle = 0 if scored.form == IJCNN else (scores.min() + scores.max()) / 2
    meta_scores = [meta.score for meta in scored.metas] or [0]
    meta_middle = sum(scored.range_of_meta_reviews() or (min(meta_scores), max(meta_scores))) / 2
    fair = _fair_confidence(scored)
    for paper, own in reviews.items():
        if own and all(review.confidence < fair for review in own):
            yield paper, "has no confident review"
        if is_wide[row_of[paper]]:
            yield paper, "its reviewers disagree strongly"
        leaning = sum(meta.score - meta_middle for meta in metas[paper])
        if own and all((review.score - middle) * leaning < 0 for review in own):
            yield paper, "its meta-review goes against all its reviews"


def _fair_confidence(scored: ScoredReviews) -> float:
    """Returns the confidence from which a review counts as confident: the middle of the scale.

    If the form states no scale, it runs from 1, or the lowest value if lower, to the highest value.
    """
    question, given = scored.form.confidence, [review.confidence for review in scored.reviews]
    if all(0.8 <= weight <= 1.2 for weight in given):
        return 1
    if question != IJCNN.confidence and np.isfinite(question.scale.high - question.scale.low):
        return (question.scale.low + question.scale.high) / 2
    return (min(1, *given) + max(given)) / 2


def _by_paper(reviews: Sequence[ScoredReview]) -> dict[str, list[ScoredReview]]:
    grouped = defaultdict(list)
    for review in reviews:
        grouped[review.paper].append(review)
    return grouped
