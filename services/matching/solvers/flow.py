"""The exact highest total of a flow problem, by column generation.

Solve a minimum-cost flow on some promising pairs, and read its dual prices. Then scan the whole
matrix for pairs with a positive reduced cost, add them, and solve again. When no such pair is left,
the flow is optimal over all pairs. A few rounds suffice, each on about twenty pairs a paper.
"""

import math
from dataclasses import replace

import numpy as np

from peerage.services.matching.solvers import network, rounding
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.pricing import Pricer, clearing_prices, gains
from peerage.services.matching.solvers.problem import Prices, Problem, Quota, Solution
from peerage.shared.numerics.arrays import Floats, Ints, row_blocks

# Below this many pairs, loading compiled code takes longer than the flow.
_FEWEST_FOR_PATHS = 20_000_000
# With less capacity than this for each seat, the paths grow so long that the flow is quicker.
_LEAST_ROOM_FOR_PATHS = 1.05
_SPARE_PER_PAPER = 10
_PER_REVIEWER = 4
_SMALLEST_SAMPLED = 200  # papers or reviewers
_NEAR_MISS = 0.01  # of the scores' range
_ROUNDS_WITH_NEAR_MISSES = 2


def solve(problem: Problem, seed: int = 0) -> Solution:
    """Returns the assignment with the highest total, or under a cap a draw from the best lottery.

    `problem.is_flow` must hold.
    """
    if problem.scores.size >= _FEWEST_FOR_PATHS and _suits_paths(problem):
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
        lottery = problem.lottery(pairs[share > 0], share[share > 0])
        units = next(rounding.draws(flow.tail, flow.head, units, [unit], rng))
    chosen = merged(pairs[units[: len(pairs)] > 0], problem.kept)
    return Solution(chosen, flow.prices, candidates=pairs, lottery=lottery)


def _suits_paths(problem: Problem) -> bool:
    """Returns whether `paths` applies, and has the spare capacity that makes it quick."""
    seats, least, most = problem.remaining(problem.kept)
    if problem.cap < 1 or least.any() or problem.scores.dtype != np.float32:
        return False
    for quota in problem.quotas:
        needed_outside = (seats - quota.most).clip(0).sum() if quota.width == 1 else 0
        is_tight = most[quota.classes < 0].sum() < _LEAST_ROOM_FOR_PATHS * needed_outside
        if is_tight or (quota.most[seats > 0] <= 0).any():
            return False
    return bool(most.sum() > _LEAST_ROOM_FOR_PATHS * seats.sum() > 0)


def falls_short(problem: Problem) -> bool:
    """Returns whether no assignment (under a cap, no lottery) is complete."""
    return _optimise(problem, np.random.default_rng(0))[1].short


def _optimise(problem: Problem, rng: np.random.Generator) -> tuple[Ints, network.Flow]:
    """Returns the pairs that column generation added, and the optimal flow on them."""
    pricer = Pricer(problem, rng)
    kept = problem.kept
    per_paper = math.ceil(int(problem.demand.max()) / problem.cap) + _SPARE_PER_PAPER
    per_reviewer = math.ceil(int(problem.min_load.max()) / problem.cap) + _PER_REVIEWER
    prices = Prices(np.zeros(len(problem.demand)), _estimate_reviewer_prices(problem, rng))
    pairs = pricer.best_for_papers(prices, per_paper, -np.inf, kept)
    prices = Prices(_first_paper_prices(problem, pairs, prices.reviewers), prices.reviewers)
    pairs = merged(pairs, pricer.best_for_reviewers(prices, per_reviewer, kept))

    # A small penalty for missing reviews keeps the prices informative. The decisive penalty
    # outweighs any chain of swaps, and is needed only to prove that a shortfall is unavoidable.
    penalty = 2 * pricer.score_range
    decisive = (min(problem.scores.shape) + 2) * pricer.score_range
    rounds = 0
    while True:
        flow = network.solve(problem, pairs, penalty)
        rounds += 1
        noise = flow.step + pricer.tolerance(flow.prices)
        taken = merged(pairs, kept)
        floor = -_NEAR_MISS * pricer.score_range if rounds <= _ROUNDS_WITH_NEAR_MISSES else noise
        better = pricer.best_for_papers(flow.prices, per_paper, floor, taken)
        if floor < 0 and not (gains(problem, flow.prices, better) > noise).any():
            better = pricer.best_for_papers(flow.prices, per_paper, noise, taken)
        if len(better):
            pairs = merged(pairs, better)
        elif flow.short and penalty < decisive:
            penalty = decisive
        else:
            # Raise the prices by the rounding step, or each tied pair would add it to the bound.
            padded = replace(flow.prices, papers=flow.prices.papers + flow.step)
            return pairs, replace(flow, prices=padded)


def _estimate_reviewer_prices(problem: Problem, rng: np.random.Generator) -> Floats:
    """Estimates the reviewers' prices, by solving a random quarter of the papers and reviewers.

    Every reviewer is then priced against the sampled papers. Without this estimate, all papers
    would start with the same few popular reviewers.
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
    """Estimates each paper's price as its lowest score less reviewer's price, among `pairs`."""
    papers, reviewers = problem.split(pairs)
    prices = np.full(len(problem.demand), np.inf)
    np.minimum.at(prices, papers, problem.scores_of(pairs) - reviewer_prices[reviewers])
    return np.where(np.isfinite(prices), prices, np.finfo(np.float32).max / 4)
