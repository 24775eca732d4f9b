"""Predicts a review's score from its words and pairs of words, by ridge regression."""

import numpy as np
from scipy import sparse

from peerage.shared.domain.texts import tfidf
from peerage.shared.domain.texts.sequences import Sequences
from peerage.shared.domain.texts.words import Counts, count_cells
from peerage.shared.numerics import conjugate_gradients
from peerage.shared.numerics.arrays import Floats, Ints

_COLUMNS = 2**20  # Words and pairs are hashed into these.
_PAIR_FACTOR = 1_000_003
_TEXTS_SAMPLED = 2000  # to choose the terms
_LEAST_SHARE_OF_TEXTS, _FEWEST_TEXTS = 0.01, 5  # A rarer term tells of the paper, not the verdict.
_TEXTS_LEARNED_FROM = 20_000  # at most
_PENALTY = 1.0
_TOLERANCE = 0.01


def out_of_fold(texts: Sequences, scores: Floats, folds: Ints) -> Floats:
    """Returns each score's predicted distance from the mean, learned from the other folds."""
    all_terms = tfidf.weighted(_common_terms(texts))  # (texts, terms)
    sample = np.arange(0, len(texts), len(texts) // _TEXTS_LEARNED_FROM + 1)
    terms, targets = all_terms[sample], (scores - scores.mean())[sample].astype(np.float32)
    means = np.asarray(terms.mean(axis=0), np.float32)
    is_taught = folds[sample, None] != np.arange(folds.max() + 1)  # (sample, folds)

    def predicted(weights: Floats) -> Floats:
        return np.asarray(terms @ weights - means @ weights)

    def by_term(values: Floats) -> Floats:
        taught = is_taught * values
        return np.asarray(terms.T @ taught - np.outer(means, taught.sum(axis=0)))

    weights = conjugate_gradients.solve(
        lambda weights: by_term(predicted(weights)) + _PENALTY * weights,
        by_term(targets[:, None]),
        np.asarray(terms.power(2).sum(axis=0) + _PENALTY)[:, None],
        _TOLERANCE,
    )
    by_fold = all_terms @ weights - means @ weights  # (texts, folds)
    return np.asarray(by_fold[np.arange(len(folds)), folds], float)


def _common_terms(texts: Sequences) -> Counts:
    """Counts the words and pairs that many texts have. Stop words stay, as "not" matters here."""
    sample = texts.take(np.arange(0, len(texts), len(texts) // _TEXTS_SAMPLED + 1))
    texts_with = np.bincount(
        count_cells(*_terms(sample), len(sample), _COLUMNS).indices, minlength=_COLUMNS
    )
    is_common = texts_with >= max(_FEWEST_TEXTS, _LEAST_SHARE_OF_TEXTS * len(sample))
    column_of, width, parts = np.cumsum(is_common) - 1, max(int(is_common.sum()), 1), []
    for _, batch in texts.batches():
        rows, terms = _terms(batch)
        kept = is_common[terms]
        parts.append(count_cells(rows[kept], column_of[terms[kept]], len(batch), width))
    return sparse.vstack(parts, "csr")


def _terms(texts: Sequences) -> tuple[Ints, Ints]:
    """Returns the text and the hash of every word, and of every pair of neighbouring words."""
    words, owners = texts.numbers.astype(np.int64), texts.owners()
    seconds = np.flatnonzero(owners[1:] == owners[:-1]) + 1
    pairs = (words[seconds - 1] + 1) * _PAIR_FACTOR + words[seconds]
    return np.concatenate([owners, owners[seconds]]), np.concatenate([words, pairs]) % _COLUMNS
