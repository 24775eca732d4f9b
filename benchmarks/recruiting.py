"""The choice of prospects: its gain beside exact greedy choice, and its time at IJCNN's size.

The arguments choose among `small`, `gold`, `medium`, `large` and `job`. The default is all.
"""

import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.instances import IJCNN
from benchmarks.measuring import REFERENCE_DATA
from peerage import embedded
from peerage.services.matching.solvers import recruits
from peerage.shared import synthetic
from peerage.shared.files.spreadsheets import csv_chunks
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
        print(
            f"{name}, {way}: mean {own.mean():.2%}, worst {own.min():.2%} of {len(own)}", flush=True
        )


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
        (
            scores[:, np.random.default_rng(load).permutation(people)],
            demand,
            np.full(people, load),
            20,
        )
        for load in (30, 70)  # too few seats, and just enough
    )
    compare("gold", problems, 8)


def medium():
    """The smallest problems that go by prices alone, beside solving for every likely prospect."""
    scores = synthetic.generate(600, 1000, area_chairs=0).scores()
    for load in (3, 4, 5):
        problem = scores, np.full(600, 4), np.full(1000, load), 600
        gains = []
        for work in (recruits._WORK, 10**12):
            with mock.patch.object(recruits, "_WORK", work):
                gains.append(sum(each.gain for each in choose(*problem, 40)))
        print(f"medium, load {load}: {gains[0] / gains[1]:.2%} of exact greedy choice", flush=True)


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


def job():
    """The whole job on uploaded scores: reading the prospects, their conflicts, gaps and choice."""
    papers, members = IJCNN
    drawn = synthetic.generate(papers, members + PROSPECTS, area_chairs=0)
    tables, settings = drawn.tables(), {"matching": {"reviewers_per_paper": 4, "max_load": 3}}
    people = tables["reviewers"]
    parts = {
        "papers": tables["papers"],
        "reviewers": people[:members],
        "prospects": people[members:],
    }
    with tempfile.TemporaryDirectory() as scratch, embedded.start(Path(scratch, "store")) as client:
        (folder := Path(scratch, "conference")).mkdir()
        for name, rows in parts.items():
            chunks = csv_chunks(list(rows[0]), (list(row.values()) for row in rows))
            (folder / f"{name}.csv").write_bytes(b"".join(chunks))
        ids = {name: [row["id"] for row in tables[name]] for name in ("papers", "reviewers")}
        np.savez(folder / "scores.npz", scores=drawn.scores(), **ids)
        conference = client.create_conference("Synthetic", settings).id
        client.import_folder(conference, folder, prepare=False, check=False).wait()
        started = time.perf_counter()
        run = client.recruit(conference, count=CHOSEN).wait()
        seconds, started = time.perf_counter() - started, time.perf_counter()
        client.forecast(conference)
        print(
            f"job: {len(run.recruits)} of {run.candidates} chosen in {seconds:.1f} s, with "
            f"{len(run.gaps)} gaps. The forecast alone takes {time.perf_counter() - started:.1f} s"
        )


if __name__ == "__main__":
    parts = {"small": small, "gold": gold, "medium": medium, "large": large, "job": job}
    for part in sys.argv[1:] or parts:
        parts[part]()
