"""The assignment with the highest total, found exactly on a small share of the pairs.

Solve a network of promising pairs, and read its dual prices. Then go through the whole matrix for
pairs whose score is more than their two prices, add them, and solve again. When there is none, the
network's optimum is the optimum over all pairs. A few rounds do, each on some twenty pairs a paper.
"""

import numpy as np

from peerage.services.matching import network
from peerage.services.matching.candidates import (
    best_for_papers,
    best_for_reviewers,
    clearing_prices,
)
from peerage.services.matching.problem import Prices, Problem, Solution
from peerage.shared.matrix import Floats, Ints, row_blocks

_SPARE_PER_PAPER = 12
_PER_REVIEWER = 4
_SMALLEST_SAMPLED = 200  # papers or reviewers
_NEAR_MISS = 0.015  # of the scores' range
_ROUNDS_WITH_NEAR_MISSES = 2


def solve(problem: Problem, seed: int = 0) -> Solution:
    rng = np.random.default_rng(seed)
    scores, kept = problem.scores, problem.kept
    papers, reviewers = scores.shape
    reach = _range(scores)
    per_paper = int(problem.demand.max()) + _SPARE_PER_PAPER
    per_reviewer = int(problem.min_load.max()) + _PER_REVIEWER
    noise = rng.random(2 * max(papers, reviewers)) * reach * 1e-10

    prices = Prices(np.zeros(papers), _estimate_reviewer_prices(problem, rng))
    pairs, _ = best_for_papers(scores, prices, per_paper, -np.inf, kept, noise)
    prices = Prices(_weakest(problem, pairs, prices.reviewers), prices.reviewers)
    pairs = np.union1d(
        pairs, best_for_reviewers(scores, prices, per_reviewer, -np.inf, kept, noise)
    )

    # A small penalty keeps prices informative. One that outweighs any chain of swaps is needed
    # only to be sure that a shortfall cannot be avoided.
    penalty, decisive = 2 * reach, (min(papers, reviewers) + 2) * reach
    rounds = 0
    while True:
        flow = network.solve(problem, pairs, penalty)
        rounds += 1
        floor = -_NEAR_MISS * reach if rounds <= _ROUNDS_WITH_NEAR_MISSES else flow.step
        taken = np.union1d(pairs, kept)
        better, gain = best_for_papers(scores, flow.prices, per_paper, floor, taken, noise)
        if gain > flow.step + noise.max():
            pairs = np.union1d(pairs, better)
        elif flow.short and penalty < decisive:
            penalty = decisive
        else:
            # Raised by the rounding, so that ties do not each add it to the bound.
            padded = flow.prices.papers + flow.step + noise.max()
            return Solution(np.union1d(flow.pairs, kept), Prices(padded, flow.prices.reviewers))


def _estimate_reviewer_prices(problem: Problem, rng: np.random.Generator) -> Floats:
    """Solve a quarter of the papers and reviewers, then price everyone against those papers.

    Otherwise all papers would start with the same few popular reviewers.
    """
    papers, reviewers = problem.scores.shape
    if min(papers, reviewers) < _SMALLEST_SAMPLED:
        return np.zeros(reviewers)
    rows = np.sort(rng.choice(papers, papers // 4, replace=False))
    columns = np.sort(rng.choice(reviewers, reviewers // 4, replace=False))
    demand, min_load, max_load = problem.remaining(problem.kept)
    sample = Problem(
        problem.scores[np.ix_(rows, columns)], demand[rows], min_load[columns], max_load[columns]
    )
    paper_prices = solve(sample, int(rng.integers(2**63))).prices.papers
    return np.concatenate(
        [
            clearing_prices(
                problem.scores[rows, block].T - paper_prices, min_load[block], max_load[block]
            )
            for block in row_blocks((reviewers, len(rows)))
        ]
    )


def _weakest(problem: Problem, pairs: Ints, reviewer_prices: Floats) -> Floats:
    """A first price for each paper: the net score of the worst of its pairs."""
    papers, reviewers = problem.split(pairs)
    prices = np.full(len(problem.demand), np.inf)
    np.minimum.at(prices, papers, problem.scores_of(pairs) - reviewer_prices[reviewers])
    return np.where(np.isfinite(prices), prices, 0)


def _range(scores: Floats) -> float:
    """From the lowest allowed score to the highest. Never 0."""
    low, high = np.inf, -np.inf
    for rows in row_blocks(scores.shape):
        block = scores[rows]
        high = max(high, float(block.max()))
        low = min(low, float(np.where(np.isfinite(block), block, np.inf).min()))
    return high - low if high > low else 1.0
