"""One draw, from its probabilities to an assignment that keeps every hard rule.

A draw that cannot be mended must be replaced, and that could make other pairs likelier. So some
draws are rehearsed first, and if any of them fails, the pool is used, which keeps the cap exactly.
"""

from dataclasses import replace
from itertools import count
from statistics import fmean

import numpy as np

from peerage.services.matching.solvers import flow
from peerage.services.matching.solvers.budget import ROUGH, Budget
from peerage.services.matching.solvers.clashes import Rings
from peerage.services.matching.solvers.draws import chances, nesting, pool
from peerage.services.matching.solvers.draws.mending import mended
from peerage.services.matching.solvers.draws.nesting import Nest
from peerage.services.matching.solvers.pairs import merged
from peerage.services.matching.solvers.problem import MOST_OVER_THE_CAP, Lottery, Problem, Solution
from peerage.shared.numerics.arrays import Ints


def solve(problem: Problem, budget: Budget) -> Solution:
    """Returns a draw and its lottery. It falls short if no complete one is found under the cap."""
    best = chances.optimise(problem, budget)
    nest = nesting.nest(problem, best.pairs[best.shares > 0], best.shares[best.shares > 0])
    if _lacks_reviews(problem, nest):
        nest = nesting.nest(problem, best.pairs, best.shares)
    pairs = np.concatenate([nest.pairs, problem.kept])
    order = np.argsort(pairs)
    lottery = Lottery(pairs[order], np.append(nest.shares, np.ones(len(problem.kept)))[order])
    rng = np.random.default_rng(budget.seed)
    if nest.splits_a_cell or _may_clash(problem, lottery.pairs):
        rough = replace(budget, gap=ROUGH)
        drawn, lottery = _draw_and_mend(problem, nest, lottery, rng, rough)
        budget.ran_out |= rough.ran_out
    else:
        drawn = merged(next(nest.draws(rng)), problem.kept)
    return Solution(drawn, best.prices, candidates=best.pairs, lottery=lottery)


def expected_total(problem: Problem, budget: Budget) -> float:
    """Returns the expected total of the best lottery, without drawing from it."""
    if problem.is_flow and (lottery := flow.solve(problem).lottery):
        return float(lottery.probabilities @ problem.scores_of(lottery.pairs))
    best = chances.optimise(problem, budget)
    return float(best.shares @ problem.scores_of(best.pairs) + problem.sums(problem.kept).sum())


def is_impossible(problem: Problem) -> bool:
    """Says whether the cap and the loads, with one quota at most, rule out a complete draw."""
    hard = [[quota.name] for quota in problem.quotas if quota.name in problem.hard_rules]
    alone = (replace(problem.with_only(*rule), cap=problem.cap) for rule in hard or [[]])
    return any(map(flow.falls_short, alone))


def _draw_and_mend(
    problem: Problem, nest: Nest, lottery: Lottery, rng: np.random.Generator, budget: Budget
) -> tuple[Ints, Lottery]:
    is_short = _lacks_reviews(problem, nest)
    rehearsals = 0 if is_short or problem.cap == 1 else _rehearsals(float(problem.cap))
    # Only hard rules make a draw fail, and in a large conference one draw is measure enough.
    is_large = budget.calls_for_auction(problem.scores.size)
    rules = [*[problem.essentials() if is_large else problem] * rehearsals, problem]
    complete, moved, losses = [], [], []
    for own, chosen in zip(rules, nest.draws(rng, len(rules)), strict=True):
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
    """Returns how many rehearsals keep every pair within MOST_OVER_THE_CAP of the cap.

    If draws fail with probability f, then n succeed and the real one fails with f·(1 − f)^n, which
    is highest at f = 1 / (n + 1). Only then does a pair get a second chance, of the cap at most.
    """
    return next(n for n in count() if cap * n**n / (n + 1) ** (n + 1) <= MOST_OVER_THE_CAP)


def _lacks_reviews(problem: Problem, nest: Nest) -> bool:
    seats, least, _ = problem.remaining(problem.kept)
    units = nest.units[: len(nest.pairs)]
    loads = np.bincount(problem.split(nest.pairs)[1], units, problem.width)
    return bool(units.sum() < seats.sum() * nest.unit or (loads < least * nest.unit).any())


def _may_clash(problem: Problem, pairs: Ints) -> bool:
    return any(
        (isinstance(rule, Rings) and (rule.longest > 2 or len(rule.given)))
        or len(problem.clashes(rule, pairs))
        for rule in problem.clash_rules
    )
