"""The assignment as a dense MILP, written from the rules as users state them."""

from dataclasses import dataclass, field
from itertools import combinations, product

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from peerage.services.matching.solvers.problem import FORBIDDEN, Problem, Quota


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

    def problem(self):
        each, width = np.ones(len(self.demand), int), len(self.max_load)
        rules = [
            *((np.where(members, 0, -1), n * each) for members, n in self.at_most),
            *((np.where(m, -1, 0), np.maximum(self.demand - n, 0)) for m, n in self.at_least),
            *((labels, each) for labels in self.distinct),
        ]
        return Problem(
            self.scores,
            self.demand,
            self.min_load,
            self.max_load,
            self.kept,
            quotas=tuple(Quota(f"rule {at}", *rule) for at, rule in enumerate(rules)),
            authors=np.array(sorted(p * width + r for p, r in self.wrote), int),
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
    if "mutual" in rules:
        case.wrote = list(
            {(p, int(r)) for p in range(papers) for r in rng.integers(reviewers, size=2)}
        )
        scores[tuple(np.transpose(case.wrote))] = FORBIDDEN
    first = rng.integers(reviewers)
    if rng.random() < 0.3 and demand[0] > 1 and max_load[first] and np.isfinite(scores[0, first]):
        case.kept = np.array([first] * all(n for _, n in case.at_most), int)
    return case


class Dense:
    """Variables: each pair, open seats, missing loads, then each paper's utility."""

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
        self.size = self.utility[-1] + 1
        self.lower, self.upper = np.zeros(self.size), np.full(self.size, np.inf)
        self.upper[self.x], self.lower[case.kept], self.lower[self.utility] = allowed, 1, -np.inf
        self.rows = []
        for r in range(reviewers):
            self.row(self.x[:, r], 1, 0, case.max_load[r])
            self.row([*self.x[:, r], self.lacking[r]], 1, case.min_load[r], np.inf)
        for p, own in enumerate(self.x):
            self.row([*own, self.open[p]], 1, case.demand[p], case.demand[p])
            for members, n in case.at_most:
                self.row(own[members], 1, 0, n)
            for members, n in case.at_least:
                self.row([*own[members], self.open[p]], 1, min(n, case.demand[p]), np.inf)
            for labels, label in product(case.distinct, range(5)):
                self.row(own[labels == label], 1, 0, 1)
        for (p, a), (q, b) in combinations(case.wrote, 2):
            if a != b and p != q:
                self.row([self.x[q, a], self.x[p, b]], 1, 0, 1)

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
        return self.maximise(self.x, self.scores, whole) * self.scale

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
