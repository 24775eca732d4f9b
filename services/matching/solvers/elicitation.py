"""Choosing the papers that reviewers should rate (TPMS, section 2.1).

It is a matching in which each reviewer needs k papers. So they are asked about what they would
otherwise be given, where a low rating tells the most.
"""

import math

import numpy as np

from peerage.services.matching.solvers import check, flow
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Floats, Ints, row_blocks


def choose(scores: Floats, each: Ints, seed: int) -> Ints:
    """Returns `each` pairs for each reviewer, spread evenly over the papers.

    Pairs are numbered as in `scores`, which is (reviewers, papers).
    """
    papers = scores.shape[1]
    demand = np.minimum(each, [np.isfinite(row).sum() for row in scores])
    most = math.ceil(demand.sum() / papers)
    while True:
        problem = Problem(scores, demand, np.zeros(papers, int), np.full(papers, most))
        solution = flow.solve(problem, seed)
        if not check.verify(problem, solution).missing:
            return solution.pairs
        most += 1 + most // 4


def entropies(scores: Floats) -> Floats:
    """Returns each paper's entropy over reviewers, by the softmax of standard scores: (papers,)."""
    allowed = np.isfinite(scores)
    spread = scores.std(where=allowed, dtype=np.float64) if allowed.any() else 0
    entropy = np.full(len(scores), np.inf)
    for rows in row_blocks(scores.shape):
        some = allowed[rows].any(axis=1)
        logits = scores[rows][some] / (spread or 1)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        shares = weights / weights.sum(axis=1, keepdims=True)
        entropy[rows][some] = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1)
    return entropy
