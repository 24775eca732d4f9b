"""An assignment problem and its solution, as arrays."""

from dataclasses import dataclass, field

import numpy as np

from peerage.shared.matrix import Floats, Ints

FORBIDDEN = -np.inf


@dataclass(frozen=True)
class Problem:
    """A pair is one number, its place in the flattened matrix: paper * reviewers + reviewer."""

    scores: Floats  # (papers, reviewers); FORBIDDEN where a pair may not be chosen
    demand: Ints  # (papers,)
    min_load: Ints  # (reviewers,)
    max_load: Ints  # (reviewers,)
    kept: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # sorted pairs that must stay

    def split(self, pairs: Ints) -> tuple[Ints, Ints]:
        """The paper and the reviewer of each pair."""
        return np.divmod(pairs, self.scores.shape[1])

    def scores_of(self, pairs: Ints) -> Floats:
        return self.scores[self.split(pairs)].astype(np.float64)

    def counts(self, pairs: Ints) -> tuple[Ints, Ints]:
        """How many of the pairs each paper has, and each reviewer."""
        papers, reviewers = self.split(pairs)
        return (
            np.bincount(papers, minlength=len(self.demand)),
            np.bincount(reviewers, minlength=len(self.max_load)),
        )

    def remaining(self, pairs: Ints) -> tuple[Ints, Ints, Ints]:
        """The demand, minimum loads and maximum loads that are left beside these pairs."""
        panel, load = self.counts(pairs)
        return self.demand - panel, np.maximum(self.min_load - load, 0), self.max_load - load


@dataclass(frozen=True)
class Prices:
    """Dual values. A pair is worth choosing only if its score covers both of its prices."""

    papers: Floats
    reviewers: Floats


@dataclass(frozen=True)
class Solution:
    """If no assignment is complete, one that falls as little short as any."""

    pairs: Ints  # sorted, with the kept ones
    prices: Prices
