"""Importing IJCNN 2025's papers and reviewers with 500,000 bids, beside the release in one run.

Each import is made twice, as the second finds everything stored already. `conflicts` imports
218,000 conflicts between bare ids instead, and `whole` a conference with 166,000 publications.
`--times 10` leaves out the release, and compares with ten times the papers, reviewers and bids.
"""

import argparse
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks import conference, earlier
from benchmarks.measuring import deployment_measured
from peerage.shared import synthetic
from peerage.shared.synthetic.conference import write_table
from tests.support import stacks

PAPERS, REVIEWERS, _ = conference.IJCNN


def random_pairs(count, times):
    numbers = np.random.default_rng(0).choice(PAPERS * REVIEWERS * times**2, count * times, False)
    return (divmod(number, REVIEWERS * times) for number in numbers.tolist())


def write_bids(folder, times=1):
    people = synthetic.generate(PAPERS * times, REVIEWERS * times, area_chairs=0)
    folder.mkdir()
    write_table(folder / "papers.csv", people.papers())
    write_table(folder / "reviewers.csv", people.reviewers())
    rows = (f"{p + 1},r{r + 1},willing\n" for p, r in random_pairs(500_000, times))
    (folder / "bids.csv").write_text("paper,reviewer,bid\n" + "".join(rows))


def write_conflicts(folder):
    folder.mkdir()
    rows = (f"p{p},r{r}\n" for p, r in random_pairs(218_000, 1))
    (folder / "conflicts.csv").write_text("paper,reviewer\n" + "".join(rows))


def write_whole(folder):
    conference.write_conference(folder, *conference.IJCNN)


@contextmanager
def on_sqlite(folder, **settings):
    folder.mkdir()
    with stacks.embedded(folder, **settings) as stack:
        created = stacks.peerage("keys", "create", "--org", "benchmark", **stack.settings)
        with stack.client(created.stdout.strip()) as client:
            yield stack, client


def imported(deployment, folder, repeats):
    """Returns the cost of each import into one conference."""
    costs = []
    with deployment as (_, client):
        name = client.create_conference("Synthetic benchmark").id
        for _ in range(repeats):
            with deployment_measured() as cost:
                client.import_folder(name, folder, prepare=False).wait()
            costs.append(cost)
    return costs


def shown(cost):
    """Memory is sampled once a second, so a shorter import has none."""
    return f"{cost.seconds:.1f} s" + (f", {cost.megabytes:,.0f} MB" if cost.megabytes else "")


def main(write, deploy, times):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write(folder := scratch / "conference")
        if times:
            write_bids(larger := scratch / "larger", times)
            [first] = imported(deploy(scratch / "once"), folder, 1)
            [large] = imported(deploy(scratch / "times"), larger, 1)
            print(f"{shown(first)}; {shown(large)}: {large.seconds / first.seconds:.1f} times")
            return
        source = earlier.checked_out(earlier.RELEASE, scratch / "source")
        before = imported(deploy(scratch / "release", source=source), folder, 2)
        today = imported(deploy(scratch / "today"), folder, 2)
        for which, old, new in zip(("first", "again"), before, today, strict=True):
            share = new.seconds / old.seconds
            print(f"{which}: {shown(new)}; the release {shown(old)}: {share:.2f} of its time")


if __name__ == "__main__":
    writers = {"bids": write_bids, "conflicts": write_conflicts, "whole": write_whole}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="?", choices=writers, default="bids")
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--times", type=int)
    given = parser.parse_args()
    main(writers[given.what], conference.deployed if given.postgres else on_sqlite, given.times)
