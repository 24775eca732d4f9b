"""The assignment as a dense MILP, written from the rules as users state them."""

from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise, permutations, product

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from peerage.services.matching.solvers.clashes import Rings, Separation
from peerage.services.matching.solvers.problem import FORBIDDEN, Coverage, Problem, Quota


@dataclass
class Case:
    scores: np.ndarray
    demand: np.ndarray
    min_load: np.ndarray
    max_load: np.ndarray
    kept: np.ndarray
    at_most: list = field(default_factory=list)  # members, and how many
    at_least: list = field(default_factory=list)
    distinct: list = field(default_factory=list)  # a label for each reviewer; -1 for none
    wrote: list = field(default_factory=list)  # paper, reviewer
    rings: int = 2  # the longest that those who wrote may not form
    apart: list = field(default_factory=list)  # couples of reviewers
    subjects: tuple = ()  # whether each paper has each subject, and whether each reviewer does
    price: float = np.inf  # of a breach of the last quota, of rings and of `apart`
    reward: float = 0

    def problem(self):
        each, width = np.ones(len(self.demand), int), len(self.max_load)
        rules = [
            *((np.where(members, 0, -1), n * each) for members, n in self.at_most),
            *((np.where(m, -1, 0), np.maximum(self.demand - n, 0)) for m, n in self.at_least),
            *((labels, each) for labels in self.distinct),
        ]
        quotas = [Quota(f"rule {at}", *rule) for at, rule in enumerate(rules)]
        quotas[-1:] = [replace(quota, price=self.price) for quota in quotas[-1:]]
        authors = np.array(sorted(p * width + r for p, r in self.wrote), int)
        clash_rules = [Rings("rings", authors, self.rings, self.price)] if self.wrote else []
        if self.apart:
            clash_rules.append(Separation("apart", np.array(self.apart), self.price))
        coverage = None
        if self.subjects:
            coverage = Coverage(np.flatnonzero(self.subjects[0]), self.subjects[1].T, self.reward)
        return Problem(
            self.scores,
            self.demand,
            self.min_load,
            self.max_load,
            self.kept,
            quotas=tuple(quotas),
            clash_rules=tuple(clash_rules),
            coverage=coverage,
        )


