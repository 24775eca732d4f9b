"""The rows of a decisions run's tables, with scores converted back to the reviews' own scale."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from peerage.services.decisions.jobs.snapshot import DecisionsSnapshot, ReviewSet
from peerage.services.decisions.jobs.verdicts import Verdicts
from peerage.services.decisions.methods.calibration import Calibration
from peerage.services.decisions.methods.procedure import DecisionResult
from peerage.shared.api.records import Role
from peerage.shared.domain.ids import natural_key
from peerage.shared.numerics.arrays import Floats

Rows = list[dict[str, Any]]

_Z = 1.959964  # the normal quantile for 95% intervals


def papers(
    snapshot: DecisionsSnapshot,
    outcome: DecisionResult,
    verdicts: Verdicts,
    reasons: list[list[str]],
) -> Rows:
    """Returns a row for each paper, in rank order. Tied papers are ordered by id."""
    uncertainty, merits, sign = outcome.uncertainty, outcome.merits, snapshot.sign
    rows = _rows(
        {
            "paper": [paper.id for paper in snapshot.papers],
            "track": [paper.track for paper in snapshot.papers],
            "score_index": np.nan_to_num(merits.score_index),
            "calibrated_index": np.nan_to_num(merits.calibrated_index),
            **_with_interval("quality", sign * outcome.fit.quality, uncertainty.quality_spread),
            "accept_probability": uncertainty.accept_probability,
            "change_probability": outcome.change_probability,
            "review_score": _or_none(sign * merits.review_means),
            "meta_score": _or_none(sign * merits.meta_means),
            "reviews": snapshot.reviews.arrays.counts,
            "nominations": snapshot.nominations,
        }
    )
    levels = outcome.rankings.deciding.levels.tolist()
    order = sorted(range(len(rows)), key=lambda at: (levels[at], natural_key(rows[at]["paper"])))
    return [
        rows[at] | verdicts.columns(at, reasons[at]) | {"rank": rank}
        for rank, at in enumerate(order, 1)
    ]


def reviews(
    snapshot: DecisionsSnapshot, review_set: ReviewSet, fit: Calibration, role: Role
) -> Rows:
    """Returns a row for each review, with its raw, dequantized and calibrated scores."""
    arrays = review_set.arrays
    return _rows(
        {
            "paper": [snapshot.papers[at].id for at in arrays.papers.tolist()],
            "reviewer": [review_set.reviewers[at] for at in arrays.reviewers.tolist()],
            "role": [role] * len(arrays.papers),
            "score": snapshot.sign * arrays.scores,
            "confidence": arrays.confidences,
            "dequantized": snapshot.sign * fit.scores,
            "calibrated": snapshot.sign * fit.calibrated,
        }
    )


def biases(
    snapshot: DecisionsSnapshot, review_set: ReviewSet, fit: Calibration, role: Role, spread: Floats
) -> Rows:
    """Returns a row for each reviewer, with their bias and its interval."""
    return _rows(
        {
            "reviewer": review_set.reviewers,
            "role": [role] * len(review_set.reviewers),
            "reviews": np.bincount(review_set.arrays.reviewers),
            **_with_interval("bias", snapshot.sign * fit.bias, spread),
        }
    )


def _with_interval(name: str, centre: Floats, spread: Floats) -> dict[str, Floats]:
    return {name: centre, f"{name}_low": centre - _Z * spread, f"{name}_high": centre + _Z * spread}


def _or_none(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def _rows(columns: Mapping[str, Any]) -> Rows:
    lists = (c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values())
    return [dict(zip(columns, values, strict=True)) for values in zip(*lists, strict=True)]
