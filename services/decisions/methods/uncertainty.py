"""What the decisions would be if the truth were known: by sampling it from the posterior.

Every draw goes through the rule that really decides, with its meta-reviews and its caps.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from peerage.services.decisions.methods import index
from peerage.services.decisions.methods.calibration import Calibration
from peerage.services.decisions.methods.rule import Rule
from peerage.shared.numerics.arrays import Bools, Floats

_DRAWS_AT_ONCE = 25
_SECOND_COMMITTEES = 200


@dataclass(frozen=True)
class Uncertainty:
    accept_probability: Floats  # (papers,)
    quality_spread: Floats  # (papers,): the posterior's standard deviation
    bias_spread: Floats  # (reviewers,)
    second_chance: Floats  # (papers,): that a second committee would accept it


def sample(
    fit: Calibration,
    rule: Rule,
    metas: Floats,
    averaging: sparse.csr_array | None,
    draws: int,
    rng: np.random.Generator,
) -> Uncertainty:
    """With `averaging`, from reviews to papers, what is drawn is the bias-free scores."""
    design = fit.system.design
    counts = design.counts[0][:, 0]
    centre = np.where(
        counts > 0, fit.quality if averaging is None else averaging @ fit.calibrated, np.nan
    )
    accepted, again, squares = np.zeros(len(counts)), [], [np.zeros(n) for n in design.shape]
    rounds = -(-draws // (2 * _DRAWS_AT_ONCE))
    for done in range(rounds):
        deviations = fit.deviations(_DRAWS_AT_ONCE, rng)
        for total, deviation in zip(squares, deviations, strict=True):
            total += np.einsum("ij,ij->i", deviation, deviation)
        shifts = deviations[0] if averaging is None else averaging @ deviations[1][design.levels[1]]
        # The posterior is symmetric, so each solve gives two draws.
        accepted += _decide(rule, centre + np.vstack([shifts.T, -shifts.T]), metas, rng).sum(axis=0)
        if done * _DRAWS_AT_ONCE < _SECOND_COMMITTEES:
            truths = np.where(counts > 0, fit.quality + deviations[0].T, np.nan)
            again.append(_second_committee(fit, rule, truths, metas, rng).mean(axis=0))
    variances: list[Floats] = [total / (rounds * _DRAWS_AT_ONCE) for total in squares]
    if design.dense:
        variances = [fit.noise * exact for exact in fit.system.variances()]
    probability = accepted / (2 * rounds * _DRAWS_AT_ONCE)
    return Uncertainty(
        probability, np.sqrt(variances[0]), np.sqrt(variances[1]), np.mean(again, axis=0)
    )


def change_probability(fit: Calibration, found: Uncertainty, accepted: Bools) -> Floats:
    """That after one more review, the other decision would be the likelier right one.

    The accept probability puts a paper z spreads from the threshold, and a review moves its
    posterior mean by a known share of a spread.
    """
    right = np.where(accepted, found.accept_probability, 1 - found.accept_probability)
    variance = found.quality_spread**2
    share = np.sqrt(variance / np.maximum(variance + fit.variances[1:].sum(), 1e-300))
    return np.asarray(special.ndtr(-special.ndtri(right) / np.maximum(share, 1e-9)))


def _decide(rule: Rule, scores: Floats, metas: Floats, rng: np.random.Generator) -> Bools:
    """(draws, papers). As in the rule, reviews break a tie; here chance breaks what is left."""
    merits = index.score_index(scores, metas) + 1e-9 * index.normalised(scores)
    return rule.accept(np.nan_to_num(merits, nan=-1) + 1e-11 * rng.random(merits.shape))


def _second_committee(
    fit: Calibration, rule: Rule, truths: Floats, metas: Floats, rng: np.random.Generator
) -> Bools:
    """New reviewers, as many as before. Meta-reviews follow the truth as closely as they did."""
    counts = fit.system.design.counts[0][:, 0]
    error = np.sqrt(fit.variances[1:].sum() / np.maximum(counts, 1))
    scores = truths + error * rng.standard_normal(truths.shape)
    fresh = np.tile(metas, (len(truths), 1))
    if (has := ~np.isnan(metas)).sum() > 2:
        x = truths[:, has] - truths[:, has].mean(axis=1, keepdims=True)
        explained = x * ((x @ metas[has]) / np.maximum((x * x).sum(axis=1), 1e-300))[:, None]
        fresh[:, has] = explained + rng.permuted(metas[has] - explained, axis=1)
    return _decide(rule, scores, fresh, rng)
