"""Finding institutional conflicts on real people's spellings, against a known truth.

The first argument is a folder with three files:

- typed.csv: `institution` as people typed it, their `domain`, and how many `people` did so;
- printed.csv: an `affiliation` as a paper printed it, and its `ror_id`;
- world_universities_and_domains.json: a registry.

The second is `tuning`, `held-out` or `all`. A hash of the true institution splits each table into
those halves. Each row becomes a paper and a member, and nobody gives both a name and a domain.
"""

import csv
import json
import sys
from collections import Counter, defaultdict
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from peerage.shared.domain.addresses import organisation_domain
from peerage.shared.domain.index import Index
from peerage.shared.domain.institutions import registry_files
from peerage.shared.domain.institutions.directory import Directory, postings
from tests.shared.domain.conflicts.records import conflicts_of, member, paper

HALVES = {"tuning": {0}, "held-out": {1}, "all": {0, 1}}


class Row(NamedTuple):
    truth: str  # a registered domain, or a ROR id
    text: str  # a name, or an address
    people: int = 1


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def in_half(rows, half):
    """Keeps one half, and joins the rows that are equal."""
    people = Counter()
    for row in rows:
        if sha256(row.truth.encode()).digest()[0] % 2 in HALVES[half]:
            people[row.truth, row.text] += row.people
    return [Row(*key, count) for key, count in people.items()]


def typed_rows(folder, half):
    """Returns the names, and the addresses."""
    names, addresses = [], []
    for row in read(folder / "typed.csv"):
        host, people = row["domain"].strip().lower(), int(row["people"])
        truth = organisation_domain(host) or host
        names.append(Row(truth, row["institution"], people))
        addresses.append(Row(truth, f"x@{host}", people))
    return in_half(names, half), in_half(addresses, half)


def printed_rows(folder, half):
    """Returns the affiliations, and the shortest of each institution, which stands for its name."""
    table = read(folder / "printed.csv")
    rows = in_half((Row(row["ror_id"], row["affiliation"]) for row in table), half)
    by_length = sorted(rows, key=lambda row: (len(row.text), row.text), reverse=True)
    return rows, list({row.truth: row._replace(people=1) for row in by_length}.values())


def detect(authors, members, **more):
    """Returns whether each pair of rows that detection tells of is certain."""
    papers = [
        paper(str(n), **{"authors" if row.text.startswith("x@") else "institutions": [row.text]})
        for n, row in enumerate(authors)
    ]
    committee = [member(f"r{n}", institution=row.text) for n, row in enumerate(members)]
    conflicts = conflicts_of(papers, committee, **more)
    return {
        (authors[int(p)], members[int(r[1:])]): is_certain
        for is_certain, pairs in ((False, conflicts.suspected), (True, conflicts.certain))
        for p, r in pairs
    }


def measure(title, authors, members, *, equal_texts=False, **more):
    """Prints one line. A pair of rows counts for all its pairs of people."""
    told = detect(authors, members, **more)
    at = defaultdict(list)
    for row in members:
        at[row.truth].append(row)

    def weight(one, other):
        if one.text != other.text:
            return one.people * other.people
        return one.people * (other.people - (one == other)) if equal_texts else 0

    true, found, counts, false = Counter(), Counter(), Counter(), Counter()
    for one in authors:
        for other in at[one.truth]:
            true[one.truth] += weight(one, other)
            found[one.truth] += weight(one, other) * ((one, other) in told)
    for (one, other), is_certain in told.items():
        counts[is_certain] += weight(one, other)
        false[is_certain] += weight(one, other) * (one.truth != other.truth)
    shares = [found[truth] / count for truth, count in (+true).items()]
    print(
        f"{title}: {found.total() / true.total():.1%} of {true.total():,} found, and "
        f"{sum(shares) / len(shares):.1%} at the average of {len(shares)} institutions. "
        f"Not in the truth: {false.total() / max(counts.total(), 1):.1%} of all told, "
        f"{false[True] / max(counts[True], 1):.1%} of {counts[True]:,} certain, "
        f"{false[False] / max(counts[False], 1):.1%} of {counts[False]:,} suspected"
    )


def registry_in(folder):
    parsed = json.loads((folder / "world_universities_and_domains.json").read_bytes())
    return {"directory": Directory([Index.of(postings(registry_files.entries(parsed)))])}


def main(folder, half="held-out"):
    folder = Path(folder)
    names, addresses = typed_rows(folder, half)
    printed, shortest = printed_rows(folder, half)
    measure("An address against a name", addresses, names)
    measure("The same, with the registry", addresses, names, **registry_in(folder))
    measure("Typed on both sides", names, names, equal_texts=True)
    measure("Typed differently", names, names)
    measure("Printed against printed", printed, printed)
    measure("Printed against a short name", printed, shortest)


if __name__ == "__main__":
    main(*sys.argv[1:])
