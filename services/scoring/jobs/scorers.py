"""Scores a few papers or reviewers of a conference, on the footing of the run that scored all."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from peerage.services.scoring.features.packs import vocabulary_of
from peerage.services.scoring.features.words import count_words
from peerage.services.scoring.fitted import Fitted
from peerage.services.scoring.jobs import features, inputs
from peerage.services.scoring.jobs.late import Late
from peerage.services.scoring.models.initial import COMPARE, INITIAL
from peerage.services.scoring.models.study import Archives, Papers
from peerage.shared.domain.ids import positions
from peerage.shared.numerics.arrays import Bools, Floats, Ints
from peerage.shared.records import corpus
from peerage.shared.records.corpus import Document
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.database import Tx
from peerage.shared.storage.score_matrix import ScoreMatrix


class Scorer(ABC):
    """Gives a model's raw outputs for any of today's papers and reviewers."""

    vocabulary: bytes  # of the late papers
    _row_of: dict[str, int]
    _column_of: dict[str, int]
    _has_text: Bools  # by row
    _publications: Ints  # by column

    def scores(self, papers: Sequence[str], reviewers: Sequence[str]) -> Floats:
        """Returns a new array: (papers, reviewers)."""
        if not (papers and reviewers):
            return np.empty((len(papers), len(reviewers)), np.float32)
        return self._scores(self._rows(papers), self._columns(reviewers))

    def has_text(self, papers: Sequence[str]) -> Bools:
        return self._has_text[self._rows(papers)]

    def publications(self, reviewers: Sequence[str]) -> Ints:
        return self._publications[self._columns(reviewers)]

    @abstractmethod
    def _scores(self, rows: Ints, columns: Ints) -> Floats: ...

    def _rows(self, papers: Iterable[str]) -> Ints:
        return np.array([self._row_of[paper] for paper in papers], int)

    def _columns(self, reviewers: Iterable[str]) -> Ints:
        return np.array([self._column_of[reviewer] for reviewer in reviewers], int)


class FromFitted(Scorer):
    """Reads only the late documents, and takes all else from what the whole run fitted."""

    def __init__(
        self, tx: Tx, work: Work, late: Late, fitted: Fitted, indexes: features.Indexes
    ) -> None:
        texts, summary = late.texts, late.whole.summary
        read = corpus.documents(tx, work.scope, texts.sources(texts.keys))
        documents = sorted(read, key=lambda document: document.key)
        column_of = positions(fitted.stems)
        words = count_words(corpus.full_text(tx, work.scope, document) for document in documents)
        words = inputs.without_misreadings(words, texts.keys, known=column_of)
        columns = np.array([column_of.setdefault(s, len(column_of)) for s in words.stems], np.int32)
        cells = words.counts.data, columns[words.counts.indices], words.counts.indptr
        counts = sparse.csr_array(cells, shape=(len(documents), len(column_of)))

        papers, archives, background = fitted.sides(summary.settings, len(column_of))
        vectors = _vectors(work, fitted, indexes, documents, papers.vectors.shape[1])
        rows, owned = inputs.rows_of(texts, counts)
        with ScoreMatrix.open(work.blobs, late.whole.blobs[runs.MATRIX]) as whole:
            self._row_of = positions([*whole.papers, *texts.papers])  # A late text is the later.
            self._column_of = positions([*whole.reviewers, *texts.archives])
        self._papers = Papers(
            sparse.vstack([papers.counts, counts[rows]], "csr"),
            np.concatenate([papers.vectors, vectors[rows]]),
        )
        self._stored, self._late = archives, Archives(owned @ counts, owned, vectors)
        new_keys = late.new_keys(work.blobs)
        added = np.array([key in new_keys for key in texts.keys], float) @ counts
        # A word that the whole run dropped as a misreading has no count yet.
        totals = np.maximum(background.totals + added, 1)
        self._background = replace(background, totals=totals)
        self._compare = COMPARE[summary.model]
        self.vocabulary = vocabulary_of(counts[rows], list(column_of), self._background.totals)
        self._has_text = self._papers.has_text
        self._publications = np.concatenate([self._stored.sizes, self._late.sizes])

    def _scores(self, rows: Ints, columns: Ints) -> Floats:
        scores, papers = np.empty((len(rows), len(columns)), np.float32), self._papers.only(rows)
        for first, archives in ((0, self._stored), (len(self._stored.sizes), self._late)):
            is_here = (first <= columns) & (columns < first + len(archives.sizes))
            if is_here.any():
                chosen = archives.only(columns[is_here] - first)
                scores[:, is_here] = self._compare(papers, chosen, self._background)
        return scores


def _vectors(
    work: Work, fitted: Fitted, indexes: features.Indexes, documents: list[Document], width: int
) -> Floats:
    """Returns the documents' embeddings: the encoder's if they are indexed, else the student's."""
    vectors = np.zeros((len(documents), width), np.float32)
    if student := fitted.student:
        vectors = student.embed(documents)
    row_of = positions(document.key for document in documents)
    for index in indexes.values():
        if index.keys:
            vectors[[row_of[key] for key in index.keys]] = index.vectors(work.blobs)
    return vectors


class FromStudy(Scorer):
    """Has the features of all documents, for a model that cannot do without them."""

    def __init__(self, model: str, loaded: inputs.Inputs, late: Late) -> None:
        self._model, self._study, texts = model, loaded.study, loaded.records.corpus
        self._row_of, self._column_of = positions(texts.papers), positions(texts.archives)
        papers, _, background = self._study.sides
        late_counts = papers.counts[self._rows(late.texts.papers)]
        self.vocabulary = vocabulary_of(late_counts, loaded.stems, background.totals)
        self._has_text, self._publications = self._study.has_text, self._study.publications

    def _scores(self, rows: Ints, columns: Ints) -> Floats:
        whole = self._study
        part = replace(whole, papers=whole.papers[rows], archives=whole.archives[columns])
        return INITIAL[self._model](part)
