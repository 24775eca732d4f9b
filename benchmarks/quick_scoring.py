"""Scoring the gold standard as a new conference, by default and with `scoring.quick`.

The default embeds as the first release did, so it is the baseline. The figures for IJCNN's size
are extrapolated from the CPU time that each paper and each publication took here.
"""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import store
from benchmarks.measuring import REFERENCE_DATA, apart, measured
from peerage import embedded
from peerage.services.scoring.features.packs import WORDS
from peerage.services.scoring.jobs import HANDLERS
from peerage.shared.api.jobs import Kind

IJCNN_PAPERS, IJCNN_PUBLICATIONS = 5526, 7877 * 20


def score(data, quick):
    """Returns the whole job's cost, and the CPU-seconds for a paper and for a publication."""
    seconds, documents = Counter(), Counter()

    def timed_shard(work):
        with measured() as cost:
            done = HANDLERS[Kind.FEATURES](work)
        if (extractor := work.request["extractor"]) != WORDS:
            seconds[extractor] += cost.cpu_seconds
            documents[extractor] += work.request["count"]
        return done

    handlers = {**HANDLERS, Kind.FEATURES: timed_shard}
    with measured() as cost:
        store.run(handlers, Kind.SCORES, data, {"model": "hybrid", "quick": quick})
    each = [seconds[extractor] / count for extractor, count in documents.items()]
    return cost.cpu_seconds, each[0], each[-1]  # Papers are planned first.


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
    here, at_ijcnn = {}, {}
    for name, quick in (("default", False), ("quick", True)):
        store.fill(scratch / name, folder)
        here[name], paper, publication = apart(score, scratch / name, quick)
        at_ijcnn[name] = IJCNN_PAPERS * paper + IJCNN_PUBLICATIONS * publication
        print(f"{name}: {here[name]:.1f} CPU-s; loss of {losses(scratch / name, quick)}")
        print(f"  embedding at IJCNN's size, extrapolated: {at_ijcnn[name] / 60:.0f} CPU-minutes")
    print(f"quick over default: {here['quick'] / here['default']:.2f} (the target is 0.50)")
    print(f"  at IJCNN's size, extrapolated: {at_ijcnn['quick'] / at_ijcnn['default']:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
