"""Scores by the mean of the five highest cosines between tf-idf vectors of words and bigrams."""

import numpy as np
from scipy import sparse

from peerage.services.scoring.features.words import Counts
from peerage.services.scoring.models.initial.closest import mean_of_closest
from peerage.services.scoring.models.study import Study
from peerage.shared.numerics.arrays import Floats

NEEDS_PAIRS = True


def score(study: Study) -> Floats:
    vectors = weighted(sparse.hstack([study.counts, study.load_pairs()], format="csr"))
    papers = vectors[study.papers].T.tocsr()
    return mean_of_closest(study, lambda documents: (vectors[documents] @ papers).toarray(), 5)


def weighted(counts: Counts) -> Counts:
    """Returns the tf-idf vectors: (1 + log tf) · idf, in rows of unit length."""
    documents, terms = counts.shape
    idf = 1 + np.log((1 + documents) / (1 + np.bincount(counts.indices, minlength=terms)))
    vectors = counts.copy()
    vectors.data = (1 + np.log(counts.data)) * idf.astype(np.float32)[counts.indices]
    return unit_rows(vectors)


def unit_rows(vectors: Counts) -> Counts:
    """Scales each row to unit length, in place, and returns the vectors."""
    vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(axis=1)), np.diff(vectors.indptr))
    return vectors
