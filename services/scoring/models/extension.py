"""Scoring a few papers and reviewers, and laying their scores beside those that are there already.

A model's values are stretched onto 0 to 1 over the whole matrix, which is not at hand here. So a
sample of the unchanged papers, or reviewers, is scored with the new ones, and the line that takes
the sample's values to its stored scores takes the new ones there too.
"""

from dataclasses import replace

import numpy as np

from peerage.services.scoring.models.initial import INITIAL
from peerage.services.scoring.models.study import Study
from peerage.shared.numerics.arrays import Bools, Floats, Ints

# Their score for a pair rests on the other documents only through the frequencies of words.
MODELS = ("hybrid", "embedding", "lm", "tfidf")

_SAMPLE = 100
_LARGEST_NEW_SHARE = 0.25
_LARGEST_MISFIT = 0.02  # the root mean square, in scores from 0 to 1


def extend(model: str, study: Study, scores: Floats, papers: Bools, reviewers: Bools) -> bool:
    """Computes the scores of the new `papers` and `reviewers` in place, and returns True.

    It returns False if so much has changed that all had better be computed again.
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
    """Scores these papers by these reviewers, and stores the `new` cells if the others fit."""
    part = replace(
        study,
        papers=study.papers[rows],
        archives=study.archives[columns],
        load_vectors=lambda: study.vectors,
    )
    if not (part.has_text.any() and part.publications.any()):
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
