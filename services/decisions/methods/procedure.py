"""The decision procedure of the IJCNN 2025 report, on arrays. Higher scores are better."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from peerage.services.decisions.methods import dequantization, uncertainty
from peerage.services.decisions.methods.calibration import Calibration, calibrate
from peerage.services.decisions.methods.crossed import Design
from peerage.services.decisions.methods.uncertainty import Uncertainty
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.numerics import score_index as index
from peerage.shared.numerics.acceptance import OUT, Ranking, Rule
from peerage.shared.numerics.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Reviews:
    """Reviews or meta-reviews, as arrays with an entry each. Reviewers are numbered from 0."""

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
        """Returns each paper's confidence-weighted mean of `scores`, by default the raw ones."""
        values = self.scores if scores is None else scores
        return index.weighted_means(self.papers, values, self.confidences, self.paper_count)

    def calibrated(self, seed: int) -> Calibration:
        """Returns the calibration model, fitted to the scores."""
        shape = self.paper_count, int(self.reviewers.max()) + 1
        return calibrate(Design(self.papers, self.reviewers, shape, seed), self.scores)


@dataclass(frozen=True)
class Merits:
    """The scores that papers are ranked by. Each is (papers,), with NaN where a paper has none."""

    score_index: Floats
    calibrated_index: Floats
    quality: Floats  # the posterior mean
    review_means: Floats
    meta_means: Floats
    # the range to normalise meta-reviews over; None for their own range
    meta_range: index.Range | None

    @property
    def tie_breakers(self) -> list[Floats]:
        """The scores that break ties, in order. The first is the one that sampling is based on."""
        return [
            index.score_index(self.quality, self.meta_means, self.meta_range),
            index.normalised(self.quality),
            self.calibrated_index,
            index.normalised(self.review_means),
            index.normalised(self.meta_means),
        ]


@dataclass(frozen=True)
class Rankings:
    """The ranking that decides, and those that it is compared with."""

    deciding: Ranking
    calibrated: Ranking
    without_chair: Ranking
    passed_over: Bools  # (papers,): it would get a place, had its reviews not ruled it out

    @classmethod
    def of(cls, merits: Merits, rule: Rule, rejected: Bools | None = None) -> "Rankings":
        """Ranks the papers. `rejected` marks those that `rule` excludes only for their reviews."""
        ties = merits.tie_breakers
        passed_over = np.zeros(len(rule.pools), bool)
        if rejected is not None and rejected.any():
            with_all = replace(rule, forced=np.where(rejected, 0, rule.forced))
            passed_over = rejected & (with_all.rank(merits.score_index, ties).status != OUT)
        return cls(
            rule.rank(merits.score_index, ties),
            rule.rank(merits.calibrated_index, ties),
            rule.without_chair().rank(merits.score_index, ties),
            passed_over,
        )


@dataclass(frozen=True)
class DecisionResult:
    """The rankings by the raw and the calibrated index, with each decision's uncertainty."""

    merits: Merits
    rankings: Rankings
    fit: Calibration
    meta_fit: Calibration | None
    meta_bias_spread: Floats
    uncertainty: Uncertainty
    change_probability: Floats


def decide(
    reviews: Reviews,
    metas: Reviews,
    rule: Rule,
    step: float | None,
    settings: DecisionSettings,
    rejected: Bools | None = None,
    alike: Ints | None = None,
) -> DecisionResult:
    """Ranks the papers, calibrates the scores, and samples how certain each decision is.

    With a `step`, scores are dequantized first. Every paper with a meta-review must have a review.
    `rejected` is passed to `Rankings.of`. Papers with the same number in `alike` have the same
    evidence, and get the same chance of acceptance.
    """
    rng = np.random.default_rng(settings.seed)
    raw = [reviews.means(), metas.means()]
    meta_range = index.range_for(raw[1], metas.possible)
    score_index = index.score_index(raw[0], raw[1], meta_range)

    scores = reviews.scores
    if step:
        method = getattr(dequantization, settings.dequantization)
        scores = method(reviews.papers, scores, step, settings.dequantization_lambda)
    fit = replace(reviews, scores=scores).calibrated(settings.seed)
    meta_fit = metas.calibrated(settings.seed) if len(metas.scores) else None
    means = [reviews.means(fit.calibrated), metas.means(meta_fit.calibrated if meta_fit else None)]
    calibrated_index = index.score_index(means[0], means[1], meta_range)
    quality = np.where(reviews.counts > 0, fit.quality, np.nan)
    merits = Merits(score_index, calibrated_index, quality, raw[0], raw[1], meta_range)
    rankings = Rankings.of(merits, rule, rejected)

    averaging = _averaging(reviews) if settings.sample == "scores" else None
    sampled = uncertainty.sample(fit, rule, raw[1], averaging, settings.draws, rng, meta_range)
    if alike is not None:
        shared = np.bincount(alike, sampled.accept_probability) / np.bincount(alike)
        sampled = replace(sampled, accept_probability=shared[alike])
    return DecisionResult(
        merits,
        rankings,
        fit,
        meta_fit,
        _bias_spread(meta_fit, rng) if meta_fit else np.empty(0),
        sampled,
        uncertainty.change_probability(fit, sampled, rankings.deciding.accepted),
    )


def _averaging(reviews: Reviews) -> sparse.csr_array:
    """Returns the confidence-weighted mean (equation 2) as a matrix: (papers, reviews)."""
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
