"""The limits at their real sizes, on the embedded store, under a cap on memory and on time.

Each process may allocate 4 GB, and each case take two minutes. Tests try the same limits lowered.
"""

import io
import json
import resource
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import psutil
import pymupdf
import xlsxwriter

from benchmarks.measuring import deployment_measured
from peerage.client import PeerageError
from tests.support import stacks

MOST_BYTES, MOST_SECONDS = 4 * 2**30, 120


def posting(body):
    def run(client, conference, _):
        url, kind = f"/v1/conferences/{conference}/bids", {"Content-Type": "application/json"}
        reply = client.session.http.post(url, content=body(), headers=kind)
        if reply.is_error:
            raise PeerageError(f"{reply.status_code} {reply.json()['detail']}")

    return run


def importing(files, then=None):
    def run(client, conference, scratch):
        path = scratch / f"{conference}.zip"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files():
                archive.writestr(name, content)
        client.import_folder(conference, path, prepare=False).wait(timeout=MOST_SECONDS)
        if then:
            then(client, conference)

    return run


def empty_objects(count):
    return lambda: b"[" + b",".join([b"{}"] * count) + b"]"


def title_of(characters):
    return lambda: [("submissions.json", json.dumps({"1": {"title": "a" * characters}}))]


def declared_matrix():
    header, file = io.BytesIO(), io.BytesIO()
    layout = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(header, layout)
    np.savez(file, papers=["1"], reviewers=["r1"])
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("scores.npy", header.getvalue())
    return [("scores.npz", file.getvalue())]


def square_conference(side):
    ids = "id\n" + "".join(f"{number}\n" for number in range(side))
    bids = "paper,reviewer,bid\n1,2,eager\n2,1,eager\n"
    return lambda: [("papers.csv", ids), ("reviewers.csv", ids), ("bids.csv", bids)]


def stray_cell():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["id", "1"])
        sheet.write("Z1048576", "stray")
    return [("papers.xlsx", file.getvalue())]


def pdf_of(pages):
    def files():
        with pymupdf.open() as document:
            for number in range(pages):
                document.new_page().insert_text((72, 72), f"Moss grows on page {number}. " * 3)
            return [("pdfs/1.pdf", document.tobytes())]

    return files


def match(client, conference):
    client.match(conference).wait(timeout=MOST_SECONDS)


def ask_scores(side):
    def then(client, conference):
        ids = [str(number) for number in range(side)]
        client.scores_of(conference, ids, ids)

    return then


def scored_conference():
    return [*square_conference(1001)(), ("scores.csv", "paper,reviewer,score\n1,2,0.5\n")]


def many_files():
    return ((f"archives/{number}.jsonl", "") for number in range(1_000_001))


CASES = {
    "1,000,000 empty bids": posting(empty_objects(1_000_000)),
    "5,000,001 objects": posting(empty_objects(5_000_001)),
    "a body of over 256 MiB": posting(lambda: b" " * (2**28 + 1)),
    "a title of 1,000,000 characters": importing(title_of(1_000_000)),
    "a title of 1,000,001": importing(title_of(1_000_001)),
    "a zipped title of 300 MB": importing(
        lambda: [("papers.csv", "id,title\n1," + "a" * 300_000_000)]
    ),
    "an npz that declares a million by a million": importing(declared_matrix),
    "matching 100,000 by 100,000": importing(square_conference(100_000), match),
    "an xlsx with a cell at Z1048576": importing(stray_cell),
    "a PDF of 2,000 pages": importing(pdf_of(2000)),
    "a PDF of 2,001": importing(pdf_of(2001)),
    "a request for 1,000,000 scores": importing(scored_conference, ask_scores(1000)),
    "a request for more": importing(scored_conference, ask_scores(1001)),
    "a zip of 1,000,001 files": importing(many_files),
}


def outcome_of(case, client, scratch):
    conference = client.create_conference("Synthetic benchmark").id
    try:
        case(client, conference, scratch)
    except PeerageError as error:
        faults = getattr(error, "faults", ())
        return f"refused: {error} {faults[0] if faults else ''}"[:200]
    return "done"


def main():
    with tempfile.TemporaryDirectory() as name, stacks.embedded(Path(name)) as stack:
        server = psutil.Process(stack.daemons["gateway"].process.pid)
        server.rlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))  # Its children inherit it.
        for title, case in CASES.items():
            with stack.client() as client, deployment_measured() as cost:
                outcome = outcome_of(case, client, Path(name))
            print(f"{title}: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB; {outcome}", flush=True)


if __name__ == "__main__":
    main()
