"""Rescales a whole score matrix in place. Order is kept, and NaN stays."""

from typing import NamedTuple

import numpy as np

from peerage.shared.numerics.arrays import Floats, on_all_cores, row_blocks

AVERAGE_SCORE = 0.25  # the most that an average pair scores. A pair with no bid is worth the same.
_ROOM = 0.02  # the top of the range, into which all scores from 0.98 upwards are pressed


class Scale(NamedTuple):
    """A map from a model's outputs onto 0 to 1: `low` becomes 0, and `high` 1.

    A few very poor pairs can put all the others near 1, where they look alike and a bid outweighs
    any difference. So if `average` would be above AVERAGE_SCORE, it becomes that. The map is then
    two lines that meet there: above the average, differences keep their proportions.

    A late paper or reviewer can have outputs above `high`. A scale that `has_room` for those rises
    ever more slowly above 0.98 and never reaches 1, so that `high` becomes 0.99.
    """

    low: float
    high: float
    average: float | None = None  # Without it, the map is one line.
    has_room: bool = False

    @classmethod
    def of(cls, scores: Floats, *also: float) -> "Scale":
        """Returns the line that takes the scores, with `also`, onto 0 to 1."""
        ends = float(np.fmin.reduce(scores, axis=None)), float(np.fmax.reduce(scores, axis=None))
        low, high = min(*ends, *also), max(*ends, *also)
        return cls(low, high) if low != high else cls(low - 0.5, high + 0.5)

    def apply(self, scores: Floats) -> Floats:
        """Maps the scores in place, and returns them. Each result depends on that score alone."""
        span = self.high - self.low
        bend = 0 if self.average is None else (self.average - self.low) / span

        def rescale(rows: slice) -> None:
            part = scores[rows]
            part -= self.low
            part /= span
            np.clip(part, 0, np.inf if self.has_room else 1, out=part)
            if AVERAGE_SCORE < bend < 1:
                upper = 1 - (1 - part) * ((1 - AVERAGE_SCORE) / (1 - bend))
                np.maximum(part * (AVERAGE_SCORE / bend), upper, out=part)
            if self.has_room:
                is_high = part > 1 - _ROOM
                part[is_high] = 1 - _ROOM**2 / (part[is_high] - 1 + 2 * _ROOM)

        on_all_cores(rescale, row_blocks(scores.shape))
        return scores


def standardise(scores: Floats) -> Floats:
    """Scales to mean 0 and variance 1 over all pairs.

    Scaling each paper separately would hide the papers that no reviewer knows.
    """
    scores -= mean(scores)
    scores /= np.sqrt(mean(scores, power=2)) or 1
    return scores


def mean(scores: Floats, power: int = 1) -> float:
    """Returns the mean of a power of the scores that are not NaN."""

    def total_and_count(rows: slice) -> tuple[float, int]:
        gaps = np.isnan(scores[rows])
        known = scores[rows][~gaps] if gaps.any() else scores[rows]
        return float((known**power).sum(dtype=np.float64)), known.size

    parts = on_all_cores(total_and_count, row_blocks(scores.shape))
    return sum(total for total, _ in parts) / max(sum(count for _, count in parts), 1)
