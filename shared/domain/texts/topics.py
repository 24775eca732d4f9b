"""Grouping texts by topic, and naming each group by its words."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from peerage.shared.domain.texts import tfidf, words
from peerage.shared.domain.texts.words import Counts
from peerage.shared.numerics.arrays import Floats, Ints

_MOST_TOPICS, _DIMENSIONS, _ROUNDS, _WORDS = 24, 40, 20, 3
# A topic's name may be published, so it has no word that points to one or two texts.
_FEWEST_TEXTS_WITH_A_WORD = 3
_SAMPLED_FOR_SPELLINGS = 100


def grouped(texts: Sequence[str]) -> list[tuple[str, Ints]]:
    """Returns each topic's name and its texts' positions. The name is empty if no word fits."""
    counted = words.count_words(texts)
    common = np.flatnonzero((counted.counts > 0).sum(axis=0) >= _FEWEST_TEXTS_WITH_A_WORD)
    if len(common) < _WORDS:
        return [("", np.arange(len(texts)))]
    vectors = tfidf.weighted(counted.counts[:, common])
    count = min(round(math.sqrt(len(texts) / 2)), _MOST_TOPICS)
    group_of = np.where(np.diff(vectors.indptr), _clusters(_reduced(vectors), count), -1)
    average = vectors.mean(axis=0)
    found: list[tuple[str, Ints]] = []
    for rows in (np.flatnonzero(group_of == group) for group in np.unique(group_of)):
        own = vectors[rows]
        is_shared = (own > 0).sum(axis=0) >= _FEWEST_TEXTS_WITH_A_WORD
        weights = (own.mean(axis=0) - average * (len(rows) < len(texts))) * is_shared
        stems = [
            counted.stems[common[at]] for at in np.argsort(-weights)[:_WORDS] if weights[at] > 0
        ]
        name = ", ".join(spelled(stems, [texts[row] for row in rows[:_SAMPLED_FOR_SPELLINGS]]))
        found.append((name, rows))
    return found


def spelled(stems: Sequence[str], texts: Sequence[str]) -> list[str]:
    """Returns each stem's commonest spelling in the texts."""
    spellings = Counter(word for text in texts for word in words.split(text))
    stem_of = words.stemmed(spellings)
    commonest = {stem_of.get(word): word for word, _ in reversed(spellings.most_common())}
    return [commonest.get(stem, stem) for stem in stems]


def _reduced(vectors: Counts) -> Floats:
    """Returns unit vectors in about the space of the main singular vectors, less their mean."""
    basis = np.random.default_rng(0).normal(size=(vectors.shape[1], _DIMENSIONS))
    for _ in range(4):
        basis = np.linalg.qr(vectors.T @ (vectors @ basis))[0]
    points = vectors @ basis
    return unit_rows(points - points.mean(axis=0))


def _clusters(points: Floats, count: int) -> Ints:
    """Clusters unit vectors by k-means, from the seeds of k-means++."""
    rng = np.random.default_rng(0)
    centres = points[[rng.integers(len(points))]]
    while len(centres) < count:
        distances = (1 - (points @ centres.T).max(axis=1)).clip(1e-9) ** 2
        centres = np.vstack(
            [centres, points[rng.choice(len(points), p=distances / distances.sum())]]
        )
    for _ in range(_ROUNDS):
        group_of: Ints = (points @ centres.T).argmax(axis=1)
        centres = unit_rows(
            np.array([points[group_of == g].mean(axis=0) for g in np.unique(group_of)])
        )
    return group_of


def unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12))
