"""An outcome as rows, back on the reviews' own scale."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from peerage.services.decisions.jobs.inputs import Inputs, Written
from peerage.services.decisions.methods.calibration import Calibration
from peerage.services.decisions.methods.procedure import Outcome
from peerage.shared.api.records import Role
from peerage.shared.numerics.arrays import Floats

Rows = list[dict[str, Any]]

_Z = 1.959964  # for 95%


def papers(inputs: Inputs, outcome: Outcome, reasons: list[list[str]]) -> Rows:
    """By rank."""
    found, accepted, sign = outcome.uncertainty, outcome.ranking.accepted, inputs.sign
    discuss = np.array([bool(own) for own in reasons])
    rank = np.argsort(outcome.ranking.order) + 1
    doubt = np.where(accepted, 1 - found.accept_probability, found.accept_probability)
    agenda = np.argsort(np.lexsort((rank, -doubt, ~discuss))) + 1
    notes = {paper: override.note for paper, override in inputs.overrides.items()}
    rows = _rows(
        {
            "rank": rank,
            "paper": [paper.id for paper in inputs.papers],
            "track": [paper.track for paper in inputs.papers],
            "decision": np.where(accepted, "accept", "reject"),
            "discuss": discuss,
            "reasons": reasons,
            "agenda": [
                int(place) if marked else None
                for place, marked in zip(agenda, discuss, strict=True)
            ],
            "override": [notes.get(paper.id) for paper in inputs.papers],
            "score_index": np.nan_to_num(outcome.score_index),
            "calibrated_index": np.nan_to_num(outcome.calibrated_index),
            **_with_interval("quality", sign * outcome.fit.quality, found.quality_spread),
            "accept_probability": found.accept_probability,
            "change_probability": outcome.change_probability,
            "review_score": _or_none(sign * inputs.reviews.arrays.means()),
            "meta_score": _or_none(sign * inputs.metas.arrays.means()),
            "reviews": inputs.reviews.arrays.counts,
            "nominations": inputs.nominations,
        }
    )
    return [rows[at] for at in outcome.ranking.order]


def reviews(inputs: Inputs, written: Written, fit: Calibration, role: Role) -> Rows:
    arrays = written.arrays
    return _rows(
        {
            "paper": [inputs.papers[at].id for at in arrays.papers.tolist()],
            "reviewer": [written.reviewers[at] for at in arrays.reviewers.tolist()],
            "role": [role] * len(arrays.papers),
            "score": inputs.sign * arrays.scores,
            "confidence": arrays.confidences,
            "dequantized": inputs.sign * fit.scores,
            "calibrated": inputs.sign * fit.calibrated,
        }
    )


def biases(inputs: Inputs, written: Written, fit: Calibration, role: Role, spread: Floats) -> Rows:
    return _rows(
        {
            "reviewer": written.reviewers,
            "role": [role] * len(written.reviewers),
            "reviews": np.bincount(written.arrays.reviewers),
            **_with_interval("bias", inputs.sign * fit.bias, spread),
        }
    )


def _with_interval(name: str, centre: Floats, spread: Floats) -> dict[str, Floats]:
    return {name: centre, f"{name}_low": centre - _Z * spread, f"{name}_high": centre + _Z * spread}


def _or_none(values: Floats) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]


def _rows(columns: Mapping[str, Any]) -> Rows:
    lists = (c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values())
    return [dict(zip(columns, values, strict=True)) for values in zip(*lists, strict=True)]
