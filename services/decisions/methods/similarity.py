"""Finds near-duplicate review texts, by the cosine between their sets of word bigrams.

Comparing every text with every other is too slow, so MinHash proposes candidates. At a cosine of
0.8, it misses about one pair of texts in 100,000.
"""

import re
import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from peerage.shared.numerics.arrays import Ints

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+")
_FEWEST_PAIRS = 12  # Short reviews are alike by nature.
_BANDS, _ROWS = 32, 3
# A bigram in more than this share of the texts, and more than 20, comes from the review form.
_BOILERPLATE = 0.2


def groups(texts: Sequence[str], threshold: float, seed: int) -> list[tuple[list[int], float]]:
    """Returns each group of similar texts: their positions, and the lowest cosine linking them."""
    if not any(texts):
        return []
    sets = _pairs_of_words(texts)
    long = np.flatnonzero(np.diff(sets.indptr) >= _FEWEST_PAIRS)
    if len(long) < 2:
        return []
    sets = sets[long]
    first, second = _proposals(sets, np.random.default_rng(seed)).T
    sizes = np.diff(sets.indptr).astype(float)
    blocks = (slice(start, start + 10_000) for start in range(0, len(first) + 1, 10_000))
    shared = np.concatenate([(sets[first[b]] * sets[second[b]]).sum(axis=1) for b in blocks])
    cosines = shared / np.sqrt(sizes[first] * sizes[second])
    near = cosines >= threshold
    links = sparse.coo_array((cosines[near], (first[near], second[near])), shape=(len(long),) * 2)
    labels = connected_components(links, directed=False)[1]
    weakest = np.full(len(long), np.inf)
    np.minimum.at(weakest, labels[first[near]], cosines[near])
    linked = np.flatnonzero(np.isfinite(weakest))
    return [(long[labels == label].tolist(), float(weakest[label])) for label in linked]


def _pairs_of_words(texts: Sequence[str]) -> sparse.csr_array:
    """Returns (texts, hashed bigrams): 1 for each bigram of a text that is not boilerplate."""
    hashed = cache(lambda word: zlib.crc32(word.encode()))
    rows = [np.empty(0, np.int32)]
    for text in texts:
        words = np.array([*map(hashed, _WORD.findall(text.casefold()))], np.int64)
        pairs = np.sort((words[:-1] * 1_000_003 + words[1:]) % 2**24).astype(np.int32)
        rows.append(pairs[np.diff(pairs, prepend=-1) != 0])
    columns = np.concatenate(rows)
    ends = np.cumsum([len(row) for row in rows])
    ordinary = np.bincount(columns)[columns] <= max(20, _BOILERPLATE * len(texts))
    sets = sparse.csr_array((ordinary.astype(np.int8), columns, ends), shape=(len(texts), 2**24))
    sets.eliminate_zeros()
    return sets


def _proposals(sets: sparse.csr_array, rng: np.random.Generator) -> Ints:
    """Returns the candidate pairs of texts: (proposals, 2).

    In each MinHash band, texts with the same key are proposed in a chain, each with the next.
    """
    members = sets.indices.astype(np.uint32) * np.uint32(2654435761)
    members ^= members >> np.uint32(15)
    proposed = []
    for factors in 2 * rng.integers(2**31, size=(_BANDS, _ROWS), dtype=np.uint32) + 1:
        keys = np.zeros(sets.shape[0], np.uint64)
        for factor in factors:
            keys = keys * np.uint64(1_000_003) + np.minimum.reduceat(
                members * factor, sets.indptr[:-1]
            )
        order = np.argsort(keys, kind="stable")
        same = np.flatnonzero(np.diff(keys[order]) == 0)
        proposed.append(np.column_stack([order[same], order[same + 1]]))
    return np.unique(np.concatenate(proposed), axis=0)
