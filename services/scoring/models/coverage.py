"""Finds the papers and the reviewers whose scores rest on little or no evidence."""

from collections.abc import Container, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from peerage.shared.api.expertise import Coverage
from peerage.shared.domain.people import PairIds
from peerage.shared.numerics.arrays import Bools, Floats, Ints, row_blocks
from peerage.shared.storage.score_matrix import ScoreMatrix

_THIN_ARCHIVE = 2


class Evidence(NamedTuple):
    """What the scores of each paper and of each reviewer rest on, in their matrix's order."""

    has_text: Bools  # (papers,)
    best: Floats  # (papers,): the highest score among the reviewers who have no conflict
    publications: Ints  # (reviewers,)


def coverage(matrix: ScoreMatrix, evidence: Evidence, mean_score: float) -> Coverage:
    """Returns the papers and the reviewers that have no evidence, or little."""
    has_text, best, sizes = evidence
    return Coverage(
        papers_without_text=list(compress(matrix.papers, ~has_text)),
        papers_nobody_knows=list(compress(matrix.papers, has_text & _unknown(best, mean_score))),
        reviewers_without_archive=list(compress(matrix.reviewers, sizes == 0)),
        reviewers_with_thin_archive=list(
            compress(matrix.reviewers, (sizes > 0) & (sizes <= _THIN_ARCHIVE))
        ),
    )


def best_scores(
    matrix: ScoreMatrix, papers: Sequence[str], conflicts: Container[PairIds]
) -> Floats:
    """Returns these papers' highest scores among the reviewers who have no conflict with them."""
    read, best = matrix.aligned(papers, matrix.reviewers), np.empty(len(papers), np.float32)
    for rows in row_blocks((len(papers), len(matrix.reviewers))):
        block = read(rows)
        np.copyto(block, -np.inf, where=np.isnan(block))
        for row, scores in enumerate(block, rows.start):
            top = scores.argmax()
            while scores[top] > -np.inf and (papers[row], matrix.reviewers[top]) in conflicts:
                scores[top] = -np.inf
                top = scores.argmax()
            best[row] = scores[top] if scores[top] > -np.inf else np.nan
    return best


def _unknown(best: Floats, average: float) -> Bools:
    """Returns which papers' best scores are under Tukey's lower fence, or under the average.

    Models have no common scale, so papers are compared with each other.
    """
    if np.isnan(best).all():
        return np.ones(len(best), bool)
    low, high = np.nanquantile(best, [0.25, 0.75])
    return np.asarray(~(best >= max(low - 1.5 * (high - low), average)))
