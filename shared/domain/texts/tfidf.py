"""Tf-idf vectors of texts, whose dot products are cosines."""

import numpy as np

from peerage.shared.domain.texts.words import Counts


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
