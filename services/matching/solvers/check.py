"""The independent checker: verifies a solution and bounds all others. No solver shares its code."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby
from math import inf
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.clashes import ClashRule, Rings
from peerage.services.matching.solvers.duality import bound
from peerage.services.matching.solvers.problem import Lottery, Problem, Solution
from peerage.services.matching.solvers.review_graph import ReviewGraph
from peerage.shared.numerics.arrays import Floats, Ints

_TOLERANCE = 1e-6
_LOTTERY_SLACK = 1000  # times the tolerance


class BrokenRuleError(Exception):
    """A solver returned an invalid result, which is a bug. The result is never stored."""


class Breach(NamedTuple):
    """One violation of a rule."""

    rule: str
    pairs: tuple[int, ...]  # the pairs that together break the rule


@dataclass(frozen=True)
class Verdict:
    """The value and the bound of a solution that breaks no rule."""

    total: float
    value: float  # of the objective; for a lottery, at its probabilities
    bound: float  # on the value of any solution that lacks no more reviews
    optimal: bool
    missing: float  # open seats, and reviews that minimum loads lack
    expected: float | None = None  # a lottery's expected total, before any draw is mended

    @property
    def gap(self) -> float:
        """The relative optimality gap: bound less value, over the larger of the two."""
        return (self.bound - self.value) / (max(abs(self.bound), abs(self.value)) or 1)


def verify(problem: Problem, solution: Solution) -> Verdict:
    """Returns a solution's value and a bound on all others, or raises BrokenRuleError."""
    pairs = solution.pairs
    broken = {breach.rule for breach in forbidden(problem, pairs)}
    broken |= {rule for rule, holds in _soundness(problem, solution).items() if not holds}
    if broken:
        raise BrokenRuleError("; ".join(sorted(broken)))
    total = float(problem.scores_of(pairs).sum())
    panel, load = _expected_counts(problem, solution)
    value = _of_lottery(problem, solution.lottery) if solution.lottery else problem.value(pairs)
    unfilled = float((problem.demand - panel).sum())
    underload = float(np.maximum(problem.min_load - load, 0).sum())
    highest = bound(problem, solution.prices, unfilled, underload)
    size = np.abs(problem.scores_of(pairs)).max(initial=0) or 1
    tolerance = _TOLERANCE * max(len(pairs), 1) * size
    lottery = solution.lottery
    # Unless the problem is a flow, probabilities keep the rules only approximately, and each draw
    # is mended.
    slack = tolerance * (_LOTTERY_SLACK if lottery and not problem.is_flow else 1)
    if highest < value - slack and (lottery is None or lottery.exact):
        raise BrokenRuleError(f"the bound {highest} is below the value {value}")
    optimal = bool(solution.proven or highest - value <= tolerance)
    is_nothing = not value and highest <= slack  # Otherwise a value of 0 has a gap of 100%.
    highest = value if solution.proven or is_nothing else max(highest, value)
    expected = float(lottery.probabilities @ problem.scores_of(lottery.pairs)) if lottery else None
    return Verdict(total, value, highest, optimal, round(unfilled + underload, 6), expected)


def forbidden(problem: Problem, pairs: Ints) -> list[Breach]:
    """Returns the breaches of hard rules, except breaches that involve only kept pairs."""
    kept = set(problem.kept.tolist())
    hard = problem.with_hard_rules()
    return [breach for breach in breaches(hard, pairs) if not kept.issuperset(breach.pairs)]


def breaches(problem: Problem, pairs: Ints) -> Iterator[Breach]:
    """Yields every exceeded limit and every clash among the pairs, for soft rules too."""
    papers, reviewers = problem.split(pairs)
    yield from _excesses("reviewers_per_paper", pairs, papers, problem.demand[papers])
    yield from _excesses("max_load", pairs, reviewers, problem.max_load[reviewers])
    for quota in problem.quotas:
        classes = quota.classes[reviewers]
        cells = papers * (quota.classes.max(initial=0) + 1) + classes
        limited = classes >= 0
        yield from _excesses(
            quota.name, pairs[limited], cells[limited], quota.most[papers[limited]]
        )
    for rule in problem.clash_rules:
        yield from (Breach(rule.name, clash) for clash in _clashes(rule, pairs, problem.width))


