"""Small random studies."""

import numpy as np
from scipy import sparse

from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.numerics.sparse_matrices import incidence


def random_study(seed, papers=12, sizes=(0, 1, 2, 3, 7, 4), **settings):
    rng, documents = np.random.default_rng(seed), papers + sum(sizes)
    counts = rng.poisson(0.7, (documents, 40)).astype(np.float32)
    vectors = rng.normal(size=(documents, 8)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    owned = np.split(np.arange(papers, documents), np.cumsum(sizes)[:-1])
    return Study(
        ScoringSettings(**settings),
        sparse.csr_array(counts),
        np.arange(papers),
        incidence([own.tolist() for own in owned], documents),
        full_text=False,
        load_pairs=lambda: sparse.csr_array((documents, 1), dtype=np.float32),
        load_vectors=lambda: vectors,
    )


def ratings_of(truth, share, seed):
    papers, reviewers = np.nonzero(np.random.default_rng(seed).random(truth.shape) < share)
    return Ratings(papers, reviewers, truth[papers, reviewers].astype(float))
