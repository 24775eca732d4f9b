"""Verifies a solution, and bounds every other. It shares no code with any solver."""

from dataclasses import dataclass

import numpy as np

from peerage.services.matching.problem import Problem, Solution
from peerage.shared.matrix import row_blocks

_TOLERANCE = 1e-6


class BrokenRuleError(Exception):
    """A solver has a bug. Its result is never stored."""


@dataclass(frozen=True)
class Verdict:
    total: float
    bound: float  # on the total of any assignment that falls no further short
    optimal: bool
    short: bool  # a seat is unfilled, or a load is below its minimum


def verify(problem: Problem, solution: Solution) -> Verdict:
    pairs = solution.pairs
    panel, load = problem.counts(pairs)
    scores = problem.scores_of(pairs)
    rules = {
        "a pair is chosen twice": len(np.unique(pairs)) == len(pairs),
        "a forbidden pair is chosen": np.isfinite(scores).all(),
        "a pair that must stay is gone": np.isin(problem.kept, pairs).all(),
        "a paper has too many reviewers": (panel <= problem.demand).all(),
        "a reviewer is over their load": (load <= problem.max_load).all(),
    }
    if broken := [rule for rule, holds in rules.items() if not holds]:
        raise BrokenRuleError("; ".join(broken))
    unfilled = int((problem.demand - panel).sum())
    underload = int(np.maximum(problem.min_load - load, 0).sum())
    total = float(scores.sum())
    bound = _bound(problem, solution, unfilled, underload)
    tolerance = _TOLERANCE * max(len(pairs), 1) * (np.abs(scores).max(initial=0) or 1)
    if bound < total - tolerance:
        raise BrokenRuleError(f"the bound {bound} is below the total {total}")
    return Verdict(
        total, max(bound, total), bool(bound - total <= tolerance), unfilled + underload > 0
    )


def _bound(problem: Problem, solution: Solution, unfilled: int, underload: int) -> float:
    """Weak duality, over all pairs. It holds whatever the prices u and v are.

    A total is  Σ (score − u − v) + Σ u · panel + Σ v · load,  and each sum is bounded alone.
    """
    u, v = solution.prices.papers, solution.prices.reviewers
    gains = 0.0
    for rows in row_blocks(problem.scores.shape):
        gain = problem.scores[rows] - v
        gain -= u[rows, None]
        gains += gain[gain > 0].sum()
    papers, reviewers = problem.split(problem.kept)
    gains += np.minimum(problem.scores_of(problem.kept) - u[papers] - v[reviewers], 0).sum()

    kept_panel, kept_load = problem.counts(problem.kept)
    panels = u @ problem.demand - unfilled * u[problem.demand > kept_panel].min(initial=u.max())
    least = np.maximum(problem.min_load, kept_load)
    loads = np.maximum(v * problem.max_load, v * least).sum()
    loads -= underload * v[least > kept_load].min(initial=0)
    return float(gains + panels + loads)
