"""Tf-idf vectors of texts, whose dot products are cosines."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from peerage.shared.domain.texts.words import Counts
from peerage.shared.numerics.arrays import Floats, Ints

_TERMS_PER_QUERY, _TEXTS_PER_TERM, _COMPARED_IN_FULL = 24, 32, 5
_ROWS_PER_BLOCK = 2000


def weighted(counts: Counts) -> Counts:
    """Returns the tf-idf vectors: (1 + log tf) · idf, in rows of unit length."""
    return weighted_together([counts])[0]


def weighted_together(parts: Sequence[Counts]) -> list[Counts]:
    """Returns the tf-idf vectors of each part of one corpus."""
    documents, terms = sum(part.shape[0] for part in parts), parts[0].shape[1]
    having = sum(np.bincount(part.indices, minlength=terms) for part in parts)
    idf = (1 + np.log((1 + documents) / (1 + having))).astype(np.float32)
    vectors = [part.copy() for part in parts]
    for each in vectors:
        np.log(each.data, out=each.data)
        each.data += 1
        each.data *= idf[each.indices]
    return [unit_rows(each) for each in vectors]


def unit_rows(vectors: Counts) -> Counts:
    """Scales each row to unit length, in place, and returns the vectors."""
    vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(axis=1)), np.diff(vectors.indptr))
    return vectors


def cosines(first: Counts, rows: Ints, second: Counts, other_rows: Ints) -> Floats:
    """Returns the cosine of each of some rows of `first` with the matching row of `second`."""
    found = np.zeros(len(rows))
    for block in _blocks(len(rows)):
        found[block] = (first[rows[block]] * second[other_rows[block]]).sum(axis=1)
    return found


def nearest(queries: Counts, texts: Counts, own: Ints) -> tuple[Ints, Floats]:
    """Returns the text nearest to each query, other than its `own`, and their cosine.

    Comparing all with all would take quadratic time. So only a query's weightiest terms propose
    texts, each term only the texts in which it weighs most, and the best few are compared in full.
    A query for which nothing is proposed gets -1, and a cosine of 0.
    """
    postings = heaviest(texts.T.tocsr(), _TEXTS_PER_TERM)  # (terms, texts)
    found, best = np.full(len(own), -1), np.zeros(len(own))
    for block in _blocks(len(own)):
        proposals = heaviest(queries[block], _TERMS_PER_QUERY) @ postings
        rows, columns = heaviest(proposals, _COMPARED_IN_FULL + 1).nonzero()
        rows = rows + block.start
        is_other = columns != own[rows]
        rows, columns = rows[is_other], columns[is_other]
        exact = cosines(queries, rows, texts, columns)
        order = np.lexsort((columns, -exact, rows))
        firsts = order[np.diff(rows[order], prepend=-1) != 0]
        found[rows[firsts]], best[rows[firsts]] = columns[firsts], exact[firsts]
    return found, best


def heaviest(matrix: Counts, count: int) -> Counts:
    """Returns a matrix with only the `count` largest of each row's positive values."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    # The bits of a positive float sort as the float does, so one sort orders rows and values.
    values = matrix.data.astype(np.float32).view(np.int32)
    order = np.argsort((rows << 32) - values)
    kept = order[np.arange(len(order)) - matrix.indptr[rows] < count]
    cells = rows[kept], matrix.indices[kept]
    return sparse.csr_array((matrix.data[kept], cells), shape=matrix.shape)


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _ROWS_PER_BLOCK) for start in range(0, count, _ROWS_PER_BLOCK)]
