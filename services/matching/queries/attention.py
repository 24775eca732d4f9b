"""Finding the papers that need a chair's attention while reviews are still coming in."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain.deadlines import Calendar
from peerage.shared.domain.forms import IJCNN
from peerage.shared.domain.ids import positions
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import counted
from peerage.shared.numerics import disagreement
from peerage.shared.records.reviews import ScoredReview, ScoredReviews

# Without a due date, the stragglers count as overdue once this share of the seats has delivered.
_MOST_ARE_IN = 0.75


@dataclass(frozen=True)
class Awaited:
    """How many reviews and meta-reviews each paper is owed. Both counters are by paper and role."""

    overdue: Counter[tuple[str, str]]
    coming: Counter[tuple[str, str]]  # not due yet

    @classmethod
    def of(
        cls, owed: Mapping[PairIds, str], sizes: Counter[str], calendar: Calendar, now: datetime
    ) -> "Awaited":
        """`owed` has each owing seat's role, and `sizes` counts all the seats of each role."""
        lacking, awaited = Counter(owed.values()), cls(Counter(), Counter())
        for pair, role in owed.items():
            due = calendar.due(pair, role)
            is_overdue = due < now if due else lacking[role] <= (1 - _MOST_ARE_IN) * sizes[role]
            (awaited.overdue if is_overdue else awaited.coming)[pair[0], role] += 1
        return awaited


def reasons(
    papers: Collection[str],
    scored: ScoredReviews | None,
    awaited: Awaited,
    settings: DecisionSettings,
) -> dict[str, list[str]]:
    """Returns why a chair should act now on some of these papers, those with fewest reviews first.

    What a review that is not due yet may still mend is no reason.
    """
    reviews, metas = (
        _by_paper(own) for own in ((scored.reviews, scored.metas) if scored else ([], []))
    )
    found = defaultdict(list)
    for paper in papers:
        count, coming = len(reviews[paper]), awaited.coming[paper, "reviewer"]
        if count + coming < settings.min_reviews:
            found[paper].append(_too_few(count, coming + awaited.overdue[paper, "reviewer"]))
        is_expected = awaited.overdue[paper, "area_chair"] or (scored and scored.metas)
        is_early = coming or awaited.coming[paper, "area_chair"]
        if count and not metas[paper] and is_expected and not is_early:
            found[paper].append("has no meta-review")
    for paper, reason in _of_contents(scored, reviews, metas, settings) if scored else ():
        if not awaited.coming[paper, "reviewer"]:
            found[paper].append(reason)
    in_need = (paper for paper in papers if found[paper])
    return {
        p: found[p]
        for p in sorted(in_need, key=lambda p: min(len(reviews[p]), settings.min_reviews))
    }


def _too_few(count: int, owed: int) -> str:
    has = f"has {counted(count, 'review') if count else 'no reviews'}, which is too few"
    return f"{has}, and still waits for {owed}" if owed else f"{has}, and needs a reviewer"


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
