"""Finding conflicts in synthetic, messy committees: how well, and at what cost.

`quality` compares with the known truth at three sizes. `cost` measures IJCNN 2025's size, which
a second argument multiplies.
"""

import pickle
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import apart, measured
from peerage.shared.domain.conflicts.detection import find
from peerage.shared.domain.conflicts.pairs import Conflicts, JoinedCauses
from tests.shared.domain.conflicts.messy_committees import MessyConference
from tests.shared.domain.conflicts.records import joined

PAPERS, REVIEWERS = 5526, 7877
SEEDS = {(100, 150): range(5), (1000, 1400): range(3), (PAPERS, REVIEWERS): range(2)}


def report_quality(papers, reviewers, seed):
    conference = MessyConference(papers, reviewers, seed)
    conflicts = joined(conference.records)
    quality = conference.quality(conflicts)
    kinds = ", ".join(f"{kind} {part:.1%}" for kind, part in sorted(quality.recall_by_kind.items()))
    print(
        f"{papers:,} papers, seed {seed}: {quality.recall:.2%} found ({kinds}); false are "
        f"{quality.false_certain:.2%} of {len(conflicts.certain):,} certain and "
        f"{quality.false_suspected:.1%} of {len(conflicts.suspected):,} suspected"
    )


def write_records(path, times):
    path.write_bytes(pickle.dumps(MessyConference(PAPERS * times, REVIEWERS * times, 0).records))


def report_cost(path):
    """The memory includes the records, but not the generator's hidden people."""
    records = pickle.loads(path.read_bytes())
    with measured() as cost:
        found = find(records)
    publications = sum(map(len, records.archives.values()))
    pairs = len(Conflicts(JoinedCauses(found.traits, found.causes)).found)
    print(f"{publications:,} publications, {len(found.causes):,} causes, {pairs:,} pairs: {cost}")


def main(what="quality", times="1"):
    if what == "cost":
        with tempfile.TemporaryDirectory() as name:
            apart(write_records, path := Path(name) / "records", int(times))
            apart(report_cost, path)
    else:
        for size, seeds in SEEDS.items():
            for seed in seeds:
                report_quality(*size, seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
