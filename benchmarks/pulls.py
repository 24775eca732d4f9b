"""Pulling stand-ins of IJCNN's size: the requests, and the time and memory of the command."""

import os
import random
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import instances
from benchmarks.measuring import apart, measured
from peerage.cli import pulling
from peerage.live.site import PullOptions
from tests.support.platforms.hotcrp import HotCrp
from tests.support.platforms.openreview import VENUE, OpenReview

SEATS, BIDS, CONFLICTS = 4, 70, 40  # on each paper


def hotcrp(rng):
    site = HotCrp(*instances.IJCNN)
    for number, paper in site.papers.items():
        site.seats[number] = dict.fromkeys(rng.sample(site.members, SEATS), (4, 3))
        site.preferences[number] = dict.fromkeys(rng.sample(site.members, BIDS), 10)
        paper["pc_conflicts"] = dict.fromkeys(rng.sample(site.members, CONFLICTS), True)
    return site


def openreview(rng):
    site = OpenReview(*instances.IJCNN)
    members = site.groups[f"{VENUE}/Reviewers"]
    for paper in site.papers:
        for person in rng.sample(members, SEATS):
            site.add_edge("Assignment", paper, person, weight=1)
            site.add_review(paper, person, 3)
        for person in rng.sample(members, BIDS):
            site.add_edge("Bid", paper, person, label="High")
        for person in rng.sample(members, CONFLICTS):
            site.add_edge("Conflict", paper, person, weight=-1)
    return site


def pull(platform, folder, url):
    with measured() as cost:
        pulling.run(
            platform, folder, url, VENUE if platform == "openreview" else None, PullOptions()
        )
    return cost


def main():
    for make in (hotcrp, openreview):
        platform = make.__name__
        with make(random.Random(0)).running() as site, tempfile.TemporaryDirectory() as scratch:
            os.environ[f"{platform.upper()}_TOKEN"] = site.token
            for turn in ("first", "second"):
                site.requests.clear()
                cost = apart(pull, platform, Path(scratch), site.url)
                requests = (
                    f"{len(site.requests):,} requests, {Counter(site.requests).most_common(3)}"
                )
                print(f"{platform}, {turn} pull: {cost}; {requests}")


if __name__ == "__main__":
    main()
