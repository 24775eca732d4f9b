"""Scores a reviewer by the mean similarity of their few publications closest to the paper.

Only the closest few are ever held, so memory grows with papers times reviewers, not with papers
times publications.
"""

from collections.abc import Callable

import numpy as np

from peerage.services.scoring.models.study import Study
from peerage.shared.numerics.arrays import Floats, Ints

_REVIEWERS_PER_BLOCK = 256


def mean_of_closest(study: Study, similarity: Callable[[Ints], Floats], count: int) -> Floats:
    """Returns (papers, reviewers): the mean of each pair's `count` highest similarities.

    `similarity` takes the rows of some documents, and returns a new (documents, papers) array.
    """
    archives = study.archives
    sizes = study.publications
    scores = np.empty(study.shape, np.float32)
    largest_first = np.argsort(-sizes, kind="stable")
    for start in range(0, len(sizes), _REVIEWERS_PER_BLOCK):
        block = largest_first[start : start + _REVIEWERS_PER_BLOCK]
        best = np.full((count, len(block), len(scores)), -np.inf, np.float32)
        for position in range(sizes[block[0]]):
            owners = block[sizes[block] > position]
            documents = archives.indices[archives.indptr[owners] + position]
            _insert(best[:, : len(owners)], similarity(documents))
        best[np.arange(count)[:, None] >= sizes[block]] = 0
        scores[:, block] = best.sum(axis=0).T / np.clip(sizes[block], 1, count)
    return study.with_gaps(scores)


def _insert(best: Floats, new: Floats) -> None:
    """Merges `new` into `best`, which stays sorted along its first axis, from the highest."""
    spare = np.empty_like(new)
    for held in best[:-1]:
        np.minimum(held, new, out=spare)
        np.maximum(held, new, out=held)
        new, spare = spare, new
    np.maximum(best[-1], new, out=best[-1])
