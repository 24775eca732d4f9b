"""Chooses the papers on which reviewers should rate their expertise (TPMS, section 2.1).

This is an assignment in which each reviewer needs k papers. So reviewers are asked about the papers
that they would probably be given, where a low rating matters most.
"""

import math

import numpy as np

from peerage.services.matching.solvers import check, flow
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.numerics.arrays import Floats, Ints, row_blocks


def choose(scores: Floats, each: Ints, seed: int) -> Ints:
    """Returns `each[r]` pairs for each reviewer r, spread evenly over the papers.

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
    """Returns the entropy of the softmax of each paper's standardised scores: (papers,)."""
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
