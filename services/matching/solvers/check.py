"""Verifies a solution, and bounds every other. It shares no code with any solver."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.problem import MUTUAL, Prices, Problem, Solution
from peerage.shared.numerics.arrays import Floats, Ints, row_blocks

_TOLERANCE = 1e-6


class BrokenRuleError(Exception):
    """A solver has a bug. Its result is never stored."""


class Breach(NamedTuple):
    """A rule that is broken."""

    rule: str
    pairs: tuple[int, ...]  # those that break it together


@dataclass(frozen=True)
class Verdict:
    """What the checker finds of a solution that breaks no rule."""

    total: float
    value: float  # of the objective; of a lottery, its expected total
    bound: float  # on the value of any solution that falls no further short
    optimal: bool
    missing: float  # open seats, and reviews that minimum loads lack

    @property
    def gap(self) -> float:
        """How far the value is below the bound, as a share of the larger."""
        return (self.bound - self.value) / (max(abs(self.bound), abs(self.value)) or 1)


def verify(problem: Problem, solution: Solution) -> Verdict:
    """Returns a solution's value and a bound on all others, or raises BrokenRuleError."""
    pairs = solution.pairs
    kept = set(problem.kept.tolist())
    broken = {b.rule for b in breaches(problem, pairs) if not kept.issuperset(b.pairs)}
    broken |= {rule for rule, holds in _soundness(problem, solution).items() if not holds}
    if broken:
        raise BrokenRuleError("; ".join(sorted(broken)))
    total = float(problem.scores_of(pairs).sum())
    value = problem.value(pairs)
    panel, load = _expected_counts(problem, solution)
    if lottery := solution.lottery:
        value = float(lottery.probabilities @ problem.scores_of(lottery.pairs))
    unfilled = float((problem.demand - panel).sum())
    underload = float(np.maximum(problem.min_load - load, 0).sum())
    highest = bound(problem, solution.prices, unfilled, underload)
    size = np.abs(problem.scores_of(pairs)).max(initial=0) or 1
    tolerance = _TOLERANCE * max(len(pairs), 1) * size
    if highest < value - tolerance:
        raise BrokenRuleError(f"the bound {highest} is below the value {value}")
    optimal = bool(solution.proven or highest - value <= tolerance)
    highest = value if solution.proven else max(highest, value)
    return Verdict(total, value, highest, optimal, round(unfilled + underload, 6))


def breaches(problem: Problem, pairs: Ints) -> Iterator[Breach]:
    """Yields every maximum that the pairs exceed, and every case of mutual reviewing."""
    papers, reviewers = problem.split(pairs)
    yield from _excesses("reviewers_per_paper", pairs, papers, problem.demand[papers])
    yield from _excesses("max_load", pairs, reviewers, problem.max_load[reviewers])
    for quota in problem.quotas:
        classes = quota.classes[reviewers]
        cells = papers * len(quota.classes) + classes
        limited = classes >= 0
        yield from _excesses(
            quota.name, pairs[limited], cells[limited], quota.most[papers[limited]]
        )
    yield from mutual_reviewing(problem.authors, pairs, len(problem.max_load))


