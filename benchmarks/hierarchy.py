"""Senior area chairs: the gap to a MILP on small instances, and the time at IJCNN's size."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import instances
from peerage import embedded
from peerage.services.matching.solvers import hierarchy
from peerage.services.matching.solvers.budget import Budget
from peerage.shared import synthetic
from peerage.shared.synthetic.conference import write_table
from tests.services.matching.solvers.hierarchies import instance, optimum

AREA_CHAIRS, SENIORS = 426, 40
REPEATS = 7


def gaps(seeds=30, **shape):
    found, wrong = [], 0
    for seed in range(seeds):
        problem = instance(seed, **shape)
        chosen, best = hierarchy.choose(problem, Budget()), optimum(problem)
        wrong += (chosen.missing > 0) != (best is None)
        if best is not None and not chosen.missing:
            found.append(1 - chosen.total / best)
    print(
        f"{shape}: {len(found)} of {seeds} feasible, {wrong} misjudged; gap "
        f"{np.mean(found):.2%} on average, {max(found):.2%} at most"
    )


def write(folder, roles):
    """The scores and conflicts of the members who have one of these roles."""
    papers, reviewers = instances.IJCNN
    role = np.repeat(
        ["reviewer", "area_chair", "senior_area_chair"], [reviewers, AREA_CHAIRS, SENIORS]
    )
    members = np.flatnonzero(np.isin(role, roles))
    scores = synthetic.generate(papers, len(role), area_chairs=0).scores()[:, members]
    ids = {"papers": np.arange(papers).astype(str), "reviewers": members.astype(str)}
    np.savez(folder / "scores.npz", scores=scores, **ids)
    write_table(folder / "reviewers.csv", [{"id": m, "role": role[m]} for m in members.tolist()])
    drawn = np.random.default_rng(1).integers(len(role), size=(papers, len(role) // 200))
    conflicts = {(p, m) for p, own in enumerate(drawn.tolist()) for m in own if m < len(members)}
    write_table(
        folder / "conflicts.csv", [{"paper": p, "reviewer": m} for p, m in sorted(conflicts)]
    )


def match_seconds(roles):
    """The median time of the assignment job, from its request to its stored result."""
    with tempfile.TemporaryDirectory() as scratch, embedded.start() as client:
        write(Path(scratch), roles)
        conference = client.create_conference("Synthetic").id
        client.import_folder(conference, Path(scratch)).wait()
        times = []
        for _ in range(REPEATS + 1):
            started = time.perf_counter()
            run = client.match(conference, reviewers_per_paper=4).wait()
            times.append(time.perf_counter() - started)
        assert run.status == "optimal"
        return statistics.median(times[2:])  # Each of two workers first loads the conference.


def main():
    gaps(papers=24, chairs=6, seniors=3, conflicts=0.02)
    gaps(papers=24, chairs=6, seniors=3, conflicts=0.2, spare=0)
    alone = match_seconds(["reviewer"])
    print(f"Reviewers alone: {alone:.2f} s")
    for roles in (["area_chair"], ["area_chair", "senior_area_chair"]):
        seconds = match_seconds(["reviewer", *roles])
        print(f"With {' and '.join(roles)}: {seconds:.2f} s, {seconds / alone:.2f} times")


if __name__ == "__main__":
    main()
