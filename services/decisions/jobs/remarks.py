"""In words: why a paper should be discussed, and what could not be estimated."""

from collections.abc import Iterator

import numpy as np

from peerage.services.decisions.jobs.inputs import Inputs
from peerage.services.decisions.methods import index
from peerage.services.decisions.methods.calibration import repeats
from peerage.services.decisions.methods.procedure import Outcome
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.errors import counted
from peerage.shared.numerics.arrays import Bools


def reasons(inputs: Inputs, outcome: Outcome, settings: DecisionSettings) -> list[list[str]]:
    """For each paper. One that the chair has decided needs no more discussion."""
    reviews, metas = inputs.reviews.arrays, inputs.metas.arrays
    accepted, reviewed = outcome.ranking.accepted, reviews.counts > 0
    calibrated, unforced = outcome.calibrated_ranking.accepted, outcome.without_chair.accepted
    lowest_meta = (outcome.score_index == 0) & (index.normalised(reviews.means()) > 0)
    tests = {
        "has no reviews": ~reviewed,
        "calibration would reject it": accepted & ~calibrated,
        "calibration would accept it": calibrated & ~accepted,
        "ties at the threshold": outcome.ranking.tied,
        f"has fewer than {settings.min_reviews} reviews": reviewed
        & (reviews.counts < settings.min_reviews),
        "has no meta-review": reviewed & (metas.counts == 0) & metas.counts.any(),
        "its reviewers disagree strongly": _disagreement(inputs, settings.disagreement),
        "has an index of 0 only because its meta-review is the lowest": lowest_meta,
        "lost its place to an override": unforced & ~accepted,
        "has a place that an override freed": accepted & ~unforced,
    }
    found: list[list[str]] = [[] for _ in inputs.papers]
    for reason, applies in tests.items():
        for at in np.flatnonzero(applies).tolist():
            if inputs.papers[at].id not in inputs.overrides:
                found[at].append(reason)
    return found


def limits(inputs: Inputs, outcome: Outcome) -> Iterator[str]:
    fit = outcome.fit
    if not fit.noise:
        yield "All scores are equal, so nothing could be estimated, and the ranking is arbitrary"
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
    elif not bias:
        yield "The variance of reviewers' bias is estimated as 0, so none was removed"
    if noise < 1e-5 * (quality + bias):
        yield "The scores fit with no noise at all, so intervals and probabilities are too sure"
    if unreviewed := int((inputs.reviews.arrays.counts == 0).sum()):
        yield f"Not ranked, for want of reviews: {counted(unreviewed, 'paper')}"


def _disagreement(inputs: Inputs, share: float) -> Bools:
    reviews = inputs.reviews.arrays
    highest, lowest = np.full(reviews.paper_count, -np.inf), np.full(reviews.paper_count, np.inf)
    np.maximum.at(highest, reviews.papers, reviews.scores)
    np.minimum.at(lowest, reviews.papers, reviews.scores)
    apart = highest - lowest
    return np.asarray((apart >= share * np.ptp(reviews.scores)) & (apart > 1.5 * inputs.step))
