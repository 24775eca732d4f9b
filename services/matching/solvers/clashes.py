"""Rules that forbid choosing all of some set of pairs. Such a set is called a clash.

In arrays, a clash is a row of pairs in descending order, padded with NOBODY.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Self

import numpy as np

from peerage.services.matching.solvers.pairs import joined, merged, occurrences, of_papers
from peerage.shared.numerics.arrays import Bools, Ints

NOBODY = -1


@dataclass(frozen=True)
class Separation:
    """A rule that keeps couples of reviewers off the same panel."""

    name: str
    reviewers: Ints  # (couples, 2); each couple once, with the lower number first
    price: float = inf  # the penalty for each breach

    def among(self, pairs: Ints, width: int) -> Ints:
        """Returns every clash among the pairs: (clashes, 2)."""
        at, couple = joined(pairs % width, self.reviewers[:, 0])
        others = pairs[at] // width * width + self.reviewers[couple, 1]
        return np.column_stack([others, pairs[at]])[occurrences(others, pairs) > 0]

    def couples(self, pairs: Ints, width: int) -> Ints:
        """Returns the clashes of two pairs, which here are all the clashes."""
        return self.among(pairs, width)

    def barred(self, pairs: Ints, papers: Ints, width: int) -> Ints:
        """Returns the pairs of these papers that would clash with `pairs`."""
        rows, columns = np.divmod(pairs[np.isin(pairs // width, papers)], width)
        at, couple = joined(columns, self.reviewers.ravel())
        return merged(rows[at] * width + self.reviewers[:, ::-1].ravel()[couple])

    def part(self, papers: Ints, others: Ints, width: int) -> Self:
        return self


@dataclass(frozen=True)
class Rings:
    """A rule against rings of reviewers, in which each reviews a paper written by the next.

    A link leads from a reviewer to each author of a paper that they review. A ring that passes
    through a paper twice contains a shorter ring, and is not counted.
    """

    name: str
    authors: Ints  # sorted pairs of a paper and its author
    longest: int = 2  # the most reviewers in a ring that counts, up to 4
    price: float = inf  # the penalty for each ring
    # The links that papers outside the problem add: (links, 2).
    given: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))

    def among(self, pairs: Ints, width: int) -> Ints:
        """Returns every clash among the pairs: (clashes, longest)."""
        links = self.links(pairs, width)
        clashes = []
        for cycles in links.cycles(self.longest):
            members = -np.sort(-links.pairs[cycles], axis=1)
            is_real = (members[:, 0] != NOBODY) & _all_differ(members // width)
            padding = (0, 0), (0, self.longest - cycles.shape[1])
            clashes.append(np.pad(members[is_real], padding, constant_values=NOBODY))
        return np.unique(np.concatenate(clashes), axis=0)

    def couples(self, pairs: Ints, width: int) -> Ints:
        """Returns the rings of two reviewers, which are few enough to list for any candidates."""
        return Rings(self.name, self.authors).among(pairs, width)

    def barred(self, pairs: Ints, papers: Ints, width: int) -> Ints:
        """Returns the pairs of these papers that would close a ring with `pairs`."""
        links = self.links(pairs, width)
        reached = authors = self.authors[np.isin(self.authors // width, papers)]
        for _ in range(self.longest - 1):
            at, link = joined(reached % width, links.tails)
            reached = merged(reached, reached[at] // width * width + links.heads[link])
        return np.setdiff1d(reached, authors, assume_unique=True)

    def part(self, papers: Ints, others: Ints, width: int) -> Self:
        """Returns the rule for these sorted papers alone, given the other papers' pairs."""
        links = self.links(others, width)
        given = np.column_stack([links.tails, links.heads])
        return replace(self, authors=of_papers(self.authors, papers, width), given=given)

    def links(self, pairs: Ints, width: int) -> "Links":
        at, wrote = joined(pairs // width, self.authors // width)
        tails = np.concatenate([pairs[at] % width, self.given[:, 0]])
        heads = np.concatenate([self.authors[wrote] % width, self.given[:, 1]])
        by = np.concatenate([pairs[at], np.full(len(self.given), NOBODY)])
        is_link = tails != heads
        return Links(tails[is_link], heads[is_link], by[is_link], width)


ClashRule = Separation | Rings


@dataclass(frozen=True)
class Links:
    """The directed graph of who reviews whom, with the pair that causes each link."""

    tails: Ints
    heads: Ints
    pairs: Ints
    width: int

    def cycles(self, longest: int) -> Iterator[Ints]:
        """Yields for each length its cycles, as (cycles, length) links from the lowest reviewer.

        A cycle is found by joining a path out and a path back, each of one or two links.
        """
        for length in range(2, longest + 1):
            out, back = (self._two_steps if n == 2 else self._one_step for n in _halves(length))
            out = out[(self.heads[out] > self.tails[out[:, :1]]).all(axis=1)]
            back = back[(self.tails[back] > self.heads[back[:, -1:]]).all(axis=1)]
            first, second = joined(
                self.tails[out[:, 0]] * self.width + self.heads[out[:, -1]],
                self.heads[back[:, -1]] * self.width + self.tails[back[:, 0]],
            )
            cycles = np.hstack([out[first], back[second]])
            yield cycles[_all_differ(self.tails[cycles])]

    @property
    def _one_step(self) -> Ints:
        return np.arange(len(self.tails))[:, None]

    @cached_property
    def _two_steps(self) -> Ints:
        return np.column_stack(joined(self.heads, self.tails))


def _halves(length: int) -> tuple[int, int]:
    return length - length // 2, length // 2


def _all_differ(rows: Ints) -> Bools:
    """Returns which rows repeat no value, NOBODY aside."""
    rows = np.sort(rows, axis=1)
    return np.asarray(((np.diff(rows, axis=1) != 0) | (rows[:, 1:] == NOBODY)).all(axis=1))
