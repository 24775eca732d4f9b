"""What one change costs at IJCNN's size, beside the whole stage in the same run.

It goes through REST on the embedded store, so a time is that of client, gateway and workers
together. Memory is the peak of the busiest process.
With `late`, it measures only the late papers and the late reviewer. With `refill`, it measures one
refilled seat at 6,000 by 3,000 instead.
"""

import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.conference import IJCNN, RULES, reviews_of, write_conference
from benchmarks.measuring import apart, family_measured
from peerage import embedded
from peerage.client import DecisionsRun, ScoresRun


class Bench:
    def __init__(self, client, data):
        self.client, self.data = client, data
        self.conference = client.create_conference("Synthetic", {"scoring": {"model": "lm"}}).id

    def stored_bytes(self):
        with closing(sqlite3.connect(self.data / "peerage.db")) as database:
            [(rows,)] = database.execute("select sum(pgsize - unused) from dbstat")
        return rows + sum(f.stat().st_size for f in (self.data / "blobs").rglob("*") if f.is_file())

    def measure(self, name, work, stage=None):
        """Runs a job, prints its cost, and returns its result and its CPU time."""
        stored, before = self.stored_bytes(), cpu_by_service()
        with family_measured() as cost:
            result = work().wait()
        parts = ", ".join(f"{n} {s:.2f}" for n, s in (cpu_by_service() - before).most_common())
        share = f" ({cost.cpu_seconds / stage:.1%} of the stage)" if stage else ""
        print(
            f"{name}: {cost.cpu_seconds:.2f} CPU-s{share}, {cost.megabytes:,.0f} MB, "
            f"{(self.stored_bytes() - stored) / 1000:,.0f} kB [{parts}]",
            flush=True,
        )
        return result, cost.cpu_seconds

    def stages(self):
        """Scores and matches. Returns the match, its CPU time, and that of both."""
        client, conference = self.client, self.conference
        _, scoring = self.measure("scores", lambda: client.score(conference))
        run, matching = self.measure("match", lambda: client.match(conference, **RULES))
        return run, matching, scoring + matching

    def assignment(self):
        client, conference = self.client, self.conference
        run, stage, both = self.stages()
        for paper in ("17", "18", "19"):
            leaving = self.reviewer_of(run, paper)
            best = client.candidates(run, paper, replacing=leaving)[0].reviewer
            swap = {"paper": paper, "remove": leaving, "add": best}
            run, _ = self.measure("swap", lambda s=swap: client.swap(conference, s), stage)
        for paper in ("20", "21", "22"):
            gone = [{"paper": paper, "reviewer": self.reviewer_of(run, paper)}]
            refill = lambda gone=gone: client.refill(conference, declines=gone)  # noqa: E731
            run, _ = self.measure("one refilled seat", refill, stage)
        self.late_arrivals(both)

    def late_arrivals(self, stages):
        client, conference = self.client, self.conference
        papers = client.records(conference, "papers")
        texts = [{"title": f"More {p['title']}", "abstract": p["abstract"]} for p in papers][:30]
        client.save(conference, "papers", [{"id": f"late{n}"} | texts[n] for n in range(10)])
        run, _ = self.measure("ten late papers", lambda: client.refill(conference), stages)
        print(f"  on other papers, {sum('late' not in c.paper for c in run.changes)} changes")
        client.save(conference, "reviewers", [{"id": "new"}])
        client.save(conference, "archives", [{"reviewer": "new"} | text for text in texts[10:]])
        run, _ = self.measure("one new reviewer", lambda: client.refill(conference), stages)
        print(f"  {len(run.changes)} changes")

    def decisions(self):
        client, conference = self.client, self.conference
        _, stage = self.measure("decide", lambda: client.decide(conference))
        for paper in ("17", "18", "19"):
            by = {"paper": paper, "decision": "accept", "note": "Agreed", "author": "Chair"}
            self.measure("override", lambda by=by: client.override(conference, **by), stage)

    def staleness(self):
        """Times the reading of each run, beside that of the conference, which has no `stale`."""
        client, conference = self.client, self.conference
        reads = {
            "conference": lambda: client.conference(conference),
            "scores": lambda: client.current(conference, ScoresRun),
            "assignment": lambda: client.assignment(conference),
            "decisions": lambda: client.current(conference, DecisionsRun),
        }
        pair = {"paper": "30", "reviewer": self.reviewer_of(client.assignment(conference), "30")}
        changes = {
            "bids": pair | {"bid": 0.3},
            "reviews": pair | {"recommendation": "accept"},
            "declines": pair | {"paper": "31"},
            "conflicts": pair,
            "papers": {"id": "32", "status": "withdrawn"},
            "reviewers": {"id": "r9", "institution": "Synthetic Institute of Moss"},
        }
        for kind, record in changes.items():
            client.save(conference, kind, [record])
            times = {name: [milliseconds(read) for _ in range(9)] for name, read in reads.items()}
            said = (f"{n} {t[0]:.0f}, then {statistics.median(t):.0f}" for n, t in times.items())
            print(f"ms to read, after a change to {kind}: {'; '.join(said)}", flush=True)

    def reviewer_of(self, run, paper):
        """Returns somebody on a paper who has not reviewed it yet."""
        written = self.client.records(self.conference, "reviews", paper=paper)
        panel = {p.reviewer for p in self.client.pairs(run, paper=paper) if p.role == "reviewer"}
        return min(panel - {review["reviewer"] for review in written})


def cpu_by_service():
    """Returns the CPU-seconds so far of this process, and of each service's job processes."""
    seconds = Counter({"client and gateway": time.process_time()})
    for process in psutil.Process().children():
        with suppress(psutil.NoSuchProcess, IndexError):  # It has just ended.
            module = process.cmdline()[-1]  # as peerage.services.scoring.jobs
            seconds[module.split(".")[-2]] += sum(process.cpu_times()[:2])
    return seconds


def milliseconds(read):
    started = time.perf_counter()
    read()
    return 1000 * (time.perf_counter() - started)


def at_ijcnn_size(scratch, only_late):
    with embedded.start(scratch / "store") as client:
        bench = Bench(client, scratch / "store")
        client.import_folder(bench.conference, scratch / "folder", prepare=False).wait()
        if only_late:
            bench.late_arrivals(bench.stages()[-1])
            return
        bench.assignment()
        client.import_folder(bench.conference, reviews_of(scratch / "folder")).wait()
        bench.decisions()
        bench.staleness()


def write_scores(folder):
    scores = np.random.default_rng(0).random((6000, 3000), np.float32)
    papers, reviewers = (
        [f"{kind}{n}" for n in range(size)] for kind, size in zip("pr", scores.shape, strict=True)
    )
    folder.mkdir()
    np.savez(folder / "scores.npz", papers=papers, reviewers=reviewers, scores=scores)


def from_scores_alone(scratch):
    with embedded.start(scratch / "store") as client:
        bench = Bench(client, scratch / "store")
        client.import_folder(bench.conference, scratch / "folder").wait()
        run, stage = bench.measure("match", lambda: client.match(bench.conference))
        gone = [{"paper": "p7", "reviewer": bench.reviewer_of(run, "p7")}]
        bench.measure("refill", lambda: client.refill(bench.conference, declines=gone), stage)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        if "refill" in sys.argv[1:]:
            write_scores(Path(name, "folder"))
            apart(from_scores_alone, Path(name))
        else:
            apart(write_conference, Path(name, "folder"), *IJCNN)
            apart(at_ijcnn_size, Path(name), "late" in sys.argv[1:])
