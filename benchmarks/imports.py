"""Importing IJCNN 2025's papers and reviewers with 500,000 bids, on SQLite and on Postgres.

An argument multiplies the size.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measuring import deployment_measured
from peerage.shared import synthetic
from peerage.shared.synthetic.folder import write_table
from tests.support import servers, stacks


def write_conference(folder, times):
    papers, reviewers, bids = 5526 * times, 7877 * times, 500_000 * times
    conference = synthetic.generate(papers, reviewers, area_chairs=0)
    folder.mkdir()
    write_table(folder / "papers.csv", conference.papers())
    write_table(folder / "reviewers.csv", conference.reviewers())
    pairs = np.random.default_rng(0).choice(papers * reviewers, bids, replace=False)
    rows = (f"{n // reviewers + 1},r{n % reviewers + 1},willing\n" for n in pairs.tolist())
    (folder / "bids.csv").write_text("paper,reviewer,bid\n" + "".join(rows))


def report(name, stack, folder):
    with stack.client() as client, deployment_measured() as cost:
        conference = client.create_conference("Synthetic benchmark").id
        client.import_folder(conference, folder, prepare=False).wait()
    print(f"{name}: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB")


def main(times):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_conference(folder := scratch / "conference", times)
        with stacks.embedded(scratch) as stack:
            report("SQLite", stack, folder)
        with (
            servers.postgres() as postgres,
            servers.rabbitmq() as rabbitmq,
            stacks.distributed(scratch, postgres, rabbitmq) as stack,
        ):
            report("Postgres", stack, folder)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
