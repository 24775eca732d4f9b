"""TPMS's topic model: equation 1 on LDA topic proportions, averaged over each archive."""

import numpy as np

from peerage.services.scoring.models.study import Study
from peerage.shared.domain.texts.words import Counts
from peerage.shared.numerics.arrays import Floats

_SWEEPS = 300
_MOST_WORDS = 1000  # per document. A sample of this size estimates a longer document's topics well.
_AVERAGED_SWEEPS = 10


def score(study: Study) -> Floats:
    topics = proportions(study.counts, study.settings.topics, study.settings.seed)
    archives = study.archives @ topics / np.maximum(study.publications, 1)[:, None]
    return study.with_gaps(topics[study.papers] @ archives.T.astype(np.float32))


def proportions(counts: Counts, topics: int, seed: int) -> Floats:
    """Returns each document's topic proportions, (documents, topics), by Gibbs sampling.

    It uses one thread, as sampling on several is not repeatable.
    """
    import tomotopy

    rng = np.random.default_rng(seed)
    model = tomotopy.LDAModel(k=topics, seed=int(rng.integers(2**31)))
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    rows = np.flatnonzero(np.diff(counts.indptr))
    for row in rows:
        own = slice(counts.indptr[row], counts.indptr[row + 1])
        words = np.repeat(counts.indices[own], counts.data[own].astype(int))
        model.add_doc(names[rng.permutation(words)[:_MOST_WORDS]].tolist())
    model.train(_SWEEPS, workers=1)
    sums = np.zeros((counts.shape[0], topics), np.float32)
    for _ in range(_AVERAGED_SWEEPS):
        model.train(3, workers=1)
        sums[rows] += [document.get_topic_dist() for document in model.docs]
    return sums / _AVERAGED_SWEEPS
