"""An assignment problem and its solution, as arrays. `pairs` says how pairs are numbered."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Self

import numpy as np

from peerage.services.matching.solvers.clashes import NOBODY, ClashRule, Separation
from peerage.services.matching.solvers.pairs import joined, merged, no_pairs, occurrences, of_papers
from peerage.shared.numerics.arrays import Bools, Floats, Ints

FORBIDDEN = -np.inf
# how far a pair's true probability can exceed the cap, if draws are mended
MOST_OVER_THE_CAP = 0.05
COVERAGE = "cover_subjects"


@dataclass(frozen=True)
class Quota:
    """A limit on how many reviewers of any one class a paper may have.

    A group's maximum has one class, and its minimum is a maximum on everyone else. For distinct
    institutions, each institution is a class. A cell is a paper and a class, and its number is
    paper * width + class.
    """

    name: str
    classes: Ints  # (reviewers,); -1 for none
    most: Ints  # (papers,)
    price: float = inf  # the penalty for each reviewer too many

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
        """Returns how many more reviewers each of these cells may have, given the pairs `taken`."""
        left: Ints = self.most[cells // self.width] - occurrences(cells, self.cells(taken))
        return left.clip(0)

    def excess(self, pairs: Ints) -> int:
        """Returns by how many reviewers the pairs exceed the quota, over all cells."""
        cells, sizes = np.unique(self.cells(pairs), return_counts=True)
        return int((sizes - self.most[cells // self.width])[cells >= 0].clip(0).sum())


@dataclass(frozen=True)
class Floors:
    """Levels that each paper's sum of scores should reach.

    The objective loses a floor's weight for each point by which a paper's sum is below its level.
    """

    levels: Floats  # (floors, papers), from the highest
    weights: Floats  # (floors,); infinite for a hard floor

    @property
    def hard(self) -> bool:
        return bool(np.isinf(self.weights).any())

    def cost(self, sums: Floats) -> Floats:
        """Returns each paper's penalty for being under the floors: (papers,)."""
        below = self.levels - sums
        below[below < 1e-9 * (1 + np.abs(self.levels))] = 0
        return np.asarray((np.where(below > 0, self.weights[:, None], 0) * below).sum(axis=0))


@dataclass(frozen=True)
class Coverage:
    """A reward for each of a paper's subjects that a reviewer on its panel knows.

    A need is a paper and one of its subjects, numbered paper * subjects + subject.
    """

    needs: Ints  # sorted
    knows: Bools  # (subjects, reviewers)
    reward: float

    @cached_property
    def subjects(self) -> int:
        return len(self.knows)

    def meeting(self, pairs: Ints) -> tuple[Ints, Ints]:
        """Returns each match of a pair with a need that it meets: positions in `pairs`, needs."""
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


