"""Why a paper should be discussed, and what the calibration could not estimate."""

from collections.abc import Iterator

import numpy as np

from peerage.services.decisions.jobs.snapshot import DecisionsSnapshot
from peerage.services.decisions.methods.calibration import repeats
from peerage.services.decisions.methods.procedure import DecisionResult
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain.ids import positions
from peerage.shared.notices import DecisionNotice, Notice
from peerage.shared.numerics import disagreement, score_index
from peerage.shared.numerics.arrays import Bools

_NEAR_EVEN = 0.15


def discussion_reasons(
    snapshot: DecisionsSnapshot, outcome: DecisionResult, settings: DecisionSettings
) -> list[list[str]]:
    """Returns, for each paper, the reasons for discussion that come from its reviews."""
    reviews, metas = snapshot.reviews.arrays, snapshot.metas.arrays
    reviewed = reviews.counts > 0
    too_few = reviewed & (reviews.counts < settings.min_reviews)
    chances = outcome.uncertainty.accept_probability
    of_reviews = {
        "its chance of acceptance is near even": np.abs(chances - 0.5) <= _NEAR_EVEN,
        f"has fewer than {settings.min_reviews} reviews": too_few,
        "has no meta-review": reviewed & (metas.counts == 0) & metas.counts.any(),
        "its reviewers disagree strongly": disagreement.is_wide(
            reviews.papers,
            reviews.scores,
            reviews.paper_count,
            settings.disagreement,
            snapshot.step,
        ),
        "has an index of 0 only because its meta-review is the lowest": _sunk_by_meta_review(
            snapshot, outcome
        ),
    }
    labels = {member.id: member.label for member in snapshot.reviewers}

    def label(reviewer: str) -> str:
        return labels.get(reviewer, reviewer)

    by_paper: list[list[str]] = [[] for _ in snapshot.papers]
    row_of = positions(paper.id for paper in snapshot.papers)
    for _, paper, reviewer, _ in snapshot.conflicted:
        by_paper[row_of[paper]].append(
            f"the review by {label(reviewer)} does not count, as they are in conflict with it"
        )
    for paper, reviewer in snapshot.unassigned:
        by_paper[row_of[paper]].append(
            f"has a review by {label(reviewer)}, who was not assigned to it"
        )
    for reason, papers in of_reviews.items():
        for at in np.flatnonzero(papers).tolist():
            by_paper[at].append(reason)
    return by_paper


def _sunk_by_meta_review(snapshot: DecisionsSnapshot, outcome: DecisionResult) -> Bools:
    """Marks the papers that have an index of 0, although their reviews are not the worst.

    Where meta-reviews only accept or reject, that holds for every paper that they reject. So such a
    paper is marked only if another has a place with reviews that are no better.
    """
    by_reviews = score_index.normalised(outcome.merits.review_means)
    weakest = by_reviews[outcome.rankings.without_chair.accepted].min(initial=100)
    is_rejected = np.array([paper.id in snapshot.rejected for paper in snapshot.papers])
    is_sunk = (outcome.merits.score_index == 0) & (by_reviews > 0)
    return np.asarray(is_sunk & (~is_rejected | (by_reviews >= weakest)))


def notices(snapshot: DecisionsSnapshot, outcome: DecisionResult) -> Iterator[Notice]:
    """Yields the notices about the reviews, and about the calibration model fitted to them."""
    for _, paper, reviewer, _ in snapshot.conflicted:
        yield DecisionNotice.CONFLICTED_REVIEWS(paper, reviewer)
    yield from snapshot.notices
    if outcome.merits.meta_range:
        yield DecisionNotice.META_REVIEWS_ONE_SIDED()
    fit = outcome.fit
    if not fit.noise:
        yield DecisionNotice.SCORES_ALL_EQUAL()
        return
    papers_repeat, reviewers_repeat = repeats(fit.system.design)
    quality, bias, noise = fit.variances
    if not papers_repeat:
        yield DecisionNotice.ONE_REVIEW_PER_PAPER()
    elif not quality:
        yield DecisionNotice.PAPERS_INDISTINGUISHABLE()
    if not reviewers_repeat:
        yield DecisionNotice.ONE_REVIEW_PER_REVIEWER()
    if noise < 1e-5 * (quality + bias):
        yield DecisionNotice.NO_NOISE()
