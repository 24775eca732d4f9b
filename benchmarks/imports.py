"""Importing IJCNN 2025's papers and reviewers with 500,000 bids, on SQLite and on Postgres.

Then the same at ten times the size, or at the multiple that an argument gives.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measuring import deployment_measured
from peerage.shared import synthetic
from peerage.shared.synthetic.conference import write_table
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


def imported(stack, folder):
    with stack.client() as client, deployment_measured() as cost:
        conference = client.create_conference("Synthetic benchmark").id
        client.import_folder(conference, folder, prepare=False).wait()
    return cost


def on_sqlite(scratch, folder):
    with stacks.embedded(scratch) as stack:
        return imported(stack, folder)


def on_postgres(scratch, folder):
    with (
        servers.postgres() as postgres,
        servers.rabbitmq() as rabbitmq,
        stacks.distributed(scratch, postgres, rabbitmq) as stack,
    ):
        return imported(stack, folder)


def main(times):
    with tempfile.TemporaryDirectory() as name:
        folders = {size: Path(name, f"conference-{size}") for size in (1, times)}
        for size, folder in folders.items():
            write_conference(folder, size)
        for store, run in {"SQLite": on_sqlite, "Postgres": on_postgres}.items():
            costs = [run(Path(tempfile.mkdtemp(dir=name)), f) for f in folders.values()]
            each = "; ".join(f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB" for cost in costs)
            print(f"{store}: {each}: {costs[-1].seconds / costs[0].seconds:.1f} times", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
