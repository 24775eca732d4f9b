"""The uncertainty of decisions, by sampling papers' true qualities from the posterior.

Every draw goes through the real acceptance rule, with its meta-reviews and its caps.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse, special

from peerage.services.decisions.methods.calibration import Calibration
from peerage.shared.numerics import score_index as index
from peerage.shared.numerics.acceptance import Rule
from peerage.shared.numerics.arrays import Bools, Floats

_DRAWS_AT_ONCE = 25
_SECOND_COMMITTEES = 200


@dataclass(frozen=True)
class Uncertainty:
    accept_probability: Floats  # (papers,)
    quality_spread: Floats  # (papers,): the posterior's standard deviation
    bias_spread: Floats  # (reviewers,)
    # (papers,): the probability that a second committee would accept the paper
    second_chance: Floats


def sample(
    fit: Calibration,
    rule: Rule,
    metas: Floats,
    averaging: sparse.csr_array | None,
    draws: int,
    rng: np.random.Generator,
    meta_range: index.Range | None = None,
) -> Uncertainty:
    """Draws the papers' qualities from the posterior, and makes the decisions on each draw.

    With `averaging`, a (papers, reviews) matrix, the bias-free review scores are drawn instead.
    """
    design = fit.system.design
    counts = design.counts[0][:, 0]
    centre = np.where(
        counts > 0, fit.quality if averaging is None else averaging @ fit.calibrated, np.nan
    )
    decide = partial(_decide, rule, meta_range, rng)
    accepted = np.zeros(len(counts))
    second_chances = []
    squares = [np.zeros(size) for size in design.shape]
    rounds = math.ceil(draws / (2 * _DRAWS_AT_ONCE))
    for done in range(rounds):
        deviations = fit.deviations(_DRAWS_AT_ONCE, rng)
        for total, deviation in zip(squares, deviations, strict=True):
            total += np.einsum("ij,ij->i", deviation, deviation)
        shifts = deviations[0] if averaging is None else averaging @ deviations[1][design.levels[1]]
        # The posterior is symmetric, so each solve gives two draws.
        accepted += decide(centre + np.vstack([shifts.T, -shifts.T]), metas).sum(axis=0)
        if done * _DRAWS_AT_ONCE < _SECOND_COMMITTEES:
            truths = np.where(counts > 0, fit.quality + deviations[0].T, np.nan)
            second_chances.append(decide(*_second_committee(fit, truths, metas, rng)).mean(axis=0))
    variances: list[Floats] = [total / (rounds * _DRAWS_AT_ONCE) for total in squares]
    if design.dense:
        variances = [fit.noise * exact for exact in fit.system.variances()]
    probability = accepted / (2 * rounds * _DRAWS_AT_ONCE)
    return Uncertainty(
        probability, np.sqrt(variances[0]), np.sqrt(variances[1]), np.mean(second_chances, axis=0)
    )


def change_probability(fit: Calibration, uncertainty: Uncertainty, accepted: Bools) -> Floats:
    """Returns each paper's chance that one more review makes the other decision the better bet.

    The accept probability implies that a paper is z standard deviations from the threshold, and a
    review moves its posterior mean by a known share of a standard deviation.
    """
    right = np.where(accepted, uncertainty.accept_probability, 1 - uncertainty.accept_probability)
    variance = uncertainty.quality_spread**2
    share = np.sqrt(variance / np.maximum(variance + fit.variances[1:].sum(), 1e-300))
    return np.asarray(special.ndtr(-special.ndtri(right) / np.maximum(share, 1e-9)))


def _decide(
    rule: Rule,
    meta_range: index.Range | None,
    rng: np.random.Generator,
    scores: Floats,
    metas: Floats,
) -> Bools:
    """Returns which papers are accepted: (draws, papers).

    Review scores break a tie, as in the real ranking. Any remaining tie is broken at random.
    """
    indexes = index.score_index(scores, metas, meta_range) + 1e-9 * index.normalised(scores)
    return rule.accept(np.nan_to_num(indexes, nan=-1) + 1e-11 * rng.random(indexes.shape))


def _second_committee(
    fit: Calibration, truths: Floats, metas: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Simulates a second committee's mean scores and meta-reviews, each (draws, papers).

    Each paper gets as many new reviewers as it had. The new meta-reviews follow the true quality as
    closely as the real ones do.
    """
    counts = fit.system.design.counts[0][:, 0]
    error = np.sqrt(fit.variances[1:].sum() / np.maximum(counts, 1))
    scores = truths + error * rng.standard_normal(truths.shape)
    fresh = np.tile(metas, (len(truths), 1))
    if (has_meta := ~np.isnan(metas)).sum() > 2:
        x = truths[:, has_meta] - truths[:, has_meta].mean(axis=1, keepdims=True)
        explained = x * ((x @ metas[has_meta]) / np.maximum((x * x).sum(axis=1), 1e-300))[:, None]
        fresh[:, has_meta] = explained + rng.permuted(metas[has_meta] - explained, axis=1)
    return scores, fresh