def mutual_reviewing(authors: Ints, pairs: Ints, width: int) -> Iterator[Breach]:
    """Yields each couple of pairs in which two people review each other's papers."""
    if not len(authors):
        return
    authors_of = defaultdict(list)
    reviewing = defaultdict(list)  # the pairs by which a reviewer reviews an author
    for pair in authors.tolist():
        authors_of[pair // width].append(pair % width)
    for pair in pairs.tolist():
        for author in authors_of.get(pair // width, ()):
            reviewing[pair % width, author].append(pair)
    couples = {
        (min(one, other), max(one, other))
        for (reviewer, author), ones in reviewing.items()
        if reviewer < author
        for one in ones
        for other in reviewing.get((author, reviewer), ())
    }
    yield from (Breach(MUTUAL, couple) for couple in sorted(couples))


def bound(problem: Problem, prices: Prices, unfilled: float = 0, underload: float = 0) -> float:
    """Returns a value that no solution exceeds, by weak duality. It holds whatever the prices are.

    A value is the sum of the chosen pairs' gains, and of each price times the use of what it
    prices. Each of those is bounded alone.
    """
    paper_prices, reviewer_prices = prices.papers, prices.reviewers
    kept_panel, kept_load = problem.counts(problem.kept)
    panels = paper_prices @ problem.demand - unfilled * paper_prices[
        problem.demand > kept_panel
    ].min(initial=paper_prices.max())
    least = np.maximum(problem.min_load, kept_load)
    loads = np.maximum(reviewer_prices * problem.max_load, reviewer_prices * least).sum()
    loads -= underload * reviewer_prices[least > kept_load].min(initial=0)
    return float(_gains(problem, prices) + panels + loads + _tolls(problem, prices))


def _gains(problem: Problem, prices: Prices) -> float:
    """Returns the sum of all the gains that are positive, and of those of pairs that must stay."""
    width = len(problem.max_load)
    total = 0.0
    has_seats = problem.demand > problem.counts(problem.kept)[0]
    lifted = 1 + _lift(problem, prices)
    precision = problem.scores.dtype
    reviewers = prices.reviewers.astype(precision)
    # Tolls only lower a gain, so a quick pass without them finds all that can be positive.
    doubt = 4 * np.finfo(precision).eps * (np.abs(prices.papers) + np.abs(prices.reviewers).max())
    bars = np.where(has_seats, prices.papers - doubt, np.inf).astype(precision)
    for rows in row_blocks(problem.scores.shape):
        block = problem.scores[rows]
        if prices.lift is not None:
            block = block * lifted[rows, None]
        pairs = np.flatnonzero(block - reviewers > bars[rows, None]) + rows.start * width
        gain = _exact_gains(problem, prices, lifted, pairs)
        total += gain[gain > 0][~np.isin(pairs[gain > 0], problem.kept)].sum()
    return float(problem.cap * total + _exact_gains(problem, prices, lifted, problem.kept).sum())


def _exact_gains(problem: Problem, prices: Prices, lifted: Floats, pairs: Ints) -> Floats:
    papers, reviewers = problem.split(pairs)
    gain = problem.scores_of(pairs) * lifted[papers]
    gain -= prices.papers[papers] + prices.reviewers[reviewers]
    for quota in problem.quotas:
        if tolls := prices.quotas.get(quota.name):
            gain -= _charged(quota.cells(pairs), tolls.keys, tolls.values)
    if prices.couples:
        keys, at = np.unique(prices.couples.keys.ravel(), return_inverse=True)
        gain -= _charged(
            pairs, keys, np.bincount(at, prices.couples.values.repeat(2)).astype(float)
        )
    return gain


def _charged(wanted: Ints, keys: Ints, values: Floats) -> Floats:
    """Returns the toll on each of `wanted`, or 0 for one that is not among the sorted `keys`."""
    if not len(keys):
        return np.zeros(len(wanted))
    at = np.searchsorted(keys, wanted) % len(keys)
    return np.where(keys[at] == wanted, values[at], 0)


def _tolls(problem: Problem, prices: Prices) -> float:
    """Returns the most that the quotas, the couples and the floors can bring in."""
    total = 0.0
    for quota in problem.quotas:
        if tolls := prices.quotas.get(quota.name):
            kept = Counter(quota.cells(problem.kept).tolist())
            held = [kept[cell] for cell in tolls.keys.tolist()]
            total += np.dot(tolls.values, np.maximum(quota.most[tolls.keys // quota.width], held))
    if prices.couples:
        total += prices.couples.values.sum()
    if floors := problem.floors:
        lift = _lift(problem, prices)
        total += np.max([-floors.cost(z) - lift * z for z in floors.levels], axis=0).sum()
    return total


def _lift(problem: Problem, prices: Prices) -> Floats:
    if problem.floors is None or prices.lift is None:
        return np.zeros(len(problem.demand))
    return prices.lift.clip(0, problem.floors.weights.sum())


def _excesses(rule: str, pairs: Ints, owners: Ints, limits: Ints) -> Iterator[Breach]:
    """Yields the pairs of each paper, reviewer or cell that has more than its limit."""
    _, at, sizes = np.unique(owners, return_inverse=True, return_counts=True)
    over = sizes[at] > limits
    groups = defaultdict(list)
    for owner, pair in zip(owners[over].tolist(), pairs[over].tolist(), strict=True):
        groups[owner].append(pair)
    yield from (Breach(rule, tuple(group)) for group in groups.values())


def _soundness(problem: Problem, solution: Solution) -> dict[str, object]:
    """Returns whether the solution is free of each defect, by the words that describe it."""
    pairs, prices, lottery = solution.pairs, solution.prices, solution.lottery
    tolls = list(prices.quotas.values())
    if prices.couples:
        tolls.append(prices.couples)
    rules: dict[str, object] = {
        "a pair is chosen twice": (np.diff(pairs) > 0).all(),
        "a forbidden pair is chosen": np.isfinite(problem.scores_of(pairs)).all(),
        "a pair that must stay is gone": np.isin(problem.kept, pairs).all(),
        "a toll is negative": all((toll.values >= 0).all() for toll in tolls),
        "there is no lottery": (lottery is None) == (problem.cap == 1),
    }
    if prices.couples:
        priced = np.unique(prices.couples.keys)
        real = {b.pairs for b in mutual_reviewing(problem.authors, priced, len(problem.max_load))}
        rules["a toll is on no couple"] = real.issuperset(map(tuple, prices.couples.keys.tolist()))
    if lottery:
        free = lottery.probabilities[~np.isin(lottery.pairs, problem.kept)]
        rules["a probability is over the cap"] = (free <= float(problem.cap)).all()
        rules["a pair was drawn that had no chance"] = np.isin(pairs, lottery.pairs).all()
    return rules


def _expected_counts(problem: Problem, solution: Solution) -> list[Floats]:
    """Returns each paper's panel size and each reviewer's load; of a lottery, their means."""
    pairs = solution.lottery.pairs if solution.lottery else solution.pairs
    weights = solution.lottery.probabilities if solution.lottery else np.ones(len(pairs))
    axes = zip(problem.split(pairs), problem.scores.shape, strict=True)
    return [np.bincount(owners, weights, size).astype(np.float64) for owners, size in axes]