def random_case(seed, rules=(), size=(7, 9), roomy=False):
    rng = np.random.default_rng(seed)
    papers, reviewers = (rng.integers(1 + roomy * most // 2, most + 1) for most in size)
    scores = rng.normal(size=(papers, reviewers)) * rng.choice([1, 1, 1e-3, 1e3])
    if rng.random() < 0.4:
        scores = rng.integers(0, 4, scores.shape) / 4
    scores = scores.astype(rng.choice(["f4", "f8"]))
    scores[rng.random(scores.shape) < rng.choice([0, 0.1, 0.1 if roomy else 0.4])] = FORBIDDEN
    demand = rng.integers(roomy, 4, papers)
    max_load = rng.integers(0, 4, reviewers) + roomy * int(demand.sum() / reviewers)
    min_load = rng.integers(0, max_load + 1) * (rng.random() < 0.3) // (1 + roomy)
    case = Case(scores, demand, min_load, max_load, np.empty(0, int))
    if "max" in rules:
        case.at_most.append((rng.random(reviewers) < 0.45, rng.integers(0, 3)))
    for _ in range(rules.count("min")):
        case.at_least.append((rng.random(reviewers) < 0.6, 1))
    for _ in range(rules.count("distinct")):
        case.distinct.append(rng.integers(-1, 5, reviewers))
    if "mutual" in rules or "rings" in rules:
        each = 2 if "mutual" in rules else 1
        case.wrote = list(
            {(p, int(r)) for p in range(papers) for r in rng.integers(reviewers, size=each)}
        )
        case.rings = 2 if "mutual" in rules else 3 + seed % 2
        scores[tuple(np.transpose(case.wrote))] = FORBIDDEN
    _add_later_rules(case, rules, rng)
    first = rng.integers(reviewers)
    if rng.random() < 0.3 and demand[0] > 1 and max_load[first] and np.isfinite(scores[0, first]):
        case.kept = np.array([first] * all(n for _, n in case.at_most), int)
    return case


def _add_later_rules(case, rules, rng):
    papers, reviewers = case.scores.shape
    size = float(np.abs(case.scores[np.isfinite(case.scores)]).max(initial=1e-3))
    if "apart" in rules:
        case.apart = [c for c in combinations(range(reviewers), 2) if rng.random() < 0.2]
    if "soft" in rules:
        case.price = size * rng.choice([0.1, 0.5])
    if "cover" in rules:
        case.subjects = rng.random((papers, 4)) < 0.5, rng.random((reviewers, 4)) < 0.3
        case.reward = size * rng.choice([0.1, 1])


class Dense:
    """Variables: each pair, open seats, missing loads, each paper's utility, then soft breaches."""

    def __init__(self, case):
        self.case = case
        papers, reviewers = case.scores.shape
        allowed = np.isfinite(case.scores)
        self.scale = float(np.abs(case.scores[allowed]).max(initial=0)) or 1
        self.scores = np.where(allowed, case.scores.astype(float) / self.scale, 0)
        self.x = np.arange(papers * reviewers).reshape(papers, reviewers)
        self.open = self.x.size + np.arange(papers)
        self.lacking = self.open[-1] + 1 + np.arange(reviewers)
        self.utility = self.lacking[-1] + 1 + np.arange(papers)
        limits = list(self.limits())
        self.prices = np.array([price for *_, price in limits if price < np.inf]) / self.scale
        self.breaches = self.utility[-1] + 1 + np.arange(len(self.prices))
        self.size = self.utility[-1] + 1 + len(self.prices)
        self.lower, self.upper = np.zeros(self.size), np.full(self.size, np.inf)
        self.upper[self.x], self.lower[case.kept], self.lower[self.utility] = allowed, 1, -np.inf
        self.rows = []
        for r in range(reviewers):
            self.row(self.x[:, r], 1, 0, case.max_load[r])
            self.row([*self.x[:, r], self.lacking[r]], 1, case.min_load[r], np.inf)
        for p, own in enumerate(self.x):
            self.row([*own, self.open[p]], 1, case.demand[p], case.demand[p])
        breaches = iter(self.breaches)
        for columns, sign, most, price in limits:
            soft = [next(breaches)] if price < np.inf else []
            self.row([*columns, *soft], [sign] * len(columns) + [-1] * len(soft), -np.inf, most)

    def limits(self):
        """Yields some variables, their sign, their highest sum, and the price of more."""
        case = self.case
        quotas = len(case.at_most) + len(case.at_least) + len(case.distinct)
        for p, own in enumerate(self.x):
            prices = iter([np.inf] * (quotas - 1) + [case.price])
            for members, n in case.at_most:
                yield own[members], 1, n, next(prices)
            for members, n in case.at_least:
                yield [*own[members], self.open[p]], -1, -min(n, case.demand[p]), next(prices)
            for labels, price in zip(case.distinct, prices, strict=False):
                yield from ((own[labels == label], 1, 1, price) for label in range(5))
            yield from ((own[list(couple)], 1, 1, case.price) for couple in case.apart)
            for subject in np.flatnonzero(case.subjects[0][p]) if case.subjects else ():
                yield own[case.subjects[1][:, subject]], -1, -1, case.reward
        yield from ((sorted(ring), 1, len(ring) - 1, case.price) for ring in self.rings())

    def rings(self):
        """The sets of pairs in which each of some authors reviews the next one's paper."""
        return {
            frozenset(self.x[q, a] for (_, a), (q, _) in pairwise([*ring, ring[0]]))
            for length in range(2, self.case.rings + 1)
            for ring in permutations(self.case.wrote, length)
            if all(len(set(side)) == length for side in zip(*ring, strict=True))
        }

    def row(self, columns, entries, low, high):
        row = np.zeros(self.size)
        row[columns] = entries
        self.rows.append((row, low, high))

    def maximise(self, columns, weights, whole=True):
        costs = np.zeros(self.size)
        costs[columns] = -np.asarray(weights)
        result = milp(
            costs,
            constraints=LinearConstraint(*map(np.array, zip(*self.rows, strict=True))),
            bounds=Bounds(self.lower, self.upper),
            integrality=(np.arange(self.size) < self.x.size) * whole,
            options={"mip_rel_gap": 0},
        )
        return -result.fun

    def least_missing(self, whole=True):
        """From here on, no more may be missing."""
        slacks = [*self.open, *self.lacking]
        missing = -self.maximise(slacks, -1, whole)
        self.row(slacks, 1, 0, round(missing) if whole else missing + 1e-9)
        return round(missing, 5)

    def best_total(self, whole=True):
        """With the rewards, and less what breaches cost."""
        columns, weights = [*self.x.flat, *self.breaches], [*self.scores.flat, *-self.prices]
        rewards = self.case.reward * self.case.subjects[0].sum() if self.case.subjects else 0
        return self.maximise(columns, weights, whole) * self.scale + rewards

    def best_floor(self):
        """From here on, every paper is on it."""
        for p in np.flatnonzero(self.case.demand):
            self.row([*self.x[p], self.utility[0]], [*self.scores[p], -1], 0, np.inf)
        floor = self.maximise(self.utility[0], 1)
        self.lower[self.utility[0]] = floor - 2e-6
        return floor * self.scale

    def best_utility(self, levels, weights):
        """Utility is the least of some lines: the sum, less the first k shortfalls."""
        for p, k in product(range(len(self.x)), range(len(weights) + 1)):
            slope, offset = 1 + weights[:k].sum(), weights[:k] @ levels[:k, p] / self.scale
            self.row([*self.x[p], self.utility[p]], [*slope * self.scores[p], -1], offset, np.inf)
        return self.maximise(self.utility, 1) * self.scale
