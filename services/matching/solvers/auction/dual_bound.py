"""The Lagrangian bound on all assignments: each paper's linear program, at given prices."""

from typing import NamedTuple

import numpy as np

from peerage.services.matching.solvers.auction import shortlist as shortlists
from peerage.services.matching.solvers.auction.market import Rules, State
from peerage.services.matching.solvers.auction.program import APART, FLOOR, NEED, QUOTA, SEATS
from peerage.services.matching.solvers.compiling import compiled
from peerage.services.matching.solvers.problem import Prices, Problem, SparsePrices
from peerage.shared.numerics.arrays import THREADS, Floats, Ints, on_all_cores

_MOST_SCANS = 12
_DEAREST = 1000  # The price of a reviewer with no capacity, in value ranges. No paper would pay it.


class DualBound(NamedTuple):
    prices: Prices
    bound: float  # without the terms that do not depend on the prices
    loads: Floats  # (reviewers,): the loads that papers would choose, with no load limits


def bound_at(problem: Problem, rules: Rules, state: State) -> DualBound:
    """Renews every shortlist at the state's prices, and returns the bound at those prices."""
    chunks = np.array_split(np.flatnonzero(rules.seats), 8 * THREADS)
    parts = on_all_cores(lambda papers: _solve_papers(rules, state, papers), chunks)
    rows, duals, values, loads = zip(*parts, strict=True)
    reviewers = state.prices.astype(float).clip(max=_DEAREST * rules.value_range)
    prices = _prices(problem, np.concatenate(rows), np.concatenate(duals), reviewers)
    _, least, most = problem.remaining(problem.kept)
    bound = sum(values) + np.maximum(reviewers * least, reviewers * most).sum()
    return DualBound(prices, float(bound), np.sum(loads, axis=0))


@compiled
def _solve_papers(rules: Rules, state: State, papers: Ints) -> tuple[Ints, Floats, float, Floats]:
    """Solves these papers' linear programs over all reviewers.

    Returns the rows with a nonzero dual (each as its paper and `Program.rows`), those duals, the
    sum of the dual objectives, and the fractional load of each reviewer.
    """
    most = len(papers) * 2 * state.shortlists.shape[1]
    rows, duals, count = np.empty((most, 5), np.int64), np.empty(most), 0
    value, loads = 0.0, np.zeros(len(state.prices))
    for paper in papers:
        shortlist, members = state.shortlists[paper], state.panels[paper]
        program = shortlists.renewed(rules, paper, state.prices, shortlist, members, _MOST_SCANS)
        state.ages[paper] = 0
        for at, reviewer in enumerate(program.candidates):
            value += max(program.gains[at], 0)
            loads[reviewer] += program.shares[at]
        for row in range(len(program.rows)):
            value += program.duals[row] * program.limits[row]
            if program.duals[row] != 0 and count < most:
                rows[count, 0], duals[count] = paper, program.duals[row]
                for part in range(4):
                    rows[count, 1 + part] = program.rows[row, part]
                count += 1
    return rows[:count], duals[:count], value, loads


def _prices(problem: Problem, rows: Ints, duals: Floats, reviewers: Floats) -> Prices:
    """Converts the duals of all papers' rows to the `Prices` that the checker takes."""
    papers, kinds, which, first, second = rows.T

    def by_paper(kind: int) -> Floats:
        sums = np.bincount(papers, duals * (kinds == kind), len(problem.demand))
        return sums.astype(np.float64)

    def of_rule(kind: int, number: int, keys: Ints) -> SparsePrices:
        is_own = (kinds == kind) & (which == number)
        return SparsePrices(keys[is_own], duals[is_own]).up_to(np.inf)

    separations = problem.separations
    couples = papers[:, None] * problem.width + np.column_stack([first, second])
    bonuses = None
    if coverage := problem.coverage:
        needs = papers * coverage.subjects + which
        bonuses = SparsePrices(needs[kinds == NEED], duals[kinds == NEED]).up_to(coverage.reward)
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
