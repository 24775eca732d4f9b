"""An assignment problem and its solution, as arrays of numbered pairs: see `pairs`."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import inf

import numpy as np

from peerage.services.matching.solvers.clashes import NOBODY, Clashing
from peerage.services.matching.solvers.coverage import COVERAGE, Coverage
from peerage.services.matching.solvers.pairs import no_pairs, occurrences, of_papers
from peerage.shared.numerics.arrays import Floats, Ints

FORBIDDEN = -np.inf
MOST_OVER_THE_CAP = 0.05  # that a pair's true chance can be, where draws are mended


@dataclass(frozen=True)
class Quota:
    """A limit on how many reviewers of any one class a paper may have.

    A group's maximum has one class. Its minimum is a maximum on everyone else. Distinct
    institutions are a class each. A cell is a paper and a class: paper * width + class.
    """

    name: str
    classes: Ints  # (reviewers,); -1 for none
    most: Ints  # (papers,)
    price: float = inf  # of each reviewer too many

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

    def excess(self, pairs: Ints) -> int:
        """Returns how many reviewers too many the pairs amount to."""
        cells, sizes = np.unique(self.cells(pairs), return_counts=True)
        return int((sizes - self.most[cells // self.width])[cells >= 0].clip(0).sum())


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

    A rule with a finite price is soft. Pairs that must stay may break any rule among themselves,
    and pay nothing for it. No others may join in that.
    """

    scores: Floats  # (papers, reviewers); FORBIDDEN where a pair may not be chosen
    demand: Ints  # (papers,)
    min_load: Ints  # (reviewers,)
    max_load: Ints  # (reviewers,)
    kept: Ints = field(default_factory=no_pairs)  # sorted pairs that must stay
    quotas: tuple[Quota, ...] = ()
    floors: Floors | None = None
    cap: Fraction = Fraction(1)  # on the probability of a pair
    spread: float = 0  # β of perturbed maximization
    clash_rules: tuple[Clashing, ...] = ()
    coverage: Coverage | None = None

    @property
    def is_drawn(self) -> bool:
        return self.cap < 1 or self.spread > 0

    @property
    def is_flow(self) -> bool:
        """Whether a network can express it: it has only hard quotas that share no reviewer."""
        overlap = np.sum([quota.classes >= 0 for quota in self.quotas], axis=0).max(initial=0) > 1
        is_soft = self.rules != self.hard_rules
        return not (overlap or is_soft or self.clash_rules or self.floors or self.spread)

    @property
    def rules(self) -> list[str]:
        """The names of the rules on panels."""
        names = [rule.name for rule in self.limits]
        return [*names, COVERAGE] if self.coverage else names

    @property
    def hard_rules(self) -> list[str]:
        return [rule.name for rule in self.limits if rule.price == inf]

    @property
    def limits(self) -> list[Quota | Clashing]:
        """The rules that can be broken."""
        return [*self.quotas, *self.clash_rules]

    @property
    def stakes(self) -> float:
        """About the most that soft rules and rewards can add to one pair, or take from it."""
        prices = sum(rule.price for rule in self.limits if rule.price < inf)
        if self.coverage:
            most = np.bincount(self.coverage.needs // self.coverage.subjects).max(initial=0)
            prices += self.coverage.reward * most
        return float(prices * self.demand.max(initial=0))

    def with_only(self, *rules: str) -> "Problem":
        """Returns the problem with only these rules, with no floors, and not drawn at random."""
        return replace(
            self,
            quotas=tuple(quota for quota in self.quotas if quota.name in rules),
            clash_rules=tuple(rule for rule in self.clash_rules if rule.name in rules),
            coverage=self.coverage if COVERAGE in rules else None,
            floors=None,
            cap=Fraction(1),
            spread=0,
        )

    def essentials(self) -> "Problem":
        """Returns the problem with only what can make it fall short: hard rules, and the cap."""
        return replace(self.with_only(*self.hard_rules), cap=self.cap)

    def part(self, papers: Ints, others: Ints, scores: Floats | None = None) -> "Problem":
        """Returns the problem of these sorted papers alone, given the rest's pairs, `others`.

        It takes over `scores`, if they are given, as those of these papers.
        """
        scores = self.scores[papers] if scores is None else scores
        kept = of_papers(self.kept, papers, self.width)
        barred = of_papers(self.barred(others, papers), papers, self.width)
        scores.flat[np.setdiff1d(barred, kept)] = FORBIDDEN
        return replace(
            self,
            scores=scores,
            demand=self.demand[papers],
            min_load=self.remaining(others)[1],
            max_load=self.remaining(others)[2],
            kept=kept,
            quotas=tuple(replace(quota, most=quota.most[papers]) for quota in self.quotas),
            clash_rules=tuple(rule.part(papers, others, self.width) for rule in self.clash_rules),
            coverage=self.coverage and self.coverage.part(papers),
            floors=self.floors and replace(self.floors, levels=self.floors.levels[:, papers]),
        )

    @property
    def width(self) -> int:
        """How many reviewers there are."""
        return len(self.max_load)

    def split(self, pairs: Ints) -> tuple[Ints, Ints]:
        """Returns the paper and the reviewer of each pair."""
        return np.divmod(pairs, len(self.max_load))

    def scores_of(self, pairs: Ints) -> Floats:
        return self.scores[self.split(pairs)].astype(np.float64)

    def curvature(self, pairs: Ints) -> Floats:
        """Returns what each pair loses to `spread`, times the square of its probability.

        It is β times the score. Scores near 0 get a little of their own, so that they spread too.
        """
        return self.spread * np.maximum(np.abs(self.scores_of(pairs)), self._least_size)

    @cached_property
    def _least_size(self) -> float:
        sample = self.scores[:: len(self.demand) // 64 + 1]
        return 0.05 * (float(np.abs(sample[np.isfinite(sample)]).max(initial=0)) or 1)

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
        """Returns the objective: total and rewards, less what soft rules and floors cost."""
        sums = self.sums(pairs)
        floors = self.floors.cost(sums).sum() if self.floors else 0
        return float(sums.sum() + self.rewards(pairs) - self.penalties(pairs) - floors)

    def rewards(self, pairs: Ints) -> float:
        return self.coverage.reward * len(self.coverage.met(pairs)) if self.coverage else 0

    def penalties(self, pairs: Ints) -> float:
        """Returns what the breaches of soft rules cost."""
        quotas = (
            quota.price * (quota.excess(pairs) - quota.excess(self.kept))
            for quota in self.quotas
            if quota.price < inf
        )
        clashes = (r.price * len(self.clashes(r, pairs)) for r in self.clash_rules if r.price < inf)
        return sum(quotas) + sum(clashes)

    def clashes(self, rule: Clashing, pairs: Ints) -> Ints:
        """Returns a rule's clashes among the pairs, but for those of pairs that must all stay."""
        clashes = rule.among(pairs, self.width)
        return np.asarray(clashes[~np.isin(clashes, [NOBODY, *self.kept]).all(axis=1)])

    def barred(self, pairs: Ints, papers: Ints) -> Ints:
        """Returns the pairs of these papers that would clash with `pairs` under a hard rule."""
        hard = (rule for rule in self.clash_rules if rule.price == inf)
        return np.concatenate([no_pairs(), *(r.barred(pairs, papers, self.width) for r in hard)])


@dataclass(frozen=True)
class Tolls:
    """Prices on a few cells, couples or needs, out of many."""

    keys: Ints  # sorted cells or needs, or (couples, 2)
    values: Floats

    def up_to(self, most: float) -> "Tolls":
        """Returns those that are positive, none above `most`, and sorted for looking up."""
        at = np.flatnonzero(self.values > 0)
        if self.keys.ndim == 1:
            at = at[np.argsort(self.keys[at])]
        return Tolls(self.keys[at], self.values[at].clip(max=most))


@dataclass(frozen=True)
class Prices:
    """Dual values. A pair's gain is its score, times 1 + lift, less every price that it meets.

    A need that it meets adds its bonus. Only a pair with a positive gain could improve a solution.
    """

    papers: Floats
    reviewers: Floats
    quotas: dict[str, Tolls] = field(default_factory=dict)
    lift: Floats | None = None  # (papers,): of the floors
    clashes: dict[str, Tolls] = field(default_factory=dict)  # on the couples of `clash_rules`
    bonuses: Tolls | None = None


@dataclass(frozen=True)
class Lottery:
    """The distribution that a randomised assignment was drawn from."""

    pairs: Ints
    probabilities: Floats
    moved: float = 0  # The share of a draw's seats that are changed to keep the rules.
    loss: float = 0  # What those changes take from a draw's total.
    exact: bool = True  # No draw is ever changed.
    among: int | None = None  # How many assignments it chooses among, if those are few.

    @property
    def entropy(self) -> float:
        """The sum of −x log x over the pairs."""
        return float(-self.probabilities @ np.log(self.probabilities))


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
