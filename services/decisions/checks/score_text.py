"""Finds scores that are at odds with their reviews' words: a slip, or a reversed scale.

The conference's own reviews teach which words go with which scores. That is a rough guide, so no
finding is strong.
"""

import zlib
from collections.abc import Iterator

import numpy as np

from peerage.services.decisions.checks.written import Review, WrittenReviews
from peerage.services.decisions.methods import tone
from peerage.shared.domain.findings import Finding
from peerage.shared.numerics.arrays import Bools, Floats, Ints

_FEWEST_REVIEWS = 100
_FEWEST_WORDS = 20
_LEAST_CORRELATION = 0.3  # of the scores with those that the words suggest
_FOLDS = 5

_LARGE_RESIDUAL = 2.75  # standard deviations
_LEAST_SLIP = 0.5  # of the scale, however well the words predict the scores
_CLEAR_TONE = 0.7  # standard deviations of the suggested scores, from their mean
_FEWEST_REVIEWS_REVERSED = 3
_LEAST_LOG_ODDS_REVERSED = 4.5


def find(subject: WrittenReviews) -> Iterator[Finding]:
    texts = subject.texts
    all_scores = np.array([review.score for review in subject.reviews], float)
    rows = np.flatnonzero(np.isfinite(all_scores) & (texts.reviews.lengths >= _FEWEST_WORDS))
    if len(rows) < _FEWEST_REVIEWS or not np.ptp(all_scores[rows]):
        return
    reviews = [subject.reviews[row] for row in rows.tolist()]
    scores = (all_scores[rows] - all_scores[rows].min()) / np.ptp(all_scores[rows])  # from 0 to 1
    # A reviewer's reviews are in one fold, or their style would teach their own scores.
    folds = np.array([zlib.crc32(review.reviewer.encode()) % _FOLDS for review in reviews])
    tones = tone.out_of_fold(texts.reviews.take(rows), scores, folds)
    if not tones.std() or np.corrcoef(tones, scores)[0, 1] < _LEAST_CORRELATION:
        return

    residuals = scores - _fitted(scores, tones)
    leaning = (tones - tones.mean()) / tones.std()
    is_large = np.abs(residuals) > max(_LARGE_RESIDUAL * residuals.std(), _LEAST_SLIP)
    is_slip = is_large & (leaning * np.sign(residuals) < -_CLEAR_TONE)
    writers = texts.writers[rows]
    expected = _fitted(scores, tones, _panel_means(scores, texts.paper_of[rows]))
    is_reversed = _reversers(scores, expected, writers)[writers]
    is_reversed &= (scores - 0.5) * (expected - 0.5) < 0

    written = np.bincount(writers)
    percentiles = np.argsort(np.argsort(tones)) / len(tones)
    for at in np.flatnonzero(is_slip | is_reversed).tolist():
        evidence = _contrast(scores[at] < expected[at], percentiles[at])
        if is_reversed[at]:
            evidence += (
                f" This reviewer's {written[writers[at]]} scores would fit their texts and papers "
                "far better on a reversed scale."
            )
        yield _finding(reviews[at], evidence, 0.6 if is_reversed[at] else 0.3)


def _fitted(scores: Floats, *predictors: Floats) -> Floats:
    """Returns the least-squares fit of the scores to these predictors and a constant."""
    design = np.column_stack([np.ones(len(scores)), *predictors])
    return np.asarray(design @ np.linalg.lstsq(design, scores)[0])


def _panel_means(scores: Floats, papers: Ints) -> Floats:
    """Returns the mean of the other scores of each score's paper, shrunk to the overall mean."""
    others = np.bincount(papers, scores)[papers] - scores
    return np.asarray((others + scores.mean()) / np.bincount(papers)[papers])


def _reversers(scores: Floats, expected: Floats, writers: Ints) -> Bools:
    """Returns whether each writer's scores are far likelier to be on a reversed scale.

    Their scores must also fall as the expected scores rise, or a harsh reviewer would be taken for
    one who reversed the scale.
    """
    counts = np.bincount(writers)
    variance = max(float(np.var(scores - expected)), 1e-6)
    gain = (scores - expected) ** 2 - (1 - scores - expected) ** 2
    log_odds = np.bincount(writers, gain) / (2 * variance)
    own_mean = (np.bincount(writers, scores) / np.maximum(counts, 1))[writers]
    falls = np.bincount(writers, (scores - own_mean) * expected) < -1e-9
    is_likely = log_odds > _LEAST_LOG_ODDS_REVERSED
    return np.asarray((counts >= _FEWEST_REVIEWS_REVERSED) & is_likely & falls)


def _contrast(is_low: bool, percentile: float) -> str:
    score, words = ("unfavourable", "favourable") if is_low else ("favourable", "critical")
    share = min(percentile if is_low else 1 - percentile, 0.99)
    return f"The score is {score}, but the words are more {words} than in {share:.0%} of reviews."


def _finding(review: Review, evidence: str, weight: float) -> Finding:
    return review.finding(evidence, weight=weight, grounds=f"{review.score}\n{review.text}")
