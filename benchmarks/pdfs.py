"""Reading the 48 ICML 2013 papers: agreement with what was published, and speed."""

import csv
import re
from difflib import SequenceMatcher

import pymupdf

from benchmarks.measuring import REFERENCE_DATA, measured
from peerage.services.ingest.pdfs.extraction import extract


def agree(found, published):
    """Whether 80% of the words, of whichever has more, are the same and in order."""
    words = [re.findall(r"[a-z0-9]+", text.lower()) for text in (found, published)]
    blocks = SequenceMatcher(None, *words, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= 0.8 * max(map(len, words))


def main():
    with (REFERENCE_DATA / "icml2013-published.csv").open(encoding="utf-8") as file:
        published = list(csv.DictReader(file))
    files = [(REFERENCE_DATA / f"icml2013/pdfs/{row['id']}.pdf").read_bytes() for row in published]
    with measured() as bare:
        for data in files:
            "".join(page.get_text() for page in pymupdf.open(stream=data))
    with measured() as ours:
        found = [extract(data) for data in files]
    for field in ("title", "abstract"):
        pairs = zip(found, published, strict=True)
        wrong = [row["id"] for read, row in pairs if not agree(getattr(read, field), row[field])]
        print(f"{field}s: {len(files) - len(wrong)} of {len(files)}; wrong: {wrong}")
    print(f"{ours}; bare text {bare}; {bare.cpu_seconds / ours.cpu_seconds:.2f} of its speed")


if __name__ == "__main__":
    main()
