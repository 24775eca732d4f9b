"""A reward for each of a paper's subjects that somebody on its panel has."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from peerage.services.matching.solvers.pairs import joined, merged, of_papers
from peerage.shared.numerics.arrays import Bools, Ints

COVERAGE = "cover_subjects"


@dataclass(frozen=True)
class Coverage:
    """A need is a paper and one of its subjects: paper * subjects + subject."""

    needs: Ints  # sorted
    knows: Bools  # (subjects, reviewers)
    reward: float

    @cached_property
    def subjects(self) -> int:
        return len(self.knows)

    def meeting(self, pairs: Ints) -> tuple[Ints, Ints]:
        """Returns a position in `pairs` and a need, for every need that each pair meets."""
        papers, reviewers = np.divmod(pairs, self.knows.shape[1])
        at, need = joined(papers, self.needs // self.subjects)
        meets = self.knows[self.needs[need] % self.subjects, reviewers[at]]
        return at[meets], self.needs[need[meets]]

    def met(self, pairs: Ints) -> Ints:
        return merged(self.meeting(pairs)[1])

    def unmet(self, pairs: Ints) -> Ints:
        return np.setdiff1d(self.needs, self.met(pairs), assume_unique=True)

    def part(self, papers: Ints) -> Self:
        return replace(self, needs=of_papers(self.needs, papers, self.subjects))