def _clashes(rule: ClashRule, pairs: Ints, width: int) -> list[tuple[int, ...]]:
    """Returns each set of pairs that breaks a clash rule, as a sorted tuple."""
    if isinstance(rule, Rings):
        graph = ReviewGraph(rule.authors, pairs, width, rule.given)
        return sorted({clash for ring in graph.rings(rule.longest) for clash in graph.pairs(ring)})
    apart = set(map(tuple, rule.reviewers.tolist()))
    return [
        (one, other)
        for _, panel in groupby(sorted(pairs.tolist()), lambda pair: pair // width)
        for one, other in combinations(panel, 2)
        if (one % width, other % width) in apart
    ]


def _excesses(rule: str, pairs: Ints, owners: Ints, limits: Ints) -> Iterator[Breach]:
    """Yields the pairs of each paper, reviewer or cell that has more than its limit."""
    _, at, sizes = np.unique(owners, return_inverse=True, return_counts=True)
    over = sizes[at] > limits
    groups = defaultdict(list)
    for owner, pair in zip(owners[over].tolist(), pairs[over].tolist(), strict=True):
        groups[owner].append(pair)
    yield from (Breach(rule, tuple(group)) for group in groups.values())


def _soundness(problem: Problem, solution: Solution) -> dict[str, object]:
    """Maps the description of each possible defect to whether the solution is free of it."""
    pairs, prices, lottery = solution.pairs, solution.prices, solution.lottery
    limits = {rule.name: rule.price for rule in problem.limits}
    duals = [(own, limits.get(name, inf)) for name, own in (prices.quotas | prices.clashes).items()]
    if problem.coverage and prices.bonuses:
        duals.append((prices.bonuses, problem.coverage.reward))
    rules: dict[str, object] = {
        "a pair is chosen twice": (np.diff(pairs) > 0).all(),
        "a forbidden pair is chosen": np.isfinite(problem.scores_of(pairs)).all(),
        "a pair that must stay is gone": np.isin(problem.kept, pairs).all(),
        "a rule's dual is negative": all((own.values >= 0).all() for own, _ in duals),
        "a dual exceeds its rule's penalty": all((own.values <= most).all() for own, most in duals),
        "there is no lottery": (lottery is not None) == problem.is_drawn,
        "a dual is on pairs that do not clash": _duals_are_on_clashes(problem, solution),
    }
    if lottery:
        free = lottery.probabilities[~np.isin(lottery.pairs, problem.kept)]
        rules["a probability is over the cap"] = (free <= float(problem.cap)).all()
        had_chance = np.isin(pairs, lottery.pairs).all()
        rules["a pair was drawn that had no chance"] = had_chance or not lottery.exact
    return rules


def _duals_are_on_clashes(problem: Problem, solution: Solution) -> bool:
    rules = {rule.name: rule for rule in problem.clash_rules}
    for name, duals in solution.prices.clashes.items():
        rule = rules[name]
        of_two = Rings(name, rule.authors) if isinstance(rule, Rings) else rule
        real = set(_clashes(of_two, np.unique(duals.keys), problem.width))
        all_stay = np.isin(duals.keys, problem.kept).all(axis=1).any()
        if all_stay or not real.issuperset(map(tuple, np.sort(duals.keys).tolist())):
            return False
    return True


def _of_lottery(problem: Problem, lottery: Lottery) -> float:
    """Returns the objective at a lottery's probabilities, with soft rules applied on average.

    Rings of more than two reviewers are not counted, as they are handled in each draw.
    """
    order = np.argsort(lottery.pairs)
    pairs, x = lottery.pairs[order], lottery.probabilities[order]
    is_kept = np.isin(pairs, problem.kept)
    value = x @ problem.scores_of(pairs) - problem.curvature(pairs[~is_kept]) @ x[~is_kept] ** 2
    for quota in (quota for quota in problem.quotas if quota.price < inf):
        cells, at = np.unique(quota.cells(pairs), return_inverse=True)
        allowed = np.maximum(quota.most[cells // quota.width], np.bincount(at, is_kept))
        value -= quota.price * (np.bincount(at, x) - allowed)[cells >= 0].clip(0).sum()
    for rule in (rule for rule in problem.clash_rules if rule.price < inf):
        at = np.searchsorted(pairs, rule.couples(pairs, problem.width))
        value -= rule.price * (x[at].sum(axis=1) - 1)[~is_kept[at].all(axis=1)].clip(0).sum()
    if coverage := problem.coverage:
        meeting, needs = coverage.meeting(pairs)
        met = np.bincount(np.unique(needs, return_inverse=True)[1], x[meeting])
        value += coverage.reward * met.clip(max=1).sum()
    return float(value)


def _expected_counts(problem: Problem, solution: Solution) -> list[Floats]:
    """Returns each paper's panel size and each reviewer's load; for a lottery, their means."""
    pairs = solution.lottery.pairs if solution.lottery else solution.pairs
    weights = solution.lottery.probabilities if solution.lottery else np.ones(len(pairs))
    axes = zip(problem.split(pairs), problem.scores.shape, strict=True)
    return [np.bincount(owners, weights, size).astype(np.float64) for owners, size in axes]
