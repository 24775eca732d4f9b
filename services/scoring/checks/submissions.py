"""What the checks of submissions' texts are given, and what several of them work out from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from peerage.services.scoring.checks import filler
from peerage.shared.domain.ids import positions
from peerage.shared.domain.texts import runs, tfidf
from peerage.shared.domain.texts.sequences import Sequences, numbered
from peerage.shared.domain.texts.words import Counts
from peerage.shared.numerics.arrays import Floats, Ints


class Submission(NamedTuple):
    id: str
    title: str
    abstract: str
    pdf: str | None = None  # the digest of its file
    body: str | None = None  # the start of the main text; None if there is no PDF that was read
    conference: str = ""  # the id, if it is in another conference

    @property
    def heading(self) -> str:
        """The title and the abstract."""
        return f"{self.title}\n\n{self.abstract}".strip()


@dataclass(frozen=True)
class Submissions:
    """Each list that it works out is of `papers`, followed by `elsewhere`."""

    papers: Sequence[Submission]  # in the order of their ids
    elsewhere: Sequence[Submission] = ()  # in the organisation's other conferences

    @cached_property
    def everywhere(self) -> list[Submission]:
        return [*self.papers, *self.elsewhere]

    @cached_property
    def abstract_filler(self) -> list[filler.Filler | None]:
        """What each paper has in place of an abstract, if it has no real one."""
        return filler.in_abstracts([(paper.title, paper.abstract) for paper in self.everywhere])

    @cached_property
    def body_filler(self) -> list[filler.Filler | None]:
        """What each PDF has in place of a main text, if it has no real one."""
        return filler.in_bodies([paper.body for paper in self.everywhere])

    @cached_property
    def abstracts(self) -> Sequences:
        """The words of each abstract. Filler has none."""
        return _own_words((paper.abstract for paper in self.everywhere), self.abstract_filler)

    def bodies(self) -> Sequences:
        """Returns the words of each main text. Filler has none."""
        return _own_words((paper.body or "" for paper in self.everywhere), self.body_filler)

    @cached_property
    def vectors(self) -> Counts:
        """The tf-idf vector of each abstract."""
        return tfidf.weighted(self.abstracts.counts())

    @cached_property
    def nearest(self) -> tuple[Ints, Floats]:
        """For each of `papers`, the paper with the closest abstract, and their cosine."""
        count = len(self.papers)
        return tfidf.nearest(self.vectors[:count], self.vectors, np.arange(count))


def _own_words(texts: Iterable[str], fillers: Sequence[filler.Filler | None]) -> Sequences:
    """Numbers the words of the texts that are not filler, less what a template gave them."""
    real = ["" if found else text for text, found in zip(texts, fillers, strict=True)]
    # Identical texts count as one writer's, so that a few copies are not taken for a template.
    number_of = positions(dict.fromkeys(real))
    writers = np.array([number_of[text] for text in real], int)
    return runs.without_boilerplate(numbered(real), writers)