@dataclass(frozen=True)
class Problem:
    """The scores, and the rules that an assignment must keep.

    A rule with a finite price is soft. Kept pairs may break any rule among themselves, at no
    penalty, but no other pair may add to such a breach.
    """

    scores: Floats  # (papers, reviewers); FORBIDDEN where a pair may not be chosen
    demand: Ints  # (papers,): the reviewers that each needs
    min_load: Ints  # (reviewers,)
    max_load: Ints  # (reviewers,)
    kept: Ints = field(default_factory=no_pairs)  # sorted pairs that every solution contains
    quotas: tuple[Quota, ...] = ()
    floors: Floors | None = None
    cap: Fraction = Fraction(1)  # the highest probability that a pair may have
    spread: float = 0  # β of perturbed maximization
    clash_rules: tuple[ClashRule, ...] = ()
    coverage: Coverage | None = None

    @property
    def is_drawn(self) -> bool:
        return self.cap < 1 or self.spread > 0

    @property
    def is_flow(self) -> bool:
        """Whether it is a minimum-cost flow: it has only hard quotas, on disjoint reviewers."""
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
    def limits(self) -> list[Quota | ClashRule]:
        """The quotas and the clash rules: every rule except coverage, which is a reward."""
        return [*self.quotas, *self.clash_rules]

    @property
    def separations(self) -> list[Separation]:
        return [rule for rule in self.clash_rules if isinstance(rule, Separation)]

    @property
    def soft_rule_range(self) -> float:
        """Roughly the most by which soft rules and rewards can change the value of one pair."""
        prices = sum(rule.price for rule in self.limits if rule.price < inf)
        if self.coverage:
            most = np.bincount(self.coverage.needs // self.coverage.subjects).max(initial=0)
            prices += self.coverage.reward * most
        return float(prices * self.demand.max(initial=0))

    def with_only(self, *rules: str) -> "Problem":
        """Returns the problem with only these rules, with no floors, and not randomised."""
        return replace(
            self,
            quotas=tuple(quota for quota in self.quotas if quota.name in rules),
            clash_rules=tuple(rule for rule in self.clash_rules if rule.name in rules),
            coverage=self.coverage if COVERAGE in rules else None,
            floors=None,
            cap=Fraction(1),
            spread=0,
        )

    def with_hard_rules(self) -> "Problem":
        return self.with_only(*self.hard_rules)

    def unrandomised(self) -> "Problem":
        return self.with_only(*self.rules)

    def essentials(self) -> "Problem":
        """Returns the problem with only what can leave a seat open: hard rules, and the cap."""
        return replace(self.with_hard_rules(), cap=self.cap)

    def filled_by(self, pairs: Ints) -> "Problem":
        """Returns the problem with only the seats and the minimum loads that these pairs fill."""
        panel, load = self.counts(pairs)
        return replace(self, demand=panel, min_load=np.minimum(self.min_load, load))

    def lottery(self, pairs: Ints, probabilities: Floats) -> "Lottery":
        """Returns the lottery of these pairs and the kept ones, sorted by pair."""
        pairs = np.concatenate([pairs, self.kept])
        order = np.argsort(pairs)
        return Lottery(pairs[order], np.append(probabilities, np.ones(len(self.kept)))[order])

    def part(self, papers: Ints, others: Ints, scores: Floats | None = None) -> "Problem":
        """Returns the subproblem of these sorted papers, given the other papers' pairs, `others`.

        If `scores` is given, it is used for these papers, and is modified.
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
        """Returns each pair's coefficient of −x² in perturbed maximization.

        It is β times the score's size, with a minimum, so that scores near 0 are spread too.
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
        """Returns the demand, minimum loads and maximum loads that remain after these pairs."""
        panel, load = self.counts(pairs)
        return self.demand - panel, np.maximum(self.min_load - load, 0), self.max_load - load

    def missing(self, pairs: Ints) -> int:
        """Returns the number of open seats, plus the reviews that minimum loads lack."""
        unfilled, underload, _ = self.remaining(pairs)
        return int(unfilled.sum() + underload.sum())

    def value(self, pairs: Ints) -> float:
        """Returns the objective: total score and rewards, less penalties for rules and floors."""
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

    def clashes(self, rule: ClashRule, pairs: Ints) -> Ints:
        """Returns a rule's clashes among the pairs, except clashes of kept pairs alone."""
        clashes = rule.among(pairs, self.width)
        return np.asarray(clashes[~np.isin(clashes, [NOBODY, *self.kept]).all(axis=1)])

    def barred(self, pairs: Ints, papers: Ints) -> Ints:
        """Returns the pairs of these papers that would clash with `pairs` under a hard rule."""
        hard = (rule for rule in self.clash_rules if rule.price == inf)
        return np.concatenate([no_pairs(), *(r.barred(pairs, papers, self.width) for r in hard)])


@dataclass(frozen=True)
class SparsePrices:
    """Dual prices for a few of the many cells, clashes or needs. The rest have a price of 0."""

    keys: Ints  # sorted cells or needs, or (couples, 2)
    values: Floats

    def up_to(self, most: float) -> "SparsePrices":
        """Returns the positive prices, capped at `most`, and sorted by key for looking up."""
        at = np.flatnonzero(self.values > 0)
        if self.keys.ndim == 1:
            at = at[np.argsort(self.keys[at])]
        return SparsePrices(self.keys[at], self.values[at].clip(max=most))


@dataclass(frozen=True)
class Prices:
    """A dual solution, from which each pair's reduced cost (its gain) follows.

    The gain is score * (1 + lift), less the prices of the pair's paper, reviewer, quota cells and
    clashes, plus the bonus of each need that it meets. Only a pair with a positive gain could
    improve a solution.
    """

    papers: Floats
    reviewers: Floats
    quotas: dict[str, SparsePrices] = field(default_factory=dict)
    lift: Floats | None = None  # (papers,): the duals of the floors
    clashes: dict[str, SparsePrices] = field(default_factory=dict)  # on clashes of two pairs
    bonuses: SparsePrices | None = None


@dataclass(frozen=True)
class Lottery:
    """The distribution that a randomised assignment was drawn from."""

    pairs: Ints
    probabilities: Floats
    moved: float = 0  # the share of a draw's seats that mending changes
    loss: float = 0  # the total score that mending takes from a draw
    exact: bool = True  # No draw is ever changed.
    among: int | None = None  # how many assignments it chooses among, if it is a pool

    @property
    def entropy(self) -> float:
        """The sum of −x log x over the pairs."""
        return float(-self.probabilities @ np.log(self.probabilities))


@dataclass(frozen=True)
class Solution:
    """An assignment, with the dual prices that bound all other assignments.

    If no complete assignment was found, it is the one that lacks the fewest reviews.
    """

    pairs: Ints  # sorted, including the kept pairs
    prices: Prices
    candidates: Ints = field(default_factory=no_pairs)  # the pairs that the flow considered
    proven: bool = False  # optimal by an exact search, though the prices alone leave a gap
    lottery: Lottery | None = None


@dataclass(frozen=True)
class SolverResult:
    """What an objective's solver returns, for the checker to verify."""

    solution: Solution
    floors: Floors | None = None  # the floors under which the solution was optimised
    settled: bool = True  # False if the search stopped while a better result was still possible.
