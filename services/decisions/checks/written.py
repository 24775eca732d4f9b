"""What the checks of reviews are given, and what several of them work out from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from peerage.services.decisions.methods.copying import ReviewTexts
from peerage.shared.domain.findings import Finding
from peerage.shared.domain.texts import tfidf
from peerage.shared.domain.texts.sequences import Sequences, numbered
from peerage.shared.domain.texts.words import Counts
from peerage.shared.numerics.arrays import Bools, Floats, Ints

_FEWEST_STEMS_OF_A_PAPER = 15


class PaperText(NamedTuple):
    id: str
    title: str
    abstract: str
    body: str = ""  # the start of its PDF's main text

    @property
    def heading(self) -> str:
        """The title and the abstract."""
        return f"{self.title}\n\n{self.abstract}".strip()


class Review(NamedTuple):
    paper: str
    reviewer: str
    text: str
    score: float | None = None  # higher is better

    def finding(self, evidence: str, *, is_strong: bool = False, **fields: Any) -> Finding:
        """Returns a finding on this review. Its grounds are the text, unless others are given."""
        fields = {"grounds": self.text, "text": self.text} | fields
        return Finding(
            paper=self.paper,
            reviewer=self.reviewer,
            is_strong=is_strong,
            evidence=evidence,
            **fields,
        )


class Vectors(NamedTuple):
    """Tf-idf vectors, in one vocabulary."""

    reviews: Counts
    papers: Counts


@dataclass(frozen=True)
class WrittenReviews:
    papers: Sequence[PaperText]
    reviews: Sequence[Review]  # only those with a text
    titles: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by reviewer: their archive

    @cached_property
    def texts(self) -> ReviewTexts:
        pairs = [(review.paper, review.reviewer) for review in self.reviews]
        return ReviewTexts.of(pairs, [paper.id for paper in self.papers], self._words)

    @property
    def title_words(self) -> Sequences:
        """The titles of each of `titles` in turn, in the vocabulary of `texts`."""
        return self._words.part(len(self.reviews) + len(self.papers), len(self._words))

    @cached_property
    def vectors(self) -> Vectors:
        counts = [self.texts.reviews.counts(), self.texts.papers.counts()]
        return Vectors(*tfidf.weighted_together(counts))

    def fit(self, reviews: Ints, papers: Ints) -> Floats:
        """Returns the cosine of each of these reviews with the matching paper."""
        return tfidf.cosines(self.vectors.reviews, reviews, self.vectors.papers, papers)

    @cached_property
    def own_fit(self) -> Floats:
        """The cosine of each review with its own paper."""
        return self.fit(np.arange(len(self.reviews)), self.texts.paper_of)

    @cached_property
    def is_described(self) -> Bools:
        """Whether each paper has enough text to tell what is about it."""
        return np.asarray(np.diff(self.vectors.papers.indptr) >= _FEWEST_STEMS_OF_A_PAPER)

    @cached_property
    def _words(self) -> Sequences:
        reviews = (review.text for review in self.reviews)
        # A title counts twice, as reviews repeat its words more than any others.
        papers = (f"{paper.title}\n{paper.heading}\n{paper.body}" for paper in self.papers)
        return numbered(chain(reviews, papers, *self.titles.values()))
