"""Pinned pairs stay through swaps and refills."""

import pytest

from peerage.client import BadInputError
from tests.support.folders import scores_csv
from tests.support.notices import told

FILES = {
    "scores.csv": scores_csv([[1, 9, 5, 4], [9, 2, 5, 4]]),
    "assigned.csv": "paper,reviewer\np0,r0\n",
    "conference.toml": "[matching]\nreviewers_per_paper = 1\nmax_load = 2\n",
}
OFF_THE_PAPER = {"paper": "p0", "remove": "r0", "add": "r2"}


@pytest.fixture
def kept(client, conference, upload):
    """r0 has p0, which is pinned, and p1, by the scores."""
    upload(FILES)
    run = client.match(conference).wait()
    assert pairs(client, run) == ["p0 r0", "p1 r0"]
    return run


def pairs(client, run):
    return sorted(f"{pair.paper} {pair.reviewer}" for pair in client.pairs(run))


def assert_that_it_must_stay(client, conference):
    current = client.assignment(conference)
    verdict = client.check_swaps(conference, OFF_THE_PAPER)
    assert (verdict.allowed, [breach.rule for breach in verdict.breaches]) == (False, ["assigned"])
    with pytest.raises(BadInputError) as refusal:
        client.swap(conference, OFF_THE_PAPER).wait()
    assert [fault.message for fault in refusal.value.faults] == ["r0 must stay on paper p0"]
    assert client.assignment(conference).id == current.id


def test_no_swap_removes_it_however_many_revisions_came_before(client, conference, kept):
    assert_that_it_must_stay(client, conference)
    client.swap(conference, {"paper": "p1", "remove": "r0", "add": "r2"}).wait()
    assert_that_it_must_stay(client, conference)
    assert pairs(client, client.refill(conference, dropouts=["r2"]).wait()) == ["p0 r0", "p1 r3"]
    verdict = client.check_swaps(conference, {"paper": "p0", "remove": "r0"})
    assert [breach.rule for breach in verdict.breaches] == ["assigned"]


def test_candidates_for_its_seat_are_not_offered_as_allowed(client, conference, kept):
    def breaks(paper):
        return {tuple(each.breaks) for each in client.candidates(kept, paper, replacing="r0")}

    assert (breaks("p0"), breaks("p1")) == ({("assigned",)}, {()})
    client.save(conference, "declines", [{"paper": "p0", "reviewer": "r0"}])
    assert breaks("p0") == {()}


def test_a_lowered_load_removes_another_pair_although_that_scores_higher(client, conference, kept):
    client.save(conference, "reviewers", [{"id": "r0", "max_load": 1}])
    run = client.refill(conference).wait()
    assert pairs(client, run) == ["p0 r0", "p1 r2"]
    assert run.warnings == client.doubts(conference).notes


def test_a_decline_removes_it(client, conference, kept):
    run = client.refill(conference, declines=[{"paper": "p0", "reviewer": "r0"}]).wait()
    assert pairs(client, run) == ["p0 r1", "p1 r0"]
    assert client.check_swaps(conference, {"paper": "p0", "remove": "r1", "add": "r2"}).allowed


def test_a_refill_that_adds_it_to_a_full_panel_says_so(client, conference, upload):
    upload({name: text for name, text in FILES.items() if name != "assigned.csv"})
    client.match(conference).wait()
    upload(FILES)
    run = client.refill(conference).wait()
    assert pairs(client, run) == ["p0 r0", "p0 r1", "p1 r0"]
    assert told(run)["panels_crowded"] == ["r0 on paper p0, which has 2 and needs 1"]
