"""A whole conference of IJCNN 2025's size through REST, on Postgres and RabbitMQ.

Then single saves on it. With `aaai`, all at AAAI 2026's size.
`--beside COMMIT` first runs the same conference on that version.
"""

import argparse
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks import earlier
from benchmarks.measuring import deployment_measured
from peerage.shared import synthetic
from peerage.shared.synthetic.conference import write_table
from tests.support import servers, stacks

IJCNN, AAAI = (5526, 7877, 426), (22_495, 24_854, 1730)
RULES = {"reviewers_per_paper": 4, "max_load": 5, "group_max": {"author": 1}}


def write_conference(folder, papers, reviewers, area_chairs):
    conference = synthetic.generate(papers, reviewers, area_chairs=area_chairs, publications=20)
    reviews = conference.reviews(4)
    kept = np.random.default_rng(0).permutation(len(reviews))[: papers * 18_996 // 5526]
    write_table(conference.write(folder) / "reviews.csv", [reviews[n] for n in sorted(kept)])
    reviews_of(folder).mkdir()
    for name in ("reviews.csv", "meta_reviews.csv"):
        (folder / name).rename(reviews_of(folder) / name)


def reviews_of(folder):
    """They are imported after the match, which would keep their seats and so solve little."""
    return folder.with_name(f"{folder.name}-reviews")


def run_stages(client, folder):
    conference = client.create_conference("Synthetic benchmark", {"scoring": {"model": "lm"}}).id
    stages = {
        "import": lambda: client.import_folder(conference, folder).wait(),
        "scores": lambda: client.score(conference).wait(),
        "assignment": lambda: client.match(conference, **RULES).wait(),
        "reviews": lambda: client.import_folder(conference, reviews_of(folder)).wait(),
        "decisions": lambda: client.decide(conference).wait(),
        "export": lambda: client.export(conference, "cmt").wait(),
    }
    started = time.perf_counter()
    for name, stage in stages.items():
        stage()
        print(f"{name} done at {time.perf_counter() - started:.0f} s", flush=True)
    return conference


def time_saves(client, conference):
    """As a platform does that sends each record when it comes."""
    records = {
        "bids": lambda n: {"paper": str(n), "reviewer": "r1", "bid": 0.3},
        "reviewers": lambda n: {"id": f"late{n}", "email": f"late{n}@synthetic.example"},
    }
    for kind, record in records.items():
        times = []
        for number in range(1, 22):
            started = time.perf_counter()
            client.save(conference, kind, [record(number)])
            times.append(1000 * (time.perf_counter() - started))
        print(f"one of {kind}: median {np.median(times):.0f} ms")


@contextmanager
def deployed(folder, **settings):
    """Yields a new deployment, with servers of its own, and a client."""
    folder.mkdir()
    with (
        servers.postgres() as postgres,
        servers.rabbitmq() as rabbitmq,
        stacks.distributed(folder, postgres, rabbitmq, **settings) as stack,
    ):
        created = stacks.peerage("keys", "create", "--org", "benchmark", **stack.settings)
        with stack.client(created.stdout.strip()) as client:
            yield stack, client


def main(size, beside):
    with tempfile.TemporaryDirectory() as name:
        scratch, baseline = Path(name), None
        write_conference(folder := scratch / "conference", *size)
        if beside:
            source = earlier.checked_out(beside, scratch / "source")
            with (
                deployed(scratch / "earlier", source=source) as (_, client),
                deployment_measured() as baseline,
            ):
                run_stages(client, folder)
            print(f"{beside}: {baseline.seconds:.0f} s, {baseline.megabytes:,.0f} MB")
        with deployed(scratch / "today") as (_, client):
            with deployment_measured() as cost:
                conference = run_stages(client, folder)
            ratio = f", {cost.seconds / baseline.seconds:.2f} of that time" if baseline else ""
            print(f"today: {cost.seconds:.0f} s, {cost.megabytes:,.0f} MB{ratio}")
            time_saves(client, conference)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", nargs="?", choices=["aaai"])
    parser.add_argument("--beside", metavar="COMMIT")
    arguments = parser.parse_args()
    main(AAAI if arguments.size else IJCNN, arguments.beside)
