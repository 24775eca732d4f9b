"""Sequences of words, shared runs, and the search for the nearest text."""

import numpy as np
import pytest

from peerage.shared.domain.texts import runs, tfidf
from peerage.shared.domain.texts.sequences import numbered
from peerage.shared.domain.texts.words import count_words, words_in
from tests.shared.domain.texts import invented

ODD = ["It’s the 2nd “ﬁne”—résumé, a b", "", 'it\'s THE 2nd "fine"-Résumé', "深度学习 is fun", "?"]


def test_typography_changes_no_word():
    texts = numbered(ODD)
    assert texts.lengths.tolist() == [len(words_in(text)) for text in ODD]
    assert texts[0].tolist() == texts[2].tolist() == [0, 1, 2, 3, 4]


def test_the_counts_are_those_of_scoring():
    texts = [*ODD, *(invented.abstract(paper % 7) for paper in range(450))]
    ours, theirs = numbered(texts).counts(), count_words(texts).counts
    assert ((ours @ ours.T) != (theirs @ theirs.T)).nnz == 0


def test_a_run_covers_its_words_and_does_not_span_two_texts():
    texts = numbered(["xx aa bb cc dd ee yy ff gg hh", "aa bb cc dd ee zz ff gg hh", "ii jj"])
    shared = runs.runs_in(texts, 0).words_in(runs.runs_in(texts, 1))
    assert np.flatnonzero(shared).tolist() == [1, 2, 3, 4, 5]
    assert not len(runs.repeats(numbered(["aa bb cc", "dd ee", "aa bb cc", "dd ee"])).texts)


def test_many_copies_make_as_many_pairs_with_the_lowest_rank():
    texts = numbered([invented.abstract(0)] * 500)
    pairs = runs.proposals(texts, runs.repeats(texts), np.arange(500)[::-1])
    assert pairs == [(499, copy) for copy in range(499)]


def test_the_nearest_text_is_that_of_comparing_all():
    texts = [invented.text(paper // 2, 100, paper) for paper in range(120)]
    vectors = tfidf.weighted(numbered([*texts, ""]).counts())
    found, cosines = tfidf.nearest(vectors, vectors, np.arange(121))
    everything = (vectors @ vectors.T).toarray() - np.eye(121)
    assert found.tolist() == [*everything.argmax(axis=1)[:120], -1]
    assert cosines == pytest.approx(everything.max(axis=1), abs=1e-5)
