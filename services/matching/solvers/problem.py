"""An assignment problem and its solution, as arrays.

A pair is one number, its place in the flattened matrix: paper * reviewers + reviewer.
"""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from peerage.shared.numerics.arrays import Bools, Floats, Ints

FORBIDDEN = -np.inf
MUTUAL = "no_mutual_reviewing"


def no_pairs() -> Ints:
    return np.empty(0, np.int64)


def merged(*sets: Ints) -> Ints:
    """Returns the union, sorted. Sorting is several times faster here than numpy's hashing."""
    pairs = np.sort(np.concatenate(sets))
    return np.asarray(pairs[np.diff(pairs, prepend=-1) != 0])


def occurrences(values: Ints, among: Ints) -> Ints:
    """Returns how often each of `values` occurs in `among`."""
    among = np.sort(among)
    return np.searchsorted(among, values, "right") - np.searchsorted(among, values)


@dataclass(frozen=True)
class Quota:
    """A limit on how many reviewers of any one class a paper may have.

    A group's maximum has one class. Its minimum is a maximum on everyone else. Distinct
    institutions are a class each. A cell is a paper and a class: paper * width + class.
    """

    name: str
    classes: Ints  # (reviewers,); -1 for none
    most: Ints  # (papers,)

    @cached_property
    def width(self) -> int:
        """How many classes there are."""
        return int(self.classes.max(initial=0)) + 1

    def cells(self, pairs: Ints) -> Ints:
        """Returns the cell of each pair, or -1 if its reviewer is in no class."""
        papers, reviewers = np.divmod(pairs, len(self.classes))
        classes = self.classes[reviewers]
        return np.where(classes >= 0, papers * self.width + classes, -1)

    def room(self, cells: Ints, taken: Ints) -> Ints:
        """Returns how many more each of these cells may have beside the pairs `taken`."""
        left: Ints = self.most[cells // self.width] - occurrences(cells, self.cells(taken))
        return left.clip(0)


@dataclass(frozen=True)
class Floors:
    """Levels that papers' sums should reach.

    Each weight times how far a paper's sum is below its level is taken off the objective.
    """

    levels: Floats  # (floors, papers), from the highest
    weights: Floats  # (floors,); infinite for one that must hold

    @property
    def hard(self) -> bool:
        return bool(np.isinf(self.weights).any())

    def cost(self, sums: Floats) -> Floats:
        """Returns what is taken off the objective for each paper: (papers,)."""
        below = self.levels - sums
        below[below < 1e-9 * (1 + np.abs(self.levels))] = 0
        return np.asarray((np.where(below > 0, self.weights[:, None], 0) * below).sum(axis=0))


@dataclass(frozen=True)
class Problem:
    """The scores, and the rules that an assignment must keep.

    Pairs that must stay may break a quota or review each other. No others may join in that.
    """

    scores: Floats  # (papers, reviewers); FORBIDDEN where a pair may not be chosen
    demand: Ints  # (papers,)
    min_load: Ints  # (reviewers,)
    max_load: Ints  # (reviewers,)
    kept: Ints = field(default_factory=no_pairs)  # sorted pairs that must stay
    quotas: tuple[Quota, ...] = ()
    authors: Ints = field(default_factory=no_pairs)  # sorted; if any, no mutual reviewing
    floors: Floors | None = None
    cap: Fraction = Fraction(1)  # on the probability of a pair

    @property
    def is_flow(self) -> bool:
        """Whether a network can express it: its only rules are quotas that share no reviewer."""
        overlap = np.sum([quota.classes >= 0 for quota in self.quotas], axis=0).max(initial=0) > 1
        return not (overlap or len(self.authors) or self.floors)

    @property
    def rules(self) -> list[str]:
        """The names of the rules on panels."""
        names = [quota.name for quota in self.quotas]
        if len(self.authors):
            names.append(MUTUAL)
        return names

    def with_only(self, *rules: str) -> "Problem":
        """Returns the problem with only these rules, and with no floors and no cap."""
        return replace(
            self,
            quotas=tuple(quota for quota in self.quotas if quota.name in rules),
            authors=self.authors if MUTUAL in rules else no_pairs(),
            floors=None,
            cap=Fraction(1),
        )

    def part(self, papers: Ints, others: Ints) -> "Problem":
        """Returns the problem of these sorted papers alone, given the rest's pairs, `others`."""
        scores = self.scores[papers]
        width = len(self.max_load)

        def inside(pairs: Ints) -> Ints:
            rows, columns = self.split(pairs[np.isin(pairs // width, papers)])
            return np.searchsorted(papers, rows) * width + columns

        scores.flat[np.setdiff1d(inside(self.mirrors(others)[1]), inside(self.kept))] = FORBIDDEN
        return Problem(
            scores,
            self.demand[papers],
            *self.remaining(others)[1:],
            kept=inside(self.kept),
            quotas=tuple(replace(quota, most=quota.most[papers]) for quota in self.quotas),
            authors=inside(self.authors),
            floors=self.floors and replace(self.floors, levels=self.floors.levels[:, papers]),
        )

    def split(self, pairs: Ints) -> tuple[Ints, Ints]:
        """Returns the paper and the reviewer of each pair."""
        return np.divmod(pairs, len(self.max_load))

    def scores_of(self, pairs: Ints) -> Floats:
        return self.scores[self.split(pairs)].astype(np.float64)

    def sums(self, pairs: Ints) -> Floats:
        """Returns each paper's sum of the scores of these pairs: (papers,)."""
        sums = np.bincount(self.split(pairs)[0], self.scores_of(pairs), len(self.demand))
        return sums.astype(np.float64)

    def counts(self, pairs: Ints) -> tuple[Ints, Ints]:
        """Returns how many of the pairs each paper has, and each reviewer."""
        papers, reviewers = self.split(pairs)
        return (
            np.bincount(papers, minlength=len(self.demand)),
            np.bincount(reviewers, minlength=len(self.max_load)),
        )

    def remaining(self, pairs: Ints) -> tuple[Ints, Ints, Ints]:
        """Returns the demand, minimum loads and maximum loads that are left beside these pairs."""
        panel, load = self.counts(pairs)
        return self.demand - panel, np.maximum(self.min_load - load, 0), self.max_load - load

    def missing(self, pairs: Ints) -> int:
        """Returns the number of open seats, plus the reviews that minimum loads lack."""
        unfilled, underload, _ = self.remaining(pairs)
        return int(unfilled.sum() + underload.sum())

    def value(self, pairs: Ints) -> float:
        """Returns the objective: the pairs' total, less what the floors cost."""
        sums = self.sums(pairs)
        return float(sums.sum() - (self.floors.cost(sums).sum() if self.floors else 0))

    def mirrors(self, pairs: Ints) -> tuple[Ints, Ints]:
        """Returns some of `pairs`, and beside each a pair that would be mutual reviewing with it.

        Every such couple is listed.
        """
        wrote, writer = self.split(self.authors)
        papers, reviewers = self.split(pairs)
        at, authorship = _joined(papers, wrote)
        by_writer = np.argsort(writer, kind="stable")
        again, own = _joined(reviewers[at], writer[by_writer])
        others = wrote[by_writer][own] * len(self.max_load) + writer[authorship][again]
        differ = writer[authorship][again] != reviewers[at][again]
        return pairs[at][again][differ], others[differ]

    def couples(self, pairs: Ints) -> Ints:
        """Returns those of the pairs that are mutual reviewing, each couple once: (couples, 2)."""
        first, second = self.mirrors(pairs)
        is_couple: Bools = (first < second) & np.isin(second, pairs)
        return np.column_stack([first[is_couple], second[is_couple]])


def _joined(keys: Ints, ordered: Ints) -> tuple[Ints, Ints]:
    """Returns the positions in `keys` and in `ordered` of every key that both have."""
    starts = np.searchsorted(ordered, keys)
    sizes = np.searchsorted(ordered, keys, "right") - starts
    inside = np.arange(sizes.sum()) + np.repeat(starts + sizes - sizes.cumsum(), sizes)
    return np.repeat(np.arange(len(keys)), sizes), inside


@dataclass(frozen=True)
class Tolls:
    """Prices on a few cells, or couples, out of many."""

    keys: Ints  # sorted cells, or (couples, 2)
    values: Floats


@dataclass(frozen=True)
class Prices:
    """Dual values. A pair's gain is its score, times 1 + lift, less every price that it meets.

    Only a pair whose gain is positive could improve a solution.
    """

    papers: Floats
    reviewers: Floats
    quotas: dict[str, Tolls] = field(default_factory=dict)
    couples: Tolls | None = None
    lift: Floats | None = None  # (papers,): of the floors


@dataclass(frozen=True)
class Lottery:
    """The distribution that a randomised assignment was drawn from."""

    pairs: Ints
    probabilities: Floats


@dataclass(frozen=True)
class Solution:
    """An assignment, with the prices that bound every other.

    If none is complete, it is one that falls as little short as could be found.
    """

    pairs: Ints  # sorted, with the kept ones
    prices: Prices
    candidates: Ints = field(default_factory=no_pairs)  # the pairs that were worth considering
    proven: bool = False  # by an exact search, where the prices alone leave a gap
    lottery: Lottery | None = None


@dataclass(frozen=True)
class SolverResult:
    """What an objective's solver returns, for the checker to verify."""

    solution: Solution
    floors: Floors | None = None  # those that the solution is the best under
    settled: bool = True  # False if the search stopped with something better left untried.
