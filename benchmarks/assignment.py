"""Assignment, beside B: OR-Tools' minimum-cost flow on all pairs at IJCNN's size.

With `aaai`, it solves at AAAI 2026's size. Times include the independent check, and are taken once
everything is compiled and loaded. B is the baseline's solve alone.
"""

import sys

import numpy as np

from benchmarks import instances
from benchmarks.measuring import apart, measured
from peerage.services.matching.solvers import objectives, paths, rounding
from peerage.services.matching.solvers.auction import rounds
from peerage.services.matching.solvers.budget import Budget
from peerage.shared.api.settings.matching import MatchingSettings

HARD = ("heavy_ties", "no_spare_capacity", "hub_reviewers", "infeasible", "minimum_loads")


def warm_up():
    small, both = instances.three_rules((100, 140)), np.arange(2)
    paths.solve(small.with_only())
    rounds.solve(small, Budget())
    next(rounding.draws(both, both[::-1], np.ones(2, int), [2], np.random.default_rng(0), 10**6))


def ours(case, size, objective="total"):
    """Returns the cost, and what came of it in words."""
    warm_up()
    problem = getattr(instances, case)(size)
    with measured() as cost:
        if objective == "total":
            solved = objectives.best_total(problem, Budget())
        else:
            solved = objectives.best(problem, MatchingSettings(objective=objective), Budget())
    verdict, pairs, lottery = solved.verdict, solved.solution.pairs, solved.solution.lottery
    words = f"total {verdict.total:.3f}, gap {verdict.gap:.1e}, {verdict.missing:.0f} missing"
    words += f", worst paper {problem.sums(pairs).min():.3f}"
    if lottery:
        lost = 1 - problem.value(pairs) / verdict.expected
        words += f"; {lottery.moved:.1%} mended, and {lost:.2%} below the expected total"
    return cost, words


def on_all_pairs(size):
    from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

    problem, sink = instances.plain(size), sum(size)
    papers, reviewers = np.nonzero(np.isfinite(problem.scores))
    scores, solver = problem.scores[papers, reviewers], SimpleMinCostFlow()
    add = solver.add_arcs_with_capacity_and_unit_cost
    arcs = add(
        papers, size[0] + reviewers, np.ones_like(papers), np.rint(-1e6 * scores).astype(int)
    )
    add(size[0] + np.arange(size[1]), np.full(size[1], sink), problem.max_load, problem.min_load)
    solver.set_nodes_supplies(np.arange(size[0]), problem.demand)
    solver.set_node_supply(sink, -problem.demand.sum())
    with measured() as cost:
        solver.solve()
    return cost, scores[solver.flows(arcs) > 0].sum(dtype=float)


def main(size):
    baseline, total = apart(on_all_pairs, instances.IJCNN)
    print(f"B: {baseline}; total {total:.3f}")
    cases = [("plain",), ("three_rules",), ("panel_rules",)]
    if size == instances.IJCNN:
        cases += [(case,) for case in HARD]
        cases += [(c, aim) for c in ("plain", "no_spare_capacity") for aim in ("concave", "fair")]
    for case, *objective in [*cases, ("drawn",)]:
        cost, words = apart(ours, case, size, *objective)
        print(f"{case} {objective}: {cost}; {cost.seconds / baseline.seconds:.3f} B; {words}")


if __name__ == "__main__":
    main(instances.AAAI if sys.argv[1:] == ["aaai"] else instances.IJCNN)
