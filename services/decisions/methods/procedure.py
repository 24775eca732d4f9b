"""The whole procedure of the IJCNN 2025 report, on arrays. Higher is better throughout."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from peerage.services.decisions.methods import dequantization, index, uncertainty
from peerage.services.decisions.methods.calibration import Calibration, calibrate
from peerage.services.decisions.methods.crossed import Design
from peerage.services.decisions.methods.rule import Ranking, Rule
from peerage.services.decisions.methods.uncertainty import Uncertainty
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class Reviews:
    """Reviews or meta-reviews, with one entry each. Reviewers are numbered from 0, without gaps."""

    papers: Ints
    reviewers: Ints
    scores: Floats
    confidences: Floats
    paper_count: int
    possible: index.Range | None = None  # the worst score and the best, if those are known

    @property
    def counts(self) -> Ints:
        """How many reviews each paper has."""
        return np.bincount(self.papers, minlength=self.paper_count)

    def means(self, scores: Floats | None = None) -> Floats:
        """Returns each paper's confidence-weighted mean of these scores, or of the reviews' own."""
        values = self.scores if scores is None else scores
        return index.weighted_means(self.papers, values, self.confidences, self.paper_count)

    def calibrated(self, seed: int) -> Calibration:
        """Returns the calibration model, fitted to the scores."""
        shape = self.paper_count, int(self.reviewers.max()) + 1
        return calibrate(Design(self.papers, self.reviewers, shape, seed), self.scores)


@dataclass(frozen=True)
class Outcome:
    """Who is accepted, by the raw index and by the calibrated one, and how sure that is."""

    score_index: Floats
    ranking: Ranking
    without_chair: Ranking
    calibrated_index: Floats
    calibrated_ranking: Ranking
    fit: Calibration
    meta_fit: Calibration | None
    meta_bias_spread: Floats
    uncertainty: Uncertainty
    change_probability: Floats
    meta_range: index.Range | None = None  # that meta-reviews were scaled over, if not their own


def decide(
    reviews: Reviews, metas: Reviews, rule: Rule, step: float | None, settings: DecisionSettings
) -> Outcome:
    """Ranks the papers, calibrates the scores and samples how sure each decision is.

    With a `step`, scores are dequantized first. Every paper with a meta-review must have a review.
    """
    rng = np.random.default_rng(settings.seed)
    counts = reviews.counts.astype(float)
    raw = [reviews.means(), metas.means()]
    meta_range = index.range_for(raw[1], metas.possible)
    score_index = index.score_index(raw[0], raw[1], meta_range)
    ranking = rule.rank(score_index, [*raw, counts])

    scores = reviews.scores
    if step:
        method = getattr(dequantization, settings.dequantization)
        scores = method(reviews.papers, scores, step, settings.dequantization_lambda)
    fit = replace(reviews, scores=scores).calibrated(settings.seed)
    meta_fit = metas.calibrated(settings.seed) if len(metas.scores) else None
    means = [reviews.means(fit.calibrated), metas.means(meta_fit.calibrated if meta_fit else None)]
    calibrated_index = index.score_index(means[0], means[1], meta_range)

    averaging = _averaging(reviews) if settings.sample == "scores" else None
    sampled = uncertainty.sample(fit, rule, raw[1], averaging, settings.draws, rng, meta_range)
    return Outcome(
        score_index,
        ranking,
        rule.without_chair(counts > 0).rank(score_index, [*raw, counts]),
        calibrated_index,
        rule.rank(calibrated_index, [*means, counts]),
        fit,
        meta_fit,
        _bias_spread(meta_fit, rng) if meta_fit else np.empty(0),
        sampled,
        uncertainty.change_probability(fit, sampled, ranking.accepted),
        meta_range,
    )


def _averaging(reviews: Reviews) -> sparse.csr_array:
    """Returns equation 2 as a matrix: (papers, reviews)."""
    weights = reviews.confidences + 1e-12
    size = len(reviews.papers)
    shares = weights / np.bincount(reviews.papers, weights)[reviews.papers]
    return sparse.csr_array(
        (shares, (reviews.papers, np.arange(size))), shape=(reviews.paper_count, size)
    )


def _bias_spread(fit: Calibration, rng: np.random.Generator) -> Floats:
    """Returns the posterior standard deviation of each reviewer's bias."""
    if fit.system.design.dense:
        return np.asarray(np.sqrt(fit.noise * fit.system.variances()[1]))
    return np.asarray(
        np.sqrt(np.mean([fit.deviations(25, rng)[1] ** 2 for _ in range(8)], axis=(0, 2)))
    )
