"""The input of every scoring model: a conference as arrays, without ids."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.texts.words import Counts
from peerage.shared.numerics.arrays import Bools, Floats, Ints, row_blocks


@dataclass(frozen=True)
class Papers:
    """All that a model needs of some papers."""

    counts: Counts  # (papers, stems)
    vectors: Floats  # (papers, dimensions); without an encoder there are no dimensions

    @cached_property
    def has_text(self) -> Bools:
        return np.diff(self.counts.indptr) > 0

    def only(self, rows: Ints) -> "Papers":
        return Papers(self.counts[rows], self.vectors[rows])


@dataclass(frozen=True)
class Archives:
    """All that a model needs of some reviewers."""

    counts: Counts  # (reviewers, stems): summed over each archive
    owned: Counts  # (reviewers, documents): 1 for each publication that has some words
    vectors: Floats  # (documents, dimensions)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.owned.indptr)

    def only(self, rows: Ints) -> "Archives":
        if np.array_equal(rows, np.arange(len(self.sizes))):
            return self
        return Archives(self.counts[rows], self.owned[rows], self.vectors)


@dataclass(frozen=True)
class Background:
    """What a pair's score takes from the whole conference.

    It is kept with a run, so that late papers and reviewers are scored like the others.
    """

    settings: ScoringSettings
    full_text: bool
    totals: Floats  # (stems,): each stem's count in all documents
    figures: dict[str, float] = field(default_factory=dict)

    def figure(self, name: str, measure: Callable[[], float]) -> float:
        """Returns a statistic of all pairs. It is measured when the whole conference is scored."""
        if name not in self.figures:
            self.figures[name] = measure()
        return self.figures[name]


class Sides(NamedTuple):
    """The arguments of a model's `compare`."""

    papers: Papers
    archives: Archives
    background: Background


def with_gaps(scores: Floats, papers: Papers, archives: Archives) -> Floats:
    """Puts NaN where a paper has no text or a reviewer no archive, and returns the scores."""
    return _with_gaps(scores, papers.has_text, archives.sizes)


def _with_gaps(scores: Floats, has_text: Bools, publications: Ints) -> Floats:
    scores[~has_text] = np.nan
    scores[:, publications == 0] = np.nan
    return scores


@dataclass(frozen=True)
class Study:
    """The word counts and embeddings of a conference's papers and reviewers' publications.

    Papers and publications are all documents, and each distinct document has one row.
    """

    settings: ScoringSettings
    counts: Counts  # (documents, stems)
    papers: Ints  # (papers,): each paper's row among the documents
    archives: Counts  # (reviewers, documents): 1 for each publication that has some words
    full_text: bool  # whether most papers have more than a title and an abstract
    load_pairs: Callable[[], Counts]  # (documents, bigrams), for a model that sets NEEDS_PAIRS
    load_vectors: Callable[[], Floats]  # (documents, dimensions)

    @cached_property
    def vectors(self) -> Floats:
        """The embeddings, (documents, dimensions). A model that reads them sets NEEDS_ENCODER."""
        return self.load_vectors()

    @cached_property
    def has_text(self) -> Bools:
        """Whether each paper has any words: (papers,)."""
        return np.asarray(np.diff(self.counts.indptr)[self.papers] > 0)

    @cached_property
    def publications(self) -> Ints:
        """How many publications with words each reviewer has: (reviewers,)."""
        return np.diff(self.archives.indptr)

    @cached_property
    def sides(self) -> Sides:
        """The papers and the archives apart, with what their scores take from all documents."""
        totals = np.zeros(self.counts.shape[1])
        for cells in row_blocks((self.counts.nnz, 1)):  # A sum in one go would copy all the counts.
            totals += np.bincount(self.counts.indices[cells], self.counts.data[cells], len(totals))
        return Sides(
            Papers(self.counts[self.papers], self.vectors[self.papers]),
            Archives(self.archives @ self.counts, self.archives, self.vectors),
            Background(self.settings, self.full_text, totals),
        )

    @property
    def has_evidence(self) -> bool:
        """Whether some paper has text, and some reviewer has an archive."""
        return bool(self.has_text.any() and self.publications.any())

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.papers), self.archives.shape[0]

    def with_gaps(self, scores: Floats) -> Floats:
        """Puts NaN where a paper has no text or a reviewer no archive, and returns the scores."""
        return _with_gaps(scores, self.has_text, self.publications)


@dataclass(frozen=True)
class Ratings:
    """Reviewers' self-assessments of expertise: the paper, the reviewer and the value of each."""

    papers: Ints
    reviewers: Ints
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def only(self, chosen: Bools) -> "Ratings":
        return Ratings(self.papers[chosen], self.reviewers[chosen], self.values[chosen])

    def pick(self, scores: Floats) -> Floats:
        """Returns the score of each rated pair."""
        return scores[self.papers, self.reviewers].astype(np.float64)
