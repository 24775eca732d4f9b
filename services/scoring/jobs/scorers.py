"""Scores a few papers or reviewers of a conference, on the footing of the run that scored all."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from peerage.services.scoring.features import refitting
from peerage.services.scoring.features.packs import vocabulary_of
from peerage.services.scoring.features.student import Student, Training
from peerage.services.scoring.fitted import Fitted
from peerage.services.scoring.jobs import features, inputs
from peerage.services.scoring.jobs.late import Late
from peerage.services.scoring.models.initial import COMPARE, INITIAL
from peerage.services.scoring.models.study import Archives, Papers
from peerage.shared.domain.ids import positions
from peerage.shared.domain.texts.words import count_words
from peerage.shared.numerics.arrays import Bools, Floats, Ints
from peerage.shared.records import corpus
from peerage.shared.records.corpus import Document
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.database import Tx
from peerage.shared.storage.score_matrix import ScoreMatrix

T = TypeVar("T")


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


class _Rows(NamedTuple):
    """Some papers, and the archives that they are compared with."""

    papers: Papers
    stored: Archives  # those of the whole run
    late: Archives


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
        encoded = _encoded(work, indexes)
        vectors = _vectors(fitted.student, encoded, documents, papers.vectors.shape[1])
        rows, owned = inputs.rows_of(texts, counts)
        with ScoreMatrix.open(work.blobs, late.whole.blobs[runs.MATRIX]) as whole:
            self._row_of = positions([*whole.papers, *texts.papers])  # A late text is the later.
            self._column_of = positions([*whole.reviewers, *texts.archives])
        late_papers = Papers(counts[rows], vectors[rows])
        all_archives = archives, Archives(owned @ counts, owned, vectors)
        late_rows = _Rows(late_papers, *all_archives)
        if len(rows) and (student := fitted.student) and (training := fitted.training):
            late_rows = _with_refitted_student(late_rows, student, training, encoded, documents)
        self._stored, self._late = _Rows(papers, *all_archives), late_rows
        new_keys = late.new_keys(work.blobs)
        added = np.array([key in new_keys for key in texts.keys], float) @ counts
        # A word that the whole run dropped as a misreading has no count yet.
        totals = np.maximum(background.totals + added, 1)
        self._background = replace(background, totals=totals)
        self._compare = COMPARE[summary.model]
        self.vocabulary = vocabulary_of(counts[rows], list(column_of), self._background.totals)
        self._has_text = np.concatenate([papers.has_text, late_papers.has_text])
        self._publications = np.concatenate([own.sizes for own in all_archives])

    def _scores(self, rows: Ints, columns: Ints) -> Floats:
        scores = np.empty((len(rows), len(columns)), np.float32)
        height, width = len(self._stored.papers.vectors), len(self._stored.stored.sizes)
        for part, in_rows, own_rows in _divided(rows, height, self._stored, self._late):
            papers = part.papers.only(own_rows)
            for archives, in_columns, own in _divided(columns, width, part.stored, part.late):
                compared = self._compare(papers, archives.only(own), self._background)
                scores[np.ix_(in_rows, in_columns)] = compared
        return scores


def _divided(numbers: Ints, first_late: int, stored: T, late: T) -> Iterator[tuple[T, Bools, Ints]]:
    """Divides the numbers of rows, or of columns, between the stored part and the late part.

    Yields each part that has some, with which of the numbers it has, and their places in it.
    """
    is_late = numbers >= first_late
    for part, is_here, first in ((stored, ~is_late, 0), (late, is_late, first_late)):
        if is_here.any():
            yield part, is_here, numbers[is_here] - first


def _encoded(work: Work, indexes: features.Indexes) -> dict[str, Floats]:
    """Returns the encoder's vector of each indexed document, by its key."""
    return {
        key: vector
        for index in indexes.values()
        for key, vector in zip(index.keys, index.vectors(work.blobs), strict=True)
    }


def _vectors(
    student: Student | None, encoded: dict[str, Floats], documents: list[Document], width: int
) -> Floats:
    """Returns the documents' embeddings: the encoder's if there is one, else the student's."""
    vectors = student.embed(documents) if student else np.zeros((len(documents), width), np.float32)
    for row, document in enumerate(documents):
        vectors[row] = encoded.get(document.key, vectors[row])
    return vectors


def _with_refitted_student(
    rows: _Rows,
    student: Student,
    training: Training,
    encoded: dict[str, Floats],
    documents: list[Document],
) -> _Rows:
    """Embeds the publications again, by a student that has also been taught the late papers.

    Only their cosines with those papers are needed, so all vectors are given in a basis of the
    papers' span.
    """
    papers = [document for document in documents if document.key in encoded]
    targets = np.stack([encoded[paper.key] for paper in papers])
    student = refitting.refitted(student, training, papers, targets)
    basis, _ = np.linalg.qr(targets.T)
    stored = refitting.projected(student, training, rows.stored.vectors, basis)
    late = _vectors(student, encoded, documents, len(basis)) @ basis
    return _Rows(
        replace(rows.papers, vectors=rows.papers.vectors @ basis),
        replace(rows.stored, vectors=stored),
        replace(rows.late, vectors=late),
    )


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
