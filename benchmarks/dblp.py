"""Finding 8,000 members in a synthetic dump in DBLP's format, beside a bare pass of the XML parser.

It has 400,000 publications by 200,000 people.
"""

import gzip
import tempfile
from pathlib import Path
from types import SimpleNamespace
from xml.parsers import expat

import numpy as np

from benchmarks.measuring import apart, measured
from peerage.services.ingest.jobs import dblp_search

PUBLICATIONS, PEOPLE, MEMBERS = 400_000, 200_000, 8000
REST = "<pages>1-10</pages><year>2024</year><journal>Heath</journal><ee>https://x.example/1</ee>"


def name_of(number):
    letters = "".join("bdfgklmnpr"[int(digit)] + "a" for digit in str(number))
    return f"Synthetic {letters.title()}"


def write_dump(path):
    teams = np.random.default_rng(0).integers(PEOPLE, size=(PUBLICATIONS, 4)).tolist()
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.write("<dblp>\n")
        for number, team in enumerate(teams):
            authors = "".join(f"<author>{name_of(each)}</author>" for each in team)
            title = f"<title>On the growth of synthetic moss, part {number}.</title>"
            file.write(f'<article key="journals/heath/{number}">{authors}{title}{REST}</article>\n')
        for number in range(PEOPLE):
            author = f"<author>{name_of(number)}</author><title>Home Page</title>"
            file.write(f'<www key="homepages/{number}">{author}</www>\n')
        file.write("</dblp>\n")


def main(dump):
    members = [
        SimpleNamespace(id=str(n), person_id=str(n), name=name_of(n), institution="")
        for n in range(MEMBERS)
    ]
    with measured() as bare, gzip.open(dump) as file:
        expat.ParserCreate().ParseFile(file)
    with measured() as cost:
        found = dblp_search.search(dump, (), members, lambda _: None)
    count = sum(map(len, found.publications.values()))
    print(f"{len(found.sure):,} members, {count:,} publications: {cost}")
    print(f"{cost.seconds / bare.seconds:.0f} times a bare pass of {bare.seconds:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        apart(write_dump, path := Path(name, "dblp.xml.gz"))
        main(path)
