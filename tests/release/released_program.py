"""Calls every method of the released client.

It runs with that client in place of today's, and uses nothing that came later.
"""

import inspect
import sys
from pathlib import Path

import peerage.client
from peerage.client import ApiError, AssignmentRun, BadInputError, Bid, Client, Review

PAPERS = {"1": "Moss graphs", "2": "Fern spores", "3": "Lichen on stone"}
REVIEWERS = {"a": "Moss growth", "b": "Fern fronds", "c": "Lichen and moss", "d": "Stone ferns"}
called = set()


class Watched(Client):
    def __getattribute__(self, name):
        called.add(name)
        return super().__getattribute__(name)


def fill(client, conference):
    Path("folder").mkdir()
    papers = "".join(f"{paper},{title}\n" for paper, title in PAPERS.items())
    Path("folder/papers.csv").write_text(f"id,title\n{papers}")
    Path("own.bib").write_text("@article{a, title = {Mosses of the north}}")
    client.import_folder(conference, "folder").wait()
    client.save(conference, "reviewers", [{"id": name} for name in REVIEWERS])
    archives = [{"reviewer": name, "title": title} for name, title in REVIEWERS.items()]
    client.save(conference, "archives", archives)
    client.upload_publications(conference, "a", "own.bib").wait()
    client.harvest(conference, [("a", "ftp://synthetic.example")]).wait()
    client.save(conference, "bids", [Bid(paper="1", reviewer="a", bid="eager")])
    for kind in ("papers", "reviewers", "archives", "bids"):
        assert list(client.records(conference, kind))
    key = next(client.records(conference, "archives", reviewer="a"))["key"]
    client.exclude(conference, "a", key)
    client.delete(conference, "archives", "a", key)


def score(client, conference):
    client.score(conference).wait()
    client.evaluate(conference, models=["lm"]).wait()
    assert list(client.pairs(client.elicit(conference, papers_per_reviewer=1).wait()))
    assert list(client.reviewers_for(conference, "1"))
    assert list(client.papers_for(conference, "a"))
    client.scores_of(conference, ["1"], ["a"])
    client.explain(conference, "1", "a")


def assign(client, conference):
    assert client.match(conference, reviewers_per_paper=9).wait().shortage
    first = client.match(conference, reviewers_per_paper=1, max_load=3).wait()
    leaving = next(client.pairs(first, paper="1")).reviewer
    joining = client.candidates(first, "1", replacing=leaving)[0].reviewer
    swap = {"paper": "1", "remove": leaving, "add": joining}
    assert client.check_swaps(conference, swap).allowed
    assert client.compare(first, client.swap(conference, swap).wait()).changes
    client.refill(conference, dropouts=["d"]).wait()
    client.restore(first)
    assert client.reread(first).id == client.current(conference, AssignmentRun).id
    assert client.progress(conference).owed
    client.download(client.assignment(conference), "assignment.csv", ".")
    client.audit(conference, pairs=[{"paper": "1", "reviewer": "a"}]).wait()


def review(client, conference):
    pairs = [(paper, reviewer) for paper in PAPERS for reviewer in "ab"]
    reviews = [Review(paper=p, reviewer=r, score=n) for n, (p, r) in enumerate(pairs)]
    client.save(conference, "reviews", reviews)
    assert len(list(client.records(conference, "reviews"))) == len(reviews)


def decide(client, conference):
    client.decide(conference, draws=100).wait()
    run = client.override(conference, "1", "accept", note="Agreed", author="PC").wait()
    assert all(
        map(list, (client.decisions(run), client.calibrated_reviews(run), client.biases(run)))
    )
    client.withdraw_override(conference, "1").wait()
    client.export(conference, "openreview").wait()
    client.start_next_phase(client.decide(conference, draws=100, extra_reviews=1).wait()).wait()
    client.download_current(conference, "report.html", ".")


def settle_people(client, conference):
    client.save(conference, "conflicts", [{"paper": "1", "reviewer": "d"}])
    assert list(client.found_conflicts(conference))
    client.doubts(conference)
    client.merge(conference, "c", "d")
    client.split(conference, "d")


def refused(kind, call):
    try:
        call()
    except kind:
        return True
    return False


def main(url, key):
    with Watched(url, key, trust_env=False) as client:
        conference = client.create_conference("Synthetic").id
        client.configure(conference, {"scoring": {"model": "lm"}})
        for step in (fill, score, assign, review, decide, settle_people):
            step(client, conference)
        assert list(client.conferences()) == [client.conference(conference)]
        assert list(client.jobs(conference))
        client.inventory(conference)
        assert refused(BadInputError, client.upload_paper(conference, "1", "own.bib").wait)
        client.delete_conference(conference)
        assert refused(ApiError, lambda: client.conference(conference))
    methods = {name for name, _ in inspect.getmembers(Client) if not name.startswith("_")}
    assert methods <= called, methods - called
    print(peerage.client.__file__)


if __name__ == "__main__":
    main(*sys.argv[1:])
