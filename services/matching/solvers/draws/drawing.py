"""Turns probabilities into one drawn assignment that keeps every hard rule.

Replacing a draw that cannot be mended would make other pairs likelier. So some trial draws
(rehearsals) come first. If any of them fails, `pool` is used instead, which keeps the probability
cap exactly.
"""

from dataclasses import replace
from itertools import count
from statistics import fmean

import numpy as np

from peerage.services.matching.solvers import flow
from peerage.services.matching.solvers.budget import ROUGH, Budget
from peerage.services.matching.solvers.clashes import Rings
from peerage.services.matching.solvers.draws import laminar, marginals, pool
from peerage.services.matching.solvers.draws.laminar import LaminarFlow
from peerage.services.matching.solvers.draws.mending import mended
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import MOST_OVER_THE_CAP, Lottery, Problem, Solution
from peerage.shared.numerics.arrays import Ints


def solve(problem: Problem, budget: Budget) -> Solution:
    """Returns a draw with its lottery. It is incomplete if the cap allows no complete draw."""
    best = marginals.optimise(problem, budget)
    network = laminar.build(problem, best.pairs[best.shares > 0], best.shares[best.shares > 0])
    if _lacks_reviews(problem, network):
        network = laminar.build(problem, best.pairs, best.shares)
    lottery = problem.lottery(network.pairs, network.shares)
    rng = np.random.default_rng(budget.seed)
    if network.splits_a_cell or _may_clash(problem, lottery.pairs):
        rough = replace(budget, gap=ROUGH)
        drawn, lottery = _draw_and_mend(problem, network, lottery, rng, rough)
        budget.ran_out |= rough.ran_out
    else:
        drawn = merged(next(network.draws(rng)), problem.kept)
    return Solution(drawn, best.prices, lottery=lottery)


def expected_total(problem: Problem, budget: Budget) -> float:
    """Returns the expected total of the best lottery, without drawing from it."""
    if problem.is_flow and (lottery := flow.solve(problem).lottery):
        return float(lottery.probabilities @ problem.scores_of(lottery.pairs))
    best = marginals.optimise(problem, budget)
    return float(best.shares @ problem.scores_of(best.pairs) + problem.sums(problem.kept).sum())


def is_impossible(problem: Problem) -> bool:
    """Returns whether the cap, the loads and any single hard quota rule out a complete draw."""
    hard = [[quota.name] for quota in problem.with_hard_rules().quotas]
    alone = (replace(problem.with_only(*rule), cap=problem.cap) for rule in hard or [[]])
    return any(map(flow.falls_short, alone))


def _draw_and_mend(
    problem: Problem,
    network: LaminarFlow,
    lottery: Lottery,
    rng: np.random.Generator,
    budget: Budget,
) -> tuple[Ints, Lottery]:
    is_short = _lacks_reviews(problem, network)
    rehearsals = 0 if is_short or problem.cap == 1 else _rehearsals(float(problem.cap))
    # Only hard rules can make a draw fail, so a large problem rehearses with those alone. Its one
    # real draw is enough to measure what mending costs.
    is_large = budget.calls_for_auction(problem.scores.size)
    rules = [*[problem.essentials() if is_large else problem] * rehearsals, problem]
    complete, moved, losses = [], [], []
    for own, chosen in zip(rules, network.draws(rng, len(rules)), strict=True):
        drawn = merged(chosen, problem.kept)
        pairs = mended(own, lottery, drawn, rng, budget)
        has_failed = problem.missing(pairs) > 0
        if own is problem or has_failed:
            moved.append(len(np.setdiff1d(drawn, pairs)) / max(len(chosen), 1))
            losses.append(problem.scores_of(drawn).sum() - problem.scores_of(pairs).sum())
        if has_failed:
            break
        complete.append(pairs)
    needs_pool = has_failed and not is_short
    if needs_pool and (pooled := pool.draw(problem, lottery, complete, rng, budget)):
        return pooled
    return pairs, replace(lottery, exact=False, moved=fmean(moved), loss=fmean(losses))


def _rehearsals(cap: float) -> int:
    """Returns how many rehearsals keep every probability within MOST_OVER_THE_CAP of the cap.

    If draws fail with probability f, then n rehearsals succeed and the real draw fails with
    probability f·(1 − f)^n, which is highest at f = 1 / (n + 1). Only in that case does a pair get
    a second chance, which is at most the cap.
    """
    return next(n for n in count() if cap * n**n / (n + 1) ** (n + 1) <= MOST_OVER_THE_CAP)


def _lacks_reviews(problem: Problem, network: LaminarFlow) -> bool:
    seats, least, _ = problem.remaining(problem.kept)
    units = network.units[: len(network.pairs)]
    loads = np.bincount(problem.split(network.pairs)[1], units, problem.width)
    return bool(units.sum() < seats.sum() * network.unit or (loads < least * network.unit).any())


def _may_clash(problem: Problem, pairs: Ints) -> bool:
    return any(
        (isinstance(rule, Rings) and (rule.longest > 2 or len(rule.given)))
        or len(problem.clashes(rule, pairs))
        for rule in problem.clash_rules
    )
