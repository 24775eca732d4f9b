"""The assignment with the highest total, found exactly on a small share of the pairs.

Solve a network of promising pairs, and read its dual prices. Then go through the whole matrix for
pairs whose score is more than their prices, add them, and solve again. When there is none, the
network's optimum is the optimum over all pairs. A few rounds do, each on some twenty pairs a paper.
"""

import math
from dataclasses import replace

import numpy as np

from peerage.services.matching.solvers import network, rounding
from peerage.services.matching.solvers.candidates import Scan, clearing_prices, gains
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import Lottery, Prices, Problem, Quota, Solution
from peerage.shared.numerics.arrays import Floats, Ints, row_blocks

_FEWEST_FOR_PATHS = 20_000_000  # pairs. Below that, loading compiled code takes longer than a flow.
_SPARE_PER_PAPER = 10
_PER_REVIEWER = 4
_SMALLEST_SAMPLED = 200  # papers or reviewers
_NEAR_MISS = 0.01  # of the scores' range
_ROUNDS_WITH_NEAR_MISSES = 2


def solve(problem: Problem, seed: int = 0) -> Solution:
    """Returns the highest total, or under a cap a draw from the best lottery.

    The problem must be one that `is_flow`.
    """
    if _is_plain(problem) and problem.scores.size >= _FEWEST_FOR_PATHS:
        from peerage.services.matching.solvers import paths

        if solution := paths.solve(problem):
            return solution
    rng = np.random.default_rng(seed)
    pairs, flow = _optimise(problem, rng)
    units = flow.units
    unit = problem.cap.denominator
    lottery = None
    if unit > 1:
        share = units[: len(pairs)] / unit
        lottery = Lottery(
            np.concatenate([pairs[share > 0], problem.kept]),
            np.concatenate([share[share > 0], np.ones(len(problem.kept))]),
        )
        units = next(rounding.draws(flow.tail, flow.head, units, [unit], rng))
    chosen = merged(pairs[units[: len(pairs)] > 0], problem.kept)
    return Solution(chosen, flow.prices, candidates=pairs, lottery=lottery)


def _is_plain(problem: Problem) -> bool:
    """Says whether only the demands and the maximum loads count, with capacity to spare."""
    seats, least, most = problem.remaining(problem.kept)
    has_limits = problem.quotas or problem.cap < 1 or least.any()
    is_roomy = most.sum() > 1.05 * seats.sum() > 0
    return bool(is_roomy and not has_limits and problem.scores.dtype == np.float32)


def falls_short(problem: Problem) -> bool:
    """Says whether no assignment, or under a cap no lottery, is complete."""
    return _optimise(problem, np.random.default_rng(0))[1].short


def _optimise(problem: Problem, rng: np.random.Generator) -> tuple[Ints, network.Flow]:
    """Returns the pairs that were worth considering, and the best flow on them."""
    scan = Scan(problem, rng)
    kept = problem.kept
    per_paper = math.ceil(int(problem.demand.max()) / problem.cap) + _SPARE_PER_PAPER
    per_reviewer = math.ceil(int(problem.min_load.max()) / problem.cap) + _PER_REVIEWER
    prices = Prices(np.zeros(len(problem.demand)), _estimate_reviewer_prices(problem, rng))
    pairs = scan.best_for_papers(prices, per_paper, -np.inf, kept)
    prices = Prices(_first_paper_prices(problem, pairs, prices.reviewers), prices.reviewers)
    pairs = merged(pairs, scan.best_for_reviewers(prices, per_reviewer, kept))

    # A small penalty keeps prices informative. One that outweighs any chain of swaps is needed
    # only to be sure that a shortfall cannot be avoided.
    penalty = 2 * scan.reach
    decisive = (min(problem.scores.shape) + 2) * scan.reach
    rounds = 0
    while True:
        flow = network.solve(problem, pairs, penalty)
        rounds += 1
        noise = flow.step + scan.tolerance(flow.prices)
        taken = merged(pairs, kept)
        floor = -_NEAR_MISS * scan.reach if rounds <= _ROUNDS_WITH_NEAR_MISSES else noise
        better = scan.best_for_papers(flow.prices, per_paper, floor, taken)
        if floor < 0 and not (gains(problem, flow.prices, better) > noise).any():
            better = scan.best_for_papers(flow.prices, per_paper, noise, taken)
        if len(better):
            pairs = merged(pairs, better)
        elif flow.short and penalty < decisive:
            penalty = decisive
        else:
            # Raised by the rounding, so that ties do not each add it to the bound.
            padded = replace(flow.prices, papers=flow.prices.papers + flow.step)
            return pairs, replace(flow, prices=padded)


def _estimate_reviewer_prices(problem: Problem, rng: np.random.Generator) -> Floats:
    """Returns first prices for the reviewers, from solving a quarter of the papers and reviewers.

    Everyone is priced against those papers. Otherwise all papers would start with the same few
    popular reviewers.
    """
    papers, reviewers = problem.scores.shape
    if min(papers, reviewers) < _SMALLEST_SAMPLED:
        return np.zeros(reviewers)
    rows = np.sort(rng.choice(papers, papers // 4, replace=False))
    columns = np.sort(rng.choice(reviewers, reviewers // 4, replace=False))
    demand, min_load, max_load = problem.remaining(problem.kept)
    sample = Problem(
        problem.scores[np.ix_(rows, columns)],
        demand[rows],
        min_load[columns],
        max_load[columns],
        quotas=tuple(Quota(q.name, q.classes[columns], q.most[rows]) for q in problem.quotas),
        cap=problem.cap,
    )
    sample_prices = _optimise(sample, rng)[1].prices
    paper_prices = sample_prices.papers.astype(problem.scores.dtype)
    return np.concatenate(
        [
            clearing_prices(
                problem.scores[rows, block].T - paper_prices, min_load[block], max_load[block]
            )
            for block in row_blocks((reviewers, len(rows)))
        ],
        dtype=np.float64,
    )


def _first_paper_prices(problem: Problem, pairs: Ints, reviewer_prices: Floats) -> Floats:
    """Returns a first price for each paper: the net score of the worst of its pairs."""
    papers, reviewers = problem.split(pairs)
    prices = np.full(len(problem.demand), np.inf)
    np.minimum.at(prices, papers, problem.scores_of(pairs) - reviewer_prices[reviewers])
    return np.where(np.isfinite(prices), prices, np.finfo(np.float32).max / 4)
