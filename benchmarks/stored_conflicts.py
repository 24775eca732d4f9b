"""What conflicts cost through REST, on the embedded store, beside the release in the same run.

`edits` is a messy synthetic conference of IJCNN's size. `crowd` has a third of 3,000 papers and
4,000 members at one institution, and leaves out the release, whose download takes all memory.
"""

import csv
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.earlier import RELEASE, checked_out
from peerage.client.paths import path
from tests.shared.domain.conflicts.messy_committees import MessyConference
from tests.support import stacks


def write_table(file, records, fields):
    with file.open("w", encoding="utf-8", newline="") as stream:
        rows = ([getattr(record, name) for name in fields] for record in records)
        cells = ([";".join(c) if isinstance(c, list) else c for c in row] for row in rows)
        csv.writer(stream).writerows([fields, *cells])


def write_messy(folder):
    records = MessyConference(5526, 7877, 0).records
    of_papers = "id", "authors", "author_names", "institutions", "domains"
    write_table(folder / "papers.csv", records.papers.values(), of_papers)
    of_members = "id", "name", "email", "aliases", "institution", "domains", "collaborators"
    write_table(folder / "reviewers.csv", records.committee.values(), of_members)
    (folder / "archives").mkdir()
    for member, archive in records.archives.items():
        write_table(folder / "archives" / f"{member}.csv", archive, ("title", "year", "authors"))


def write_crowd(folder):
    def rows(prefix, count):
        places = (f"Synthetic University {n % 500 if n % 3 else 0}" for n in range(count))
        return "".join(f"{prefix}{n},{place}\n" for n, place in enumerate(places))

    (folder / "papers.csv").write_text("id,institutions\n" + rows("p", 3000))
    (folder / "reviewers.csv").write_text("id,institution\n" + rows("r", 4000))


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def imported(stack, folder, source):
    """Returns a key, the conference, and the seconds until its conflicts could be listed."""
    key = stacks.peerage("keys", "create", "--org", "o", **stack.urls, **source).stdout.strip()
    with stack.client(key) as client:
        conference = client.create_conference("Synthetic").id
        took = seconds(lambda: client.import_folder(conference, folder, prepare=False).wait())
        took += seconds(lambda: client.session.call("GET", path(conference, "found-conflicts")))
    return key, conference, took


def edits(client, conference):
    def of_paper(paper):
        return list(client.found_conflicts(conference, paper=paper))

    def then_read(kind, record, paper):
        return seconds(lambda: (client.save(conference, kind, [record]), of_paper(paper)))

    client.conference(conference)
    yield "a paper's conflicts, first after a start", seconds(lambda: of_paper("p17"))
    found = [each for n in range(30) for each in of_paper(f"p{n}")]
    pairs = {each.paper: each.reviewer for each in found if each.certainty == "suspected"}
    pairs = list(pairs.items())[:7]
    cleared = [then_read("cleared", {"paper": p, "reviewer": r}, p) for p, r in pairs]
    yield "clearing a pair, and reading its paper's", statistics.median(cleared)
    places = [each["institution"] for each in client.records(conference, "reviewers")]
    moves = [{"id": r, "institution": place} for (_, r), place in zip(pairs, places, strict=False)]
    moved = [then_read("reviewers", move, "p17") for move in moves]
    yield "correcting a member's institution, and reading a paper's", statistics.median(moved)


def crowd(client, conference, server):
    def peak_megabytes():
        status = Path(f"/proc/{server.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    client.session.call("GET", path(conference, "found-conflicts"))
    yield "the server's peak in MB, after a page", peak_megabytes()
    with tempfile.TemporaryDirectory() as scratch:
        client.download_current(conference, "found-conflicts.csv", scratch)
    yield "the server's peak in MB, after the download", peak_megabytes()


def measure(what, folder, store, **source):
    store.mkdir()
    with stacks.embedded(store, **source) as stack:
        key, conference, took = imported(stack, folder, source)
        yield "importing, and the first page of conflicts", took
    with stacks.embedded(store, **source) as stack, stack.client(key) as client:
        server = stack.daemons["gateway"].process
        yield from (
            edits(client, conference) if what == "edits" else crowd(client, conference, server)
        )


def main(what="edits"):
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "folder")).mkdir()
        (write_messy if what == "edits" else write_crowd)(folder)
        for version in ("today", RELEASE) if what == "edits" else ("today",):
            source = (
                {} if version == "today" else {"source": checked_out(version, Path(name, "old"))}
            )
            for measured, value in measure(what, folder, Path(name, version), **source):
                print(f"{version}: {measured}: {value:,.3f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
