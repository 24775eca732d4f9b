"""The checker's upper bound on all assignments, from any prices. No solver shares its code."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from peerage.services.matching.solvers.problem import Prices, Problem
from peerage.shared.numerics.arrays import Floats, Ints, on_all_cores, shares_of_blocks

_PAIRS_AT_ONCE = 500_000


def bound(problem: Problem, prices: Prices, unfilled: float = 0, underload: float = 0) -> float:
    """Returns a value that no solution exceeds, by weak duality. It is valid for any prices.

    A solution's value is the sum of its pairs' reduced costs, plus each dual price times the use of
    its constraint. Each of these terms is bounded separately.
    """
    paper_prices, reviewer_prices = prices.papers, prices.reviewers
    kept_panel, kept_load = problem.counts(problem.kept)
    cheapest_seat = paper_prices[problem.demand > kept_panel].min(initial=paper_prices.max())
    panels = paper_prices @ problem.demand - unfilled * cheapest_seat
    least = np.maximum(problem.min_load, kept_load)
    loads = np.maximum(reviewer_prices * problem.max_load, reviewer_prices * least).sum()
    loads -= underload * reviewer_prices[least > kept_load].min(initial=0)
    return float(_gains(problem, prices) + panels + loads + _rule_terms(problem, prices))


def _gains(problem: Problem, prices: Prices) -> float:
    """Returns the sum of all positive reduced costs, plus the reduced costs of the kept pairs."""
    width = len(problem.max_load)
    has_seats = problem.demand > problem.counts(problem.kept)[0]
    lifted = 1 + _lift(problem, prices)
    precision = problem.scores.dtype
    reviewers = prices.reviewers.astype(precision)
    # The duals of quotas and clashes only lower a gain, so a quick pass without them finds every
    # pair whose gain can be positive.
    doubt = 4 * np.finfo(precision).eps * (np.abs(prices.papers) + np.abs(prices.reviewers).max())
    bars = np.where(has_seats, prices.papers - doubt, np.inf).astype(precision)

    def of_blocks(blocks: Sequence[slice]) -> float:
        total, promising, count = 0.0, [], 0
        for rows in blocks:
            block = problem.scores[rows]
            if prices.lift is not None:
                block = block * lifted[rows, None]
            net = block - reviewers
            _add_bonuses(problem, prices, rows, net)
            promising.append(np.flatnonzero(net > bars[rows, None]) + rows.start * width)
            count += len(promising[-1])
            if count > _PAIRS_AT_ONCE or rows == blocks[-1]:
                pairs, promising, count = np.concatenate(promising), [], 0
                gain = _exact_gains(problem, prices, lifted, pairs)
                is_counted = gain > 0
                is_counted[is_counted] = ~np.isin(pairs[is_counted], problem.kept)
                total += _best_uses(problem, pairs[is_counted], gain[is_counted])
        return total

    total = sum(on_all_cores(of_blocks, shares_of_blocks(problem.scores.shape)))
    return float(total + _exact_gains(problem, prices, lifted, problem.kept).sum())


def _add_bonuses(problem: Problem, prices: Prices, rows: slice, net: Floats) -> None:
    if problem.coverage and prices.bonuses:
        knows, needs = problem.coverage.knows, prices.bonuses.keys
        for at in range(*np.searchsorted(needs, [rows.start * len(knows), rows.stop * len(knows)])):
            paper, subject = divmod(needs[at], len(knows))
            net[paper - rows.start, knows[subject]] += prices.bonuses.values[at]


def _best_uses(problem: Problem, pairs: Ints, gains: Floats) -> float:
    """Returns the sum over pairs of the maximum of gain·x − curvature·x², for x up to the cap."""
    if not problem.spread:
        return float(problem.cap * gains.sum())
    curvature = problem.curvature(pairs)
    x = np.minimum(gains / (2 * curvature), float(problem.cap))
    return float(x @ (gains - curvature * x))


def _exact_gains(problem: Problem, prices: Prices, lifted: Floats, pairs: Ints) -> Floats:
    papers, reviewers = problem.split(pairs)
    gain = problem.scores_of(pairs) * lifted[papers]
    gain -= prices.papers[papers] + prices.reviewers[reviewers]
    for quota in problem.quotas:
        if duals := prices.quotas.get(quota.name):
            gain -= _looked_up(quota.cells(pairs), duals.keys, duals.values)
    for duals in prices.clashes.values():
        keys, at = np.unique(duals.keys.ravel(), return_inverse=True)
        gain -= _looked_up(pairs, keys, np.bincount(at, duals.values.repeat(2)).astype(float))
    if problem.coverage and prices.bonuses:
        meeting, needs = problem.coverage.meeting(pairs)
        bonuses = _looked_up(needs, prices.bonuses.keys, prices.bonuses.values)
        gain += np.bincount(meeting, bonuses, len(pairs))
    return gain


def _looked_up(wanted: Ints, keys: Ints, values: Floats) -> Floats:
    """Returns the value for each of `wanted`, or 0 where it is not among the sorted `keys`."""
    if not len(keys):
        return np.zeros(len(wanted))
    at = np.searchsorted(keys, wanted) % len(keys)
    return np.where(keys[at] == wanted, values[at], 0)


def _rule_terms(problem: Problem, prices: Prices) -> float:
    """Returns the bound's terms for the quotas, the clashes, the coverage and the floors."""
    total = 0.0
    for quota in problem.quotas:
        if duals := prices.quotas.get(quota.name):
            kept = Counter(quota.cells(problem.kept).tolist())
            held = [kept[cell] for cell in duals.keys.tolist()]
            total += np.dot(duals.values, np.maximum(quota.most[duals.keys // quota.width], held))
    total += sum(duals.values.sum() for duals in prices.clashes.values())
    if coverage := problem.coverage:
        total += coverage.reward * len(coverage.needs)
        total -= prices.bonuses.values.sum() if prices.bonuses else 0
    if floors := problem.floors:
        lift = _lift(problem, prices)
        total += np.max([-floors.cost(z) - lift * z for z in floors.levels], axis=0).sum()
    return total


def _lift(problem: Problem, prices: Prices) -> Floats:
    if problem.floors is None or prices.lift is None:
        return np.zeros(len(problem.demand))
    return prices.lift.clip(0, problem.floors.weights.sum())
