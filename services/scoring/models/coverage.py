"""Finds the papers and the reviewers whose scores rest on little or no evidence."""

from collections.abc import Iterable
from itertools import compress

import numpy as np

from peerage.services.scoring.models import scaling
from peerage.services.scoring.models.study import Study
from peerage.shared.api.expertise import Coverage
from peerage.shared.domain.ids import positions
from peerage.shared.domain.people import PairIds
from peerage.shared.numerics.arrays import Bools, Floats
from peerage.shared.storage.score_matrix import ScoreMatrix

_THIN_ARCHIVE = 2


def coverage(study: Study, matrix: ScoreMatrix, best: Floats) -> Coverage:
    """Returns the papers and the reviewers that have no evidence, or little."""
    sizes = study.publications
    unknown = study.has_text & _unknown(best, scaling.mean(matrix.scores))
    return Coverage(
        papers_without_text=list(compress(matrix.papers, ~study.has_text)),
        papers_nobody_knows=list(compress(matrix.papers, unknown)),
        reviewers_without_archive=list(compress(matrix.reviewers, sizes == 0)),
        reviewers_with_thin_archive=list(
            compress(matrix.reviewers, (sizes > 0) & (sizes <= _THIN_ARCHIVE))
        ),
    )


def best_scores(matrix: ScoreMatrix, conflicts: Iterable[PairIds]) -> Floats:
    """Returns each paper's highest score among the reviewers who have no conflict with it."""
    row_of, column_of = positions(matrix.papers), positions(matrix.reviewers)
    places = [(row_of[p], column_of[r]) for p, r in conflicts if p in row_of and r in column_of]
    rows, columns = np.array(places, int).reshape(-1, 2).T
    hidden = matrix.scores[rows, columns]
    matrix.scores[rows, columns] = np.nan
    best: Floats = np.fmax.reduce(matrix.scores, axis=1)
    matrix.scores[rows, columns] = hidden
    return best


def _unknown(best: Floats, average: float) -> Bools:
    """Returns which papers' best scores are under Tukey's lower fence, or under the average.

    Models have no common scale, so papers are compared with each other.
    """
    if np.isnan(best).all():
        return np.ones(len(best), bool)
    low, high = np.nanquantile(best, [0.25, 0.75])
    return np.asarray(~(best >= max(low - 1.5 * (high - low), average)))
