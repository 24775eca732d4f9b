"""Scores that were computed elsewhere, on whatever scale, as sources of a blend."""

import math
from collections import defaultdict

import numpy as np

from peerage.services.matching.formulation.blend import Shape, Source
from peerage.services.matching.formulation.roles import Formulation
from peerage.shared.numerics.arrays import Floats
from peerage.shared.storage.score_matrix import ScoreMatrix

Bounds = tuple[float, float]  # the ends of a source's scale

UNIT: Bounds = 0, 1

_MOST_KEPT = 64
_bounds_by_blob: dict[str, Bounds] = {}


def bounds(blob: str, matrix: ScoreMatrix) -> Bounds:
    """Returns the ends of a matrix's scale. Finding them reads it whole, so they are kept."""
    if (found := _bounds_by_blob.get(blob)) is None:
        if len(_bounds_by_blob) >= _MOST_KEPT:
            _bounds_by_blob.clear()
        found = _bounds_by_blob[blob] = scale_of(*matrix.bounds())
    return found


def scale_of(lowest: float, highest: float) -> Bounds:
    """Returns 0 to 1, 10, 100 and so on if the scores fill most of that; or else their range."""
    if lowest >= 0 and highest <= 1:
        return UNIT
    if lowest == highest:
        return min(lowest, 0), max(highest, 0)
    power = 10.0 ** math.ceil(math.log10(highest)) if highest > 0 else 0
    return (0, power) if 0 <= lowest < 0.4 * power and highest > 0.6 * power else (lowest, highest)


def from_0_to_1(source: Source, scale: Bounds) -> Source:
    low, high = scale
    return source if scale == UNIT else lambda rows: (source(rows) - low) / (high - low)


def lowest_where_unknown(source: Source, lowest: float) -> Source:
    return lambda rows: np.nan_to_num(source(rows), nan=lowest)


def nothing_known(shape: Shape) -> Source:
    return lambda rows: np.full((rows.stop - rows.start, shape[1]), np.nan, np.float32)


def with_ratings(source: Source, scale: Bounds, formulation: Formulation) -> Source:
    """Returns the source with each self-assessment, on its scale, in place of that pair's score."""
    low, high = scale
    by_row: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for (paper, reviewer), share in formulation.snapshot.ratings.items():
        if paper in formulation.row_of and reviewer in formulation.column_of:
            row, column = formulation.row_of[paper], formulation.column_of[reviewer]
            by_row[row][column] = low + share * (high - low)

    def rated(rows: slice) -> Floats:
        scores = source(rows)
        for row in range(rows.start, rows.stop):
            if own := by_row.get(row):
                scores[row - rows.start, list(own)] = list(own.values())
        return scores

    return rated
