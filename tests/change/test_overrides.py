"""An override is applied to the stored ranking, and gives what deciding afresh would."""

import random

import pytest

from peerage.client import ApiError, BadInputError
from tests.change.conftest import pair, stale

BY_CHAIR = {"note": "Agreed in discussion", "author": "Chair"}


@pytest.fixture
def decided(client, conference):
    rng = random.Random(0)
    reviews = [
        pair(str(paper), f"r{reviewer}", score=rng.randint(1, 10))
        for paper in range(400)
        for reviewer in rng.sample(range(100), 3)
    ]
    client.save(conference, "reviews", reviews)
    return client.decide(conference, draws=400).wait()


@pytest.mark.parametrize(("rank", "decision"), [(300, "accept"), (0, "reject")])
def test_it_gives_what_deciding_afresh_gives(client, conference, decided, rank, decision):
    paper = list(client.decisions(decided))[rank].paper
    revised = client.override(conference, paper, decision, **BY_CHAIR).wait()
    assert revised.solve_seconds == 0  # Nothing was estimated again.
    afresh = client.decide(conference, draws=400).wait()
    assert (revised.accepted, revised.overrides) == (afresh.accepted, afresh.overrides)
    for ours, theirs in zip(client.decisions(revised), client.decisions(afresh), strict=True):
        exact = {"paper", "rank", "decision", "score_index", "override"}
        assert ours.model_dump(include=exact) == theirs.model_dump(include=exact)
        assert ours.accept_probability == pytest.approx(theirs.accept_probability, abs=0.03)
    assert "overrides" in stale(client, decided)
    assert not stale(client, revised)


def test_it_takes_in_the_reviews_that_came_since(client, conference, decided):
    client.save(conference, "reviews", [pair("7", "late", score=10)])
    revised = client.override(conference, "8", "accept", **BY_CHAIR).wait()
    assert (revised.reviews, revised.stale) == (decided.reviews + 1, [])


def test_one_that_expects_an_earlier_run_is_refused(client, conference, decided):
    client.override(conference, "1", "accept", if_current=decided.id, **BY_CHAIR).wait()
    with pytest.raises(ApiError) as refusal:
        client.override(conference, "1", "reject", if_current=decided.id, **BY_CHAIR)
    assert refusal.value.problem.status == 409
    [stored] = client.session.items(f"/v1/conferences/{conference}/overrides")
    assert stored["decision"] == "accept"


def test_it_keeps_what_is_said_of_a_conflicted_review(client, conference, decided):
    review = next(client.records(conference, "reviews", paper="7"))
    client.save(conference, "conflicts", [pair("7", review["reviewer"])])
    papers = [row.paper for row in client.decisions(decided) if row.paper != "7"]
    for paper, is_quick in ((papers[-1], False), (papers[-2], True)):
        revised = client.override(conference, paper, "accept", **BY_CHAIR).wait()
        assert (revised.solve_seconds == 0, revised.stale) == (is_quick, [])
        assert sum(f"{review['reviewer']} on paper 7" in each for each in revised.warnings) == 1
        [row] = (row for row in client.decisions(revised) if row.paper == "7")
        assert any(f"review by {review['reviewer']} does not count" in each for each in row.reasons)


def test_several_overrides_are_made_together_or_not_at_all(client, conference, decided):
    def post(*papers):
        body = [{"paper": paper, "decision": "reject", **BY_CHAIR} for paper in papers]
        job = client.session.call("POST", f"/v1/conferences/{conference}/overrides", json=body)
        return client.session.call("GET", f"/v1/jobs/{job['id']}?wait=60")["state"]

    best = [row.paper for row in client.decisions(decided) if row.decision == "accept"][:2]
    assert post(best[0], "nowhere") == "failed"
    assert client.current(conference, "decisions").overrides == []
    with pytest.raises(BadInputError, match="at most one for each paper"):
        post(best[0], best[0])
    assert post(*best) == "succeeded"
    rows = client.decisions(client.current(conference, "decisions"))
    assert {row.paper: row.decision for row in rows if row.override} == dict.fromkeys(
        best, "reject"
    )


def test_a_fault_in_one_override_is_told_once(client, conference):
    with pytest.raises(BadInputError) as refusal:
        client.override(conference, "1", "acept", **BY_CHAIR)
    assert [(fault.row, fault.field) for fault in refusal.value.faults] == [(None, "decision")]
    with pytest.raises(BadInputError, match=r"try .*assignments"):
        client.current(conference, "asignments")
