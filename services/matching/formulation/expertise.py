"""Whether a pair is far from its reviewer's expertise, whatever they bid."""

import numpy as np

from peerage.services.matching.formulation.blend import Blend, Source, blocks_of
from peerage.services.matching.formulation.roles import Formulation
from peerage.shared.domain.affinity import SUBJECTS, TEXT
from peerage.shared.numerics.arrays import Bools, Floats, Ints

_SAMPLES, _SAMPLE_HEIGHT = 16, 8  # of papers, for a reviewer's mean


def far_pairs(formulation: Formulation, blend: Blend, pairs: Ints) -> Ints:
    """Returns those of the sorted pairs that are far by text and by subjects, as far as known.

    Such a pair fits worse than the paper's average reviewer, and no better than the reviewer's
    average paper. A pair with no evidence at all is not far.
    """
    is_known, is_far = np.zeros(len(pairs), bool), np.ones(len(pairs), bool)
    papers, reviewers = np.divmod(pairs, formulation.shape[1])
    for name in blend.sources.keys() & {TEXT, SUBJECTS} if len(pairs) else ():
        source = blend.sources[name]
        values, of_paper = np.empty(len(pairs)), np.empty(len(pairs))
        for rows, inside, cells in blocks_of(pairs, formulation.shape):
            scores = source(rows)
            values[inside] = scores.take(cells)
            of_paper[inside] = _means(scores, axis=1)[papers[inside] - rows.start]
        has_evidence: Bools = ~np.isnan(values)
        if name == SUBJECTS:
            has_evidence &= np.array([bool(p.subjects) for p in formulation.papers])[papers]
            has_evidence &= np.array([bool(m.subjects) for m in formulation.members])[reviewers]
        of_reviewer = _means(_sample(source, formulation.shape[0]), axis=0)[reviewers]
        rounding = 1e-5 * np.abs(values)
        is_low = (values < of_paper - rounding) & ~(values > of_reviewer + rounding)
        is_known |= has_evidence
        is_far &= is_low | ~has_evidence
    return pairs[is_known & is_far]


def _sample(source: Source, papers: int) -> Floats:
    if papers <= _SAMPLES * _SAMPLE_HEIGHT:
        return source(slice(0, papers))
    starts = np.linspace(0, papers - _SAMPLE_HEIGHT, _SAMPLES).astype(int).tolist()
    return np.concatenate([source(slice(start, start + _SAMPLE_HEIGHT)) for start in starts])


def _means(scores: Floats, axis: int) -> Floats:
    """Returns the means of the scores that are known, or NaN where none is."""
    known = np.count_nonzero(~np.isnan(scores), axis=axis)
    return np.where(known, np.nansum(scores, axis=axis) / np.maximum(known, 1), np.nan)
