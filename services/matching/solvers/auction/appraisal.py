"""Every paper's program over all reviewers, at given prices. Their duals bound every assignment."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.auction import shortlist as shortlists
from peerage.services.matching.solvers.auction.market import Rules, State
from peerage.services.matching.solvers.auction.program import APART, FLOOR, NEED, QUOTA, SEATS
from peerage.services.matching.solvers.clashes import Separation
from peerage.services.matching.solvers.compiling import compiled
from peerage.services.matching.solvers.problem import Prices, Problem, Tolls
from peerage.shared.numerics.arrays import Floats, Ints
from peerage.shared.numerics.threads import THREADS

_MOST_SCANS = 12
_DEAREST = 1000  # in reaches: the price of somebody with no room, which nobody would pay


class Appraisal(NamedTuple):
    prices: Prices
    bound: float  # but for what is the same at all prices
    loads: Floats  # (reviewers,): what the papers would take of each, if nobody had a limit


def appraise(problem: Problem, rules: Rules, state: State) -> Appraisal:
    """Renews every shortlist at the state's prices, and returns what those prices show."""
    chunks = np.array_split(np.flatnonzero(rules.seats), 8 * THREADS)
    with ThreadPoolExecutor(THREADS) as pool:
        rows, tolls, worths, loads = zip(
            *pool.map(lambda papers: _tolls(rules, state, papers), chunks), strict=True
        )
    reviewers = state.prices.astype(float).clip(max=_DEAREST * rules.reach)
    prices = _prices(problem, np.concatenate(rows), np.concatenate(tolls), reviewers)
    _, least, most = problem.remaining(problem.kept)
    bound = sum(worths) + np.maximum(reviewers * least, reviewers * most).sum()
    return Appraisal(prices, float(bound), np.sum(loads, axis=0))


@compiled
def _tolls(rules: Rules, state: State, papers: Ints) -> tuple[Ints, Floats, float, Floats]:
    """Returns each toll's paper and row, the tolls, and the programs' worth and loads."""
    most = len(papers) * 2 * state.shortlists.shape[1]
    rows, tolls, count = np.empty((most, 5), np.int64), np.empty(most), 0
    worth, loads = 0.0, np.zeros(len(state.prices))
    for paper in papers:
        shortlist, members = state.shortlists[paper], state.panels[paper]
        program = shortlists.renewed(rules, paper, state.prices, shortlist, members, _MOST_SCANS)
        state.ages[paper] = 0
        for at, reviewer in enumerate(program.candidates):
            worth += max(program.gains[at], 0)
            loads[reviewer] += program.shares[at]
        for row in range(len(program.rows)):
            worth += program.tolls[row] * program.limits[row]
            if program.tolls[row] != 0 and count < most:
                rows[count, 0], tolls[count] = paper, program.tolls[row]
                for part in range(4):
                    rows[count, 1 + part] = program.rows[row, part]
                count += 1
    return rows[:count], tolls[:count], worth, loads


def _prices(problem: Problem, rows: Ints, tolls: Floats, reviewers: Floats) -> Prices:
    papers, kinds, which, first, second = rows.T

    def by_paper(kind: int) -> Floats:
        sums = np.bincount(papers, tolls * (kinds == kind), len(problem.demand))
        return sums.astype(np.float64)

    def of_rule(kind: int, number: int, keys: Ints) -> Tolls:
        is_own = (kinds == kind) & (which == number)
        return Tolls(keys[is_own], tolls[is_own]).up_to(np.inf)

    separations = [rule for rule in problem.clash_rules if isinstance(rule, Separation)]
    couples = papers[:, None] * problem.width + np.column_stack([first, second])
    bonuses = None
    if coverage := problem.coverage:
        needs = papers * coverage.subjects + which
        bonuses = Tolls(needs[kinds == NEED], tolls[kinds == NEED]).up_to(coverage.reward)
    return Prices(
        by_paper(SEATS),
        reviewers,
        quotas={
            quota.name: of_rule(QUOTA, number, papers * quota.width + first)
            for number, quota in enumerate(problem.quotas)
        },
        lift=by_paper(FLOOR) if problem.floors else None,
        clashes={rule.name: of_rule(APART, at, couples) for at, rule in enumerate(separations)},
        bonuses=bonuses,
    )
