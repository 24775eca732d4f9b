"""In words: why a paper should be discussed, and what could not be estimated."""

from collections.abc import Iterator

import numpy as np

from peerage.services.decisions.jobs.snapshot import Snapshot
from peerage.services.decisions.methods.calibration import repeats
from peerage.services.decisions.methods.procedure import DecisionResult
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.domain.ids import positions
from peerage.shared.errors import listed
from peerage.shared.numerics import disagreement, score_index

_MOST_NAMED = 1000
_NEAR_EVEN = 0.15


def reasons(
    snapshot: Snapshot, outcome: DecisionResult, settings: DecisionSettings
) -> list[list[str]]:
    """Returns each paper's reasons for discussion that lie in its reviews."""
    reviews, metas = snapshot.reviews.arrays, snapshot.metas.arrays
    reviewed = reviews.counts > 0
    too_few = reviewed & (reviews.counts < settings.min_reviews)
    lowest_meta = (outcome.merits.score_index == 0) & (score_index.normalised(reviews.means()) > 0)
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
        "has an index of 0 only because its meta-review is the lowest": lowest_meta,
    }
    by_paper: list[list[str]] = [[] for _ in snapshot.papers]
    row_of = positions(paper.id for paper in snapshot.papers)
    for _, paper, reviewer, _ in snapshot.conflicted:
        by_paper[row_of[paper]].append(
            f"the review by {reviewer} does not count, as they are in conflict with it"
        )
    for paper, reviewer in snapshot.unassigned:
        by_paper[row_of[paper]].append(f"has a review by {reviewer}, who was not assigned to it")
    for reason, papers in of_reviews.items():
        for at in np.flatnonzero(papers).tolist():
            by_paper[at].append(reason)
    return by_paper


def conflicted_reviews(snapshot: Snapshot) -> list[str]:
    """Names the reviews that were left out, as their writer is in conflict with the paper."""
    if not snapshot.conflicted:
        return []
    pairs = (f"{each.reviewer} on paper {each.paper}" for each in snapshot.conflicted)
    return [
        "These reviews do not count, as their reviewer is in conflict with the paper: "
        f"{listed(pairs, _MOST_NAMED)}"
    ]


def limits(snapshot: Snapshot, outcome: DecisionResult) -> Iterator[str]:
    """Yields a warning for each thing that these reviews do not let the model estimate."""
    fit = outcome.fit
    if outcome.merits.meta_range:
        yield (
            "The meta-reviews so far do not reach from rejection to acceptance, so they are scaled "
            "over the whole range that they could have, and not over their own"
        )
    if not fit.noise:
        yield "All scores are equal, so nothing could be estimated"
        return
    papers_repeat, reviewers_repeat = repeats(fit.system.design)
    quality, bias, noise = fit.variances
    if not papers_repeat:
        yield (
            "No paper has two reviews, so quality cannot be told from noise. Intervals and "
            "probabilities assume that they vary equally"
        )
    elif not quality:
        yield (
            "The papers differ no more than noise would make them, so the variance of quality is "
            "estimated as 0. The reviews then say nothing of which should be accepted, intervals "
            "have no width, and probabilities rest on the meta-reviews alone, if there are any"
        )
    if not reviewers_repeat:
        yield "No reviewer has two reviews, so bias cannot be told from noise, and none was removed"
    if noise < 1e-5 * (quality + bias):
        yield "The scores fit with no noise at all, so intervals and probabilities are too sure"
