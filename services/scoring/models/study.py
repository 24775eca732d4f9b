"""The input of every scoring model: a conference as arrays, without ids."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peerage.services.scoring.features.words import Counts
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.numerics.arrays import Bools, Floats, Ints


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
    load_pairs: Callable[[], Counts]  # (documents, bigrams)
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

    @property
    def has_evidence(self) -> bool:
        """Whether some paper has text, and some reviewer has an archive."""
        return bool(self.has_text.any() and self.publications.any())

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.papers), self.archives.shape[0]

    def with_gaps(self, scores: Floats) -> Floats:
        """Puts NaN where a paper has no text or a reviewer no archive, and returns the scores."""
        scores[~self.has_text] = np.nan
        scores[:, self.publications == 0] = np.nan
        return scores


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
