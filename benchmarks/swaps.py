"""The matching worker's memory over 400 swaps in one conference of 300 papers."""

import tempfile
from pathlib import Path

import psutil

from benchmarks.commands import write_matrix
from peerage import embedded


def worker_megabytes():
    children = psutil.Process().children()
    [worker] = (each for each in children if "matching" in each.cmdline()[-1])
    return worker.memory_info().rss / 2**20


with tempfile.TemporaryDirectory() as scratch, embedded.start() as client:
    write_matrix(folder := Path(scratch, "folder"), (300, 420), with_rules=False)
    conference = client.create_conference("Synthetic").id
    client.import_folder(conference, folder).wait()
    run = client.match(conference).wait()
    leaving = next(client.pairs(run, paper="7")).reviewer
    coming = client.candidates(run, "7", replacing=leaving)[0].reviewer
    for done in range(1, 401):
        client.swap(conference, {"paper": "7", "remove": leaving, "add": coming}).wait()
        leaving, coming = coming, leaving
        if done % 50 == 0:
            print(f"{done} swaps: {worker_megabytes():.0f} MB", flush=True)
