"""Incremental scoring: adds a few new papers and reviewers to a stored score matrix.

Stored scores were rescaled to the range 0 to 1 over the whole matrix, whose raw values are gone. So
a sample of unchanged papers or reviewers is scored along with the new ones. A line is fitted from
the sample's raw values to its stored scores, and applied to the new values.
"""

from dataclasses import replace

import numpy as np

from peerage.services.scoring.models.initial import INITIAL
from peerage.services.scoring.models.study import Study
from peerage.shared.numerics.arrays import Bools, Floats, Ints

# In these models, a pair's score depends on other documents only through word frequencies.
MODELS = ("hybrid", "embedding", "lm", "tfidf")

_SAMPLE = 100
_LARGEST_NEW_SHARE = 0.25
_LARGEST_MISFIT = 0.02  # the fitted line's root mean square error, in scores from 0 to 1


def extend(model: str, study: Study, scores: Floats, papers: Bools, reviewers: Bools) -> bool:
    """Fills in the scores of the new `papers` and `reviewers`, and returns whether it could.

    It returns False if so much has changed that the whole matrix should be computed again.
    """
    if max(papers.mean(), reviewers.mean()) > _LARGEST_NEW_SHARE:
        return False
    scores[papers] = scores[:, reviewers] = np.nan
    rng = np.random.default_rng(study.settings.seed)
    all_rows, all_columns = (np.arange(size) for size in study.shape)
    if papers.any():
        rows = _with_sample(papers, study.has_text, rng)
        if not _fill(model, study, scores, rows, all_columns, papers[rows, None]):
            return False
    if reviewers.any():
        columns = _with_sample(reviewers, study.publications > 0, rng)
        return _fill(model, study, scores, all_rows, columns, reviewers[None, columns])
    return True


def _with_sample(is_new: Bools, has_evidence: Bools, rng: np.random.Generator) -> Ints:
    sample = rng.permutation(np.flatnonzero(has_evidence & ~is_new))[:_SAMPLE]
    return np.sort(np.concatenate([np.flatnonzero(is_new), sample]))


def _fill(model: str, study: Study, scores: Floats, rows: Ints, columns: Ints, new: Bools) -> bool:
    """Scores a submatrix, and stores its `new` cells if a line fits the old cells well enough."""
    part = replace(
        study,
        papers=study.papers[rows],
        archives=study.archives[columns],
        load_vectors=lambda: study.vectors,
    )
    if not part.has_evidence:
        return False
    values, stored = INITIAL[model](part), scores[np.ix_(rows, columns)]
    known = np.isfinite(stored) & np.isfinite(values)
    x, y = values[known].astype(np.float64), stored[known]
    if len(x) < 3 or not x.std():
        return False
    slope = np.mean((x - x.mean()) * y) / x.var()
    intercept = y.mean() - slope * x.mean()
    if np.sqrt(np.mean((intercept + slope * x - y) ** 2)) > _LARGEST_MISFIT:
        return False
    scores[np.ix_(rows, columns)] = np.where(new, (intercept + slope * values).clip(0, 1), stored)
    return True
