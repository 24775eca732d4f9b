"""Grouping the papers that lack fitting reviewers by topic, and naming each topic by its words."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from peerage.shared.api.recruiting import Gap
from peerage.shared.domain.people import Paper
from peerage.shared.domain.texts import tfidf, words
from peerage.shared.domain.texts.topics import spelled, unit_rows
from peerage.shared.domain.texts.words import Counts
from peerage.shared.numerics.arrays import Floats, Ints

_MOST_TOPICS, _WORDS, _ROUNDS = 20, 5, 10
_SAME_TOPIC = 0.4  # the cosine above which two groups are one
_NO_WORDS = "(no text)"


def gaps(papers: Sequence[Paper], open_seats: Ints) -> list[Gap]:
    """Returns the topics of the papers that have open seats, the most lacking first."""
    if not len(short := np.flatnonzero(open_seats > 0)):
        return []
    texts = [" ".join([p.title, p.title, p.abstract, p.keywords, *p.subjects]) for p in papers]
    counted = words.count_words(texts)
    vectors = tfidf.weighted(counted.counts)
    average = vectors.mean(axis=0) if counted.stems else np.zeros(0)
    groups = _groups(vectors[short], average)
    found = []
    for rows in (short[groups == group] for group in np.unique(groups)):
        weights = vectors[rows].sum(axis=0) / len(rows) - average * (len(rows) < len(papers))
        is_shared = (vectors[rows] > 0).sum(axis=0) > 1
        weights *= is_shared if is_shared.any() else 1
        stems = [counted.stems[at] for at in np.argsort(-weights)[:_WORDS] if weights[at] > 0]
        subjects = Counter(papers[row].subjects[0] for row in rows if papers[row].subjects)
        found.append(
            Gap(
                topic=", ".join(spelled(stems, [texts[row] for row in rows])) or _NO_WORDS,
                subject=max(subjects, key=subjects.__getitem__, default=""),
                seats_missing=int(open_seats[rows].sum()),
                papers=[papers[row].id for row in rows],
            )
        )
    return sorted(found, key=lambda gap: -gap.seats_missing)


def _groups(vectors: Counts, average: Floats) -> Ints:
    """Clusters by spherical k-means from seeds far apart, and then joins the groups that are alike.

    Papers without words form a group of their own.
    """
    groups = np.full(vectors.shape[0], -1)
    if not len(rows := np.flatnonzero(np.diff(vectors.indptr))):
        return groups
    vectors = vectors[rows]
    centres, nearest = [], np.zeros(len(rows))
    for _ in range(min(math.ceil(math.sqrt(len(rows))), _MOST_TOPICS)):
        centres.append(vectors[[int(nearest.argmin())]].toarray()[0])
        nearest = np.maximum(nearest, vectors @ centres[-1])
    for _ in range(_ROUNDS):
        own = (vectors @ unit_rows(np.array(centres)).T).argmax(axis=1)
        own = np.unique(own, return_inverse=True)[1]
        centres = [vectors[own == group].mean(axis=0) for group in range(own.max() + 1)]
    # What all the conference's papers have in common makes no two groups alike.
    distinctive = unit_rows((np.array(centres) - average / 2).clip(0))
    joined = connected_components(distinctive @ distinctive.T > _SAME_TOPIC, directed=False)[1]
    groups[rows] = joined[own]
    return groups
