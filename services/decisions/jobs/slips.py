"""Scores that look like slips of the hand. One of them can turn the whole ranking."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from peerage.shared.domain.forms import IJCNN
from peerage.shared.errors import listed
from peerage.shared.records.reviews import ScoredReview, ScoredReviews

_LEAST_SCORES, _LEAST_LEVELS = 10, 3  # Fewer do not show what the scale is.
_OUTER_SHARE = 0.05  # at each end, which is not taken to show the scale
_FAR = 1.5  # times the range of the rest


def warnings(scored: ScoredReviews) -> Iterator[str]:
    """Warns of the numbers that no scale of the form could have refused."""
    form = scored.form
    if any(math.isinf(each.scale.high - each.scale.low) for each in form.questions.values()):
        yield from _of_far_scores(scored.reviews, "Reviews")
    if form.meta_review == IJCNN.meta_review:
        yield from _of_far_scores([m for m in scored.metas if not m.is_label], "Meta-reviews")
        yield from _of_mixed_meta_reviews(scored)


def _of_far_scores(reviews: Sequence[ScoredReview], noun: str) -> Iterator[str]:
    if len(reviews) < _LEAST_SCORES:
        return
    outer = math.ceil(_OUTER_SHARE * len(reviews))
    usual = np.sort([review.score for review in reviews])[outer:-outer]
    if len(np.unique(usual)) < _LEAST_LEVELS:
        return
    low, high = usual[0], usual[-1]
    margin = _FAR * (high - low)
    if far := [each for each in reviews if not low - margin <= each.score <= high + margin]:
        yield (
            f"{noun} have a score far outside the usual {low:g} to {high:g}, which bends every "
            f"paper's index: {_with_scores(far)}. If that is a slip, correct it and decide again"
        )


def _of_mixed_meta_reviews(scored: ScoredReviews) -> Iterator[str]:
    """Numbers beside labels are on the labels' scale only if the reviews are, and they fit it."""
    labels = [meta for meta in scored.metas if meta.is_label]
    numbers = [meta for meta in scored.metas if not meta.is_label]
    low, high = (end(IJCNN.meta_review.labels.values()) for end in (min, max))
    if scored.form == IJCNN:
        numbers = [meta for meta in numbers if not low <= meta.score <= high]
    if labels and numbers:
        named = listed(f"{meta.reviewer} on paper {meta.paper}" for meta in labels)
        yield (
            f"Some meta-reviews are numbers ({_with_scores(numbers)}) and others are labels "
            f"({named}). A label counts from {low:g} to {high:g}, so the ranking is wrong unless "
            "the numbers do too: put them all on one scale, and decide again"
        )


def _with_scores(reviews: Iterable[ScoredReview]) -> str:
    return listed(f"{each.score:g} by {each.reviewer} on paper {each.paper}" for each in reviews)
