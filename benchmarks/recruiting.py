"""The choice of prospects: its gain beside exact greedy choice, and its time at IJCNN's size.

The arguments choose among `small`, `gold` and `large`. Without any, all are measured.
"""

import sys
import tempfile
import time
from unittest import mock

import numpy as np

from benchmarks.instances import IJCNN
from benchmarks.measuring import REFERENCE_DATA
from peerage import embedded
from peerage.services.matching.solvers import recruits
from peerage.shared import synthetic
from tests.recruiting import oracle

PROSPECTS, CHOSEN = 10_000, 1000


def choose(scores, demand, loads, members, count):
    parts = scores[:, :members], scores[:, members:], demand, loads[:members], loads[members:]
    return recruits.choose(*parts, count)


def compare(name, problems, count):
    """Prints the shares of the oracle's gain: as chosen, and by the method for large problems."""
    shares = []
    for problem in problems:
        best = oracle.gain(*problem, oracle.greedy(*problem, count))
        ways = [choose(*problem, count)]
        with mock.patch.object(recruits, "_WORK", 0):
            ways.append(choose(*problem, count))
        shares.append([oracle.gain(*problem, [c.prospect for c in way]) / best for way in ways])
    for way, own in zip(("as chosen", "by prices alone"), np.transpose(shares), strict=True):
        print(f"{name}, {way}: mean {own.mean():.2%}, worst {own.min():.2%} of {len(own)}", flush=True)


def small():
    compare("small", ((*oracle.instance(seed, 30, 8, 16), 8) for seed in range(30)), 6)


def gold():
    """20 of the 58 reviewers are members, and 8 of the others are chosen. A paper needs three."""
    if not (folder := REFERENCE_DATA / "gold").is_dir():
        print(f"gold: skipped, as there is no {folder}")
        return
    with tempfile.TemporaryDirectory() as data, embedded.start(data) as client:
        conference = client.create_conference("Gold", {"scoring": {"model": "lm"}}).id
        client.import_folder(conference, folder, prepare=False, check=False).wait()
        with np.load(client.download(client.score(conference).wait(), "scores.npz", data)) as file:
            scores = file["scores"].astype(float)
    demand, people = np.full(len(scores), 3), scores.shape[1]
    problems = (
        (scores[:, np.random.default_rng(load).permutation(people)], demand, np.full(people, load), 20)
        for load in (30, 70)  # too few seats, and just enough
    )
    compare("gold", problems, 8)


def large():
    papers, members = IJCNN
    scores = synthetic.generate(papers, members + PROSPECTS, area_chairs=0).scores()
    for load in (2, 3, 4):
        loads, started = np.full(scores.shape[1], load), time.perf_counter()
        choices = choose(scores, np.full(papers, 4), loads, members, CHOSEN)
        print(
            f"large, load {load}: {len(choices)} chosen in {time.perf_counter() - started:.1f} s, "
            f"for a gain of {sum(each.gain for each in choices):.1f}",
            flush=True,
        )


if __name__ == "__main__":
    parts = {"small": small, "gold": gold, "large": large}
    for part in sys.argv[1:] or parts:
        parts[part]()
