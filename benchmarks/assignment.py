"""Assignment, beside OR-Tools' minimum-cost flow on all pairs. With `aaai`, at AAAI 2026's size.

Times include the independent check. The baseline's is its solve alone.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import instances
from benchmarks.measuring import apart, measured
from peerage.services.matching.solvers import objectives
from peerage.services.matching.solvers.budget import Budget

HARD = ("heavy_ties", "no_spare_capacity", "hub_reviewers", "infeasible")


def ours(case, size):
    problem = getattr(instances, case)(size)
    with measured() as cost:
        solved = objectives.best_total(problem, Budget())
    return cost, solved.verdict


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


def whole_command(size, with_conflicts):
    problem = instances.plain(size)
    papers, reviewers = problem.split(np.flatnonzero(np.isinf(problem.scores)))
    problem.scores[papers, reviewers] = 0
    with tempfile.TemporaryDirectory() as folder:
        ids = {
            "papers": np.arange(size[0]).astype(str),
            "reviewers": np.arange(size[1]).astype(str),
        }
        np.savez(Path(folder, "scores.npz"), scores=problem.scores, **ids)
        rows = "".join(f"{p},{r}\n" for p, r in zip(papers, reviewers, strict=True))
        if with_conflicts:
            Path(folder, "conflicts.csv").write_text(f"paper,reviewer\n{rows}")
        command = [sys.executable, "-m", "peerage", "match", folder, "--out", f"{folder}/out"]
        started = time.perf_counter()
        subprocess.run([*command, "--set", "matching.reviewers_per_paper=4"], check=True)
        return time.perf_counter() - started


def main(size):
    plain, verdict = apart(ours, "plain", size)
    print(f"plain: {plain}; total {verdict.total:.3f}, gap {verdict.gap:.0e}")
    if size == instances.IJCNN:
        baseline, total = apart(on_all_pairs, size)
        print(f"all pairs: {baseline}; total {total:.3f}; {baseline.seconds / plain.seconds:.0f}×")
        for label, with_conflicts in {
            "scores.npz alone": False,
            "with conflicts.csv": True,
        }.items():
            seconds = apart(whole_command, size, with_conflicts)
            print(f"peerage match, {label}: {seconds:.1f} s; {baseline.seconds / seconds:.1f}×")
        for case in HARD:
            cost, _ = apart(ours, case, size)
            print(f"{case}: {cost}; {cost.seconds / plain.seconds:.1f}× the plain case's time")
    cost, verdict = apart(ours, "panel_rules", size)
    print(f"panel rules: {cost}; gap {verdict.gap:.3%}, {verdict.missing:.0f} missing")


if __name__ == "__main__":
    main(instances.AAAI if sys.argv[1:] == ["aaai"] else instances.IJCNN)
