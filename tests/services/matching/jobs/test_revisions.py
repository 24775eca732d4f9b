import pytest

from peerage.client import BadInputError
from tests.support.folders import scores_csv

FILES = {
    "reviewers.csv": "id,groups,region\nr0,,x\nr1,,y\nr2,,z\nr3,,y\nr4,reserve,w\n",
    "scores.csv": scores_csv([[9, 8, 1, 2, 7], [9, 2, 8, 3, 7], [1, 9, 8, 3, 7]]),
    "conference.toml": """
        [matching]
        reviewers_per_paper = 2
        max_load = 2
        distinct = ["region"]
        reserve_group = "reserve"
    """,
}


@pytest.fixture
def first(client, conference, upload):
    """p0 has r0 and r1, p1 has r0 and r2, and p2 has r1 and r2."""
    upload(FILES)
    return client.match(conference).wait()


def changes(run):
    return [f"{change.change} {change.paper} {change.reviewer}" for change in run.changes]


def test_only_the_open_seats_are_filled_and_a_written_review_stays(client, conference, first):
    client.save(conference, "reviews", [{"paper": "p0", "reviewer": "r0", "score": 1}])
    declines = [{"paper": "p2", "reviewer": "r2"}]
    run = client.refill(conference, dropouts=["r0"], declines=declines, group="reserve").wait()
    assert changes(run) == ["removed p1 r0", "added p1 r4", "removed p2 r2", "added p2 r4"]
    assert client.assignment(conference).id == run.id
    again = client.match(conference, reserve_group=None).wait()
    seats = {(p.paper, p.reviewer) for p in client.pairs(again)}
    assert seats & {("p2", "r2"), ("p0", "r0"), ("p1", "r0")} == {("p0", "r0")}


def test_late_papers_withdrawals_and_new_conflicts_are_refilled(client, conference, first):
    late = {"id": "p3", "reviewers_needed": 1}
    client.save(conference, "papers", [{"id": "p0"}, {"id": "p1", "status": "withdrawn"}, late])
    client.save(conference, "conflicts", [{"paper": "p0", "reviewer": "r1"}])
    run = client.refill(conference).wait()
    assert changes(run)[:4] == ["removed p0 r1", "added p0 r4", "removed p1 r0", "removed p1 r2"]
    assert [change.paper for change in run.changes[4:]] == ["p3"]


def test_a_swap_is_held_against_the_rules(client, conference, first):
    for remove, add, rules in [
        ("r0", "r3", ["distinct.region"]),
        ("r1", "r2", ["max_load"]),
        (None, "r4", ["reviewers_per_paper"]),
        ("r1", "r3", []),
    ]:
        verdict = client.check_swaps(conference, {"paper": "p0", "remove": remove, "add": add})
        assert [breach.rule for breach in verdict.breaches] == rules
    with pytest.raises(BadInputError) as refusal:
        client.swap(conference, {"paper": "p0", "remove": "r0", "add": "r3"}).wait()
    assert "same region" in refusal.value.faults[0].message
    assert client.assignment(conference).id == first.id

    exchange = (
        {"paper": "p0", "remove": "r0", "add": "r2"},
        {"paper": "p2", "remove": "r2", "add": "r0"},
    )
    run = client.swap(conference, *exchange).wait()
    assert (run.base, run.total, len(run.changes)) == (first.id, first.total - 15, 4)


def test_candidates_who_break_no_rule_come_first(client, conference, first):
    client.save(conference, "conflicts", [{"paper": "p0", "reviewer": "r4"}])
    found = client.candidates(first, "p0", replacing="r1")
    assert [(each.reviewer, each.breaks) for each in found] == [("r3", []), ("r2", ["max_load"])]


def test_a_run_with_the_wrong_settings_can_be_compared_and_undone(client, conference, first):
    wrong = client.match(conference, reviewers_per_paper=1).wait()
    infeasible = client.match(conference, reviewers_per_paper=4).wait()
    assert client.assignment(conference).id == wrong.id
    difference = client.compare(first, wrong)
    assert (difference.unchanged, difference.settings) == (3, {"reviewers_per_paper": (2, 1)})
    with pytest.raises(BadInputError):
        client.restore(infeasible)
    client.restore(first)
    assert client.assignment(conference).id == first.id


def test_an_audit_names_each_breach_and_the_optimum(client, conference, first):
    client.save(conference, "conflicts", [{"paper": "p1", "reviewer": "r3"}])
    theirs = [("p0", "r1"), ("p0", "r3"), ("p1", "r3"), ("p2", "r3"), ("p2", "r0")]
    run = client.audit(conference, pairs=[{"paper": p, "reviewer": r} for p, r in theirs]).wait()
    assert {b.rule for b in run.breaches} == {
        "conflict",
        "distinct.region",
        "max_load",
        "open_seats",
    }
    assert (run.total, run.best_total) == (17, first.total)


def test_a_refill_does_not_bring_back_one_who_was_swapped_out(client, conference, first):
    client.swap(conference, {"paper": "p0", "remove": "r0"}).wait()
    assert changes(client.refill(conference).wait()) == ["added p0 r4"]
    run = client.refill(conference, dropouts=["r4"], settings={"max_load": 3}).wait()
    assert changes(run) == ["removed p0 r4", "added p0 r2"]
