"""Scoring the gold standard as a new conference, by default and with `scoring.quick`.

The default embeds as the first release did, so it is the baseline. The two take turns, shard by
shard, so that a busy machine slows both alike. The figures for IJCNN's size are extrapolated from
the CPU time that each paper and each publication took here.
"""

import multiprocessing
import shutil
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import zip_longest
from pathlib import Path

from benchmarks import store
from benchmarks.measuring import REFERENCE_DATA, measured
from peerage import embedded
from peerage.services.scoring.features.packs import WORDS
from peerage.services.scoring.jobs import HANDLERS
from peerage.shared.api.jobs import Kind
from peerage.shared.runtime.jobs.work import Wait

IJCNN_PAPERS, IJCNN_PUBLICATIONS = 5526, 7877 * 20


def attempt(data, kind, request):
    """Runs a job's handler once, and returns the jobs that it waits for, and its CPU-seconds."""
    work = store.work(data, request)
    with measured() as cost:
        outcome = HANDLERS[kind](work)
        if kind == Kind.FEATURES:
            with work.database.write() as tx:
                outcome.save(tx)
    return outcome.shards if isinstance(outcome, Wait) else [], cost.cpu_seconds


def scoring(data, quick):
    """Scores in a process of its own, and yields each job's request and CPU-seconds as it ends."""
    request = {"model": "hybrid", "quick": quick}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as slot:
        shards, seconds = slot.submit(attempt, data, Kind.SCORES, request).result()
        yield request, seconds
        for shard in shards:
            yield shard.request, slot.submit(attempt, data, shard.kind, shard.request).result()[1]
        shards, seconds = slot.submit(attempt, data, Kind.SCORES, request).result()
        assert not shards
        yield request, seconds


def extrapolated(jobs):
    """Returns the CPU-seconds that embedding would take at IJCNN's size."""
    seconds, documents = Counter(), Counter()
    for request, cost in jobs:
        if (extractor := request.get("extractor", WORDS)) != WORDS:
            seconds[extractor] += cost
            documents[extractor] += request["count"]
    each = [seconds[extractor] / count for extractor, count in documents.items()]
    return IJCNN_PAPERS * each[0] + IJCNN_PUBLICATIONS * each[-1]  # Papers are planned first.


def losses(data, quick):
    with embedded.start(data) as client:
        conference = next(iter(client.conferences())).id
        client.configure(conference, {"scoring": {"quick": quick}})
        run = client.evaluate(conference, models=["hybrid", "tfidf"]).wait()
    return ", ".join(f"{result.model} {result.loss:.4f}" for result in run.models)


def main(scratch):
    folder = shutil.copytree(
        REFERENCE_DATA / "gold", scratch / "gold", copy_function=shutil.copyfile
    )
    shutil.copyfile(REFERENCE_DATA / "gold-ratings.csv", folder / "expertise.csv")
    ways = {"default": False, "quick": True}
    for name in ways:
        store.fill(scratch / name, folder)
    turns = list(zip_longest(*(scoring(scratch / name, quick) for name, quick in ways.items())))
    here, at_ijcnn = {}, {}
    for at, (name, quick) in enumerate(ways.items()):
        jobs = [turn[at] for turn in turns if turn[at]]
        here[name], at_ijcnn[name] = sum(seconds for _, seconds in jobs), extrapolated(jobs)
        print(f"{name}: {here[name]:.1f} CPU-s; loss of {losses(scratch / name, quick)}")
        print(f"  embedding at IJCNN's size, extrapolated: {at_ijcnn[name] / 60:.0f} CPU-minutes")
    print(f"quick over default: {here['quick'] / here['default']:.2f} (the target is 0.50)")
    print(f"  at IJCNN's size, extrapolated: {at_ijcnn['quick'] / at_ijcnn['default']:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
