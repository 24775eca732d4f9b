"""Scores by the cosines between a paper's embedding and a reviewer's publications', pooled softly.

With g a cosine over the standard deviation of all cosines, the score is τ · ln mean exp(g / τ): the
closest publications count most, and each further one on the subject still adds. A reviewer's
highest g is first capped near their second highest, so that one planted publication gains little.
"""

from collections.abc import Iterator

import numpy as np

from peerage.services.scoring.models.study import Archives, Background, Papers, Study, with_gaps
from peerage.shared.numerics.arrays import Floats, Ints, on_all_cores, row_blocks

NEEDS_ENCODER = True

TEMPERATURE = 0.7  # τ
CAP = 1  # the most by which the highest g may exceed the second highest

_COSINES_PER_BLOCK = 2**21


def score(study: Study) -> Floats:
    return compare(*study.sides)


def compare(papers: Papers, archives: Archives, background: Background) -> Floats:
    spread = background.figure("spread of cosines", lambda: _spread(papers, archives))
    scaled = np.ascontiguousarray(papers.vectors.T / np.float32(spread))  # (dimensions, papers)
    scores = np.zeros((len(papers.vectors), len(archives.sizes)), np.float32)

    def fill(reviewers: Ints) -> None:
        places = np.arange(archives.sizes[reviewers[0]])[:, None]
        documents = archives.owned.indices[archives.owned.indptr[reviewers] + places]
        g = archives.vectors[documents.ravel()].astype(np.float32, copy=False) @ scaled
        scores[:, reviewers] = pooled(g.reshape(*documents.shape, len(scores))).T

    on_all_cores(fill, _blocks_of_one_size(archives.sizes, len(scores)))
    return with_gaps(scores, papers, archives)


def pooled(g: Floats) -> Floats:
    """Pools (publications, reviewers, papers) over its first axis. It overwrites `g`."""
    highest, others = g[0], g[1:]
    if not len(others):
        return np.asarray(highest)
    for other in others:  # Leaves the highest in `highest`, and all the rest in `others`.
        lower = np.minimum(highest, other)
        np.maximum(highest, other, out=highest)
        other[:] = lower
    second = others.max(axis=0)
    np.minimum(highest, second + CAP, out=highest)
    g -= second  # So that no exponential overflows.
    g /= TEMPERATURE
    return np.asarray(second + TEMPERATURE * np.log(np.exp(g, out=g).mean(axis=0)))


def _blocks_of_one_size(sizes: Ints, papers: int) -> Iterator[Ints]:
    """Yields blocks of reviewers who have equally many publications, and at least one."""
    publications_per_block = np.clip(_COSINES_PER_BLOCK // max(papers, 1), 256, 4096)
    for size in np.unique(sizes[sizes > 0]):
        reviewers, step = np.flatnonzero(sizes == size), max(publications_per_block // size, 1)
        yield from np.split(reviewers, range(step, len(reviewers), step))


def _spread(papers: Papers, archives: Archives) -> float:
    """Returns the standard deviation of the cosines of all papers with all publications."""
    paper_mean, paper_square = _moments(papers.vectors, np.flatnonzero(papers.has_text))
    other_mean, other_square = _moments(archives.vectors, np.unique(archives.owned.indices))
    variance = np.sum(paper_square * other_square) - (paper_mean @ other_mean) ** 2
    return float(np.sqrt(variance)) if variance > 1e-6 else 1


def _moments(vectors: Floats, rows: Ints) -> tuple[Floats, Floats]:
    """Returns the means of v and of v vᵀ, over these rows."""
    width = vectors.shape[1]
    total, square = np.zeros(width), np.zeros((width, width))
    for block in row_blocks((len(rows), width)):
        part = vectors[rows[block]]
        total += part.sum(axis=0)
        square += part.T @ part
    return total / max(len(rows), 1), square / max(len(rows), 1)
