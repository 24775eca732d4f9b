"""A whole conference of IJCNN 2025's size through REST, on Postgres and RabbitMQ.

Then single requests and the console's pages on it. With `aaai`, all at AAAI 2026's size.
"""

import secrets
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np

from benchmarks.measuring import deployment_measured
from peerage.shared import synthetic
from peerage.shared.synthetic.folder import write_table
from tests.support import servers, stacks

IJCNN, AAAI = (5526, 7877, 426), (22_495, 24_854, 1730)
RULES = {"reviewers_per_paper": 4, "max_load": 5, "group_max": {"author": 1}}
PAGES = (
    *("", "/papers", "/papers?q=17&sort=-title", "/papers/17", "/papers/17/reviewers/r1"),
    *("/reviewers", "/reviewers?page=150", "/reviewers/r1", "/expertise", "/assignment"),
    *("/decisions", "/jobs", "/exports", "/import"),
)


def write_conference(folder, papers, reviewers, area_chairs):
    conference = synthetic.generate(papers, reviewers, area_chairs=area_chairs, publications=20)
    reviews = conference.reviews(4)
    kept = np.random.default_rng(0).permutation(len(reviews))[: papers * 18_996 // 5526]
    write_table(conference.write(folder) / "reviews.csv", [reviews[n] for n in sorted(kept)])


def run_stages(client, folder):
    conference = client.create_conference("Synthetic benchmark", {"scoring": {"model": "lm"}}).id
    stages = {
        "import": lambda: client.import_folder(conference, folder).wait(),
        "scores": lambda: client.score(conference).wait(),
        "assignment": lambda: client.match(conference, **RULES).wait(),
        "decisions": lambda: client.decide(conference).wait(),
        "export": lambda: client.export(conference, "cmt").wait(),
    }
    started = time.perf_counter()
    for name, stage in stages.items():
        stage()
        print(f"{name} done at {time.perf_counter() - started:.0f} s", flush=True)
    return conference


def time_pages(stack, conference):
    who = "--org", "benchmark", "--email", "chair@synthetic.example"
    link = stacks.peerage("invite", *who, **stack.settings).stdout.strip()
    with httpx.Client(base_url=stack.url, trust_env=False, timeout=60) as browser:
        browser.post(link, data={"name": "Synthetic", "password": secrets.token_hex(8)})
        for page in PAGES:
            replies = [browser.get(f"/conferences/{conference}{page}") for _ in range(5)]
            times = [1000 * reply.raise_for_status().elapsed.total_seconds() for reply in replies]
            print(f"page {page or '/'}: first {times[0]:.0f} ms, median {np.median(times):.0f} ms")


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


def main(size):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write_conference(scratch / "conference", *size)
        with (
            servers.postgres() as postgres,
            servers.rabbitmq() as rabbitmq,
            stacks.distributed(scratch, postgres, rabbitmq) as stack,
            stack.client(stack.new_key("benchmark")) as client,
        ):
            with deployment_measured() as cost:
                conference = run_stages(client, scratch / "conference")
            print(f"peak memory: {cost.megabytes:,.0f} MB")
            time_pages(stack, conference)
            time_saves(client, conference)


if __name__ == "__main__":
    main(AAAI if "aaai" in sys.argv[1:] else IJCNN)
