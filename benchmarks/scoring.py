"""Scoring a new conference of IJCNN's size, with 20 publications a reviewer, beside the release.

Each version scores through its own embedded server, on all cores. The release's default model
would take hours, so its CPU time is extrapolated from two small conferences. The arguments are
the ways to measure: `lm`, `default`, `quick` and `tfidf`. Without any, it is the first two.
"""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from benchmarks.measuring import Cost, apart, family_measured

RELEASE = "5013f79"
PAPERS, REVIEWERS, PUBLICATIONS = 5526, 7877, 20
WAYS = {"lm": {"model": "lm"}, "default": {}, "quick": {"quick": True}, "tfidf": {"model": "tfidf"}}


def write(folder, papers, reviewers):
    """Writes a conference, and returns how many documents it has."""
    from peerage.shared import synthetic

    synthetic.generate(papers, reviewers, area_chairs=0, publications=PUBLICATIONS).write(folder)
    for name in ("bids", "reviews", "meta_reviews"):
        (folder / f"{name}.csv").unlink(missing_ok=True)
    return papers + reviewers * PUBLICATIONS


def score_here(folder, settings):
    """Imports a folder into a new store, and prints what scoring it costs."""
    from peerage import embedded

    with tempfile.TemporaryDirectory() as data, embedded.start(data) as client:
        conference = client.create_conference("Synthetic", {"scoring": settings}).id
        client.import_folder(conference, folder, prepare=False).wait()
        started = time.perf_counter()
        with family_measured() as cost:
            run = client.score(conference).wait()
        cost.seconds = time.perf_counter() - started
    assert run.model == settings.get("model", "hybrid")
    print(json.dumps(asdict(cost)))


def score(source, folder, settings):
    from tests.support.stacks import environment

    command = [sys.executable, "-m", __spec__.name, "--here", folder, json.dumps(settings)]
    printed = subprocess.check_output(command, env=environment(source))
    return Cost(**json.loads(printed.splitlines()[-1]))


def released_default(release, scratch, documents):
    """Returns the CPU-seconds that embedding so many documents takes the release."""
    sizes = {scratch / "small": (4, 6), scratch / "larger": (20, 30)}
    fewer, more = (write(folder, *size) for folder, size in sizes.items())
    shorter, longer = (score(release, folder, {}).cpu_seconds for folder in sizes)
    return (longer - shorter) / (more - fewer) * documents


def main(scratch, ways):
    from benchmarks import earlier
    from tests.support.programs import CHECKOUT

    release, folder = earlier.checked_out(RELEASE, scratch / "release"), scratch / "conference"
    documents = apart(write, folder, PAPERS, REVIEWERS)
    words = score(release, folder, WAYS["lm"])
    print(f"the release, lm: {words}", flush=True)
    if embeds := {"default", "quick"}.intersection(ways):
        embedding = released_default(release, scratch, documents)
        print(f"the release, default: {embedding:,.0f} CPU-s, extrapolated", flush=True)
    for way in ways:
        cost = score(CHECKOUT / "src", folder, WAYS[way])
        print(f"{way}: {cost}; {cost.seconds / words.seconds:.2f} times the release's lm")
        if way in embeds:
            print(f"  {embedding / cost.cpu_seconds:.1f} times less CPU than the release's default")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        score_here(Path(sys.argv[2]), json.loads(sys.argv[3]))
    else:
        with tempfile.TemporaryDirectory() as name:
            main(Path(name), sys.argv[1:] or ["lm", "default"])
