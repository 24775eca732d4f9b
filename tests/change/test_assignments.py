"""An assignment, after the records have changed."""

import pytest

from peerage.client import ApiError, BadInputError
from tests.change.conftest import changes, pair, stale, text_of
from tests.support import stacks


def problems(client, run):
    return {(each.paper, each.reviewer): each.problem for each in client.pairs(run) if each.problem}


@pytest.mark.everywhere
def test_a_late_conflict_is_told_everywhere_until_a_refill(client, conference, first, tmp_path):
    assert not stale(client, first)
    client.save(conference, "conflicts", [pair("p0", "r1")])
    message = stale(client, first)["conflict"]
    assert message.startswith(
        "Assigned reviewers are now in conflict with their paper: r1 on paper p0. A refill"
    )
    assert problems(client, first) == {("p0", "r1"): "conflict"}
    assert text_of(client, first, "assignment.csv").count("conflict") == 1
    assert message in client.download_current(conference, "report.html", tmp_path).read_text()

    refilled = client.refill(conference).wait()
    assert changes(refilled) == ["removed p0 r1", "added p0 r4"]
    assert not refilled.stale


@pytest.mark.parametrize(
    ("kind", "record", "expected"),
    [
        ("reviewers", {"id": "r3", "name": "Ria Vale"}, set()),
        ("papers", {"id": "p0", "title": "On ferns"}, set()),
        ("reviews", pair("p0", "r0", score=3), set()),
        ("conflicts", pair("p0", "r3"), set()),
        ("reviewers", {"id": "r3", "max_load": 0}, set()),
        ("reviewers", {"id": "r0", "max_load": 0}, {"dropped_out", "open_seats"}),
        ("reviewers", {"id": "r0", "role": "area_chair"}, {"removed", "open_seats", "reviewers"}),
        ("papers", {"id": "p0", "authors": ["r0@u0.example"]}, {"conflict", "open_seats"}),
        ("papers", {"id": "p0", "authors": ["ada@u0.example"]}, {"suspected_conflict"}),
        ("papers", {"id": "p0", "reviewers_needed": 3}, {"open_seats"}),
        ("papers", {"id": "p3"}, {"papers", "open_seats"}),
        ("assigned", pair("p0", "r3"), {"missing_pair"}),
    ],
)
def test_only_a_change_that_touches_it_makes_it_stale(
    client, conference, first, kind, record, expected
):
    client.save(conference, kind, [record])
    assert stale(client, first).keys() == expected


def test_a_changed_rule_makes_it_stale_until_it_is_changed_back(client, conference, first):
    client.configure(conference, {"matching": {"max_load": 3}})
    assert "`matching.max_load` is 3, where the run has 2" in stale(client, first)["settings"]
    client.configure(conference, {"matching": {"max_load": 2}, "decisions": {"draws": 500}})
    assert not stale(client, first)


def test_a_fourth_reviewer_needs_a_raised_need(client, conference, first):
    extra = {"paper": "p0", "add": "r4"}
    with pytest.raises(BadInputError) as refusal:
        client.swap(conference, extra).wait()
    assert "reviewers_needed" in refusal.value.faults[0].message
    run = client.swap(conference, extra, raise_need=True).wait()
    assert (changes(run), stale(client, run)) == (["added p0 r4"], {})
    assert [paper["reviewers_needed"] for paper in client.records(conference, "papers")] == [
        *(3, None, None)
    ]


@pytest.mark.everywhere
def test_a_revision_of_a_run_that_is_no_longer_current_is_refused(client, conference, first):
    swap = {"paper": "p0", "remove": "r1", "add": "r4"}
    second = client.swap(conference, swap, if_current=first.id).wait()
    late = {
        "swap": lambda: client.swap(conference, {"paper": "p1", "remove": "r0"}, **expected),
        "refill": lambda: client.refill(conference, dropouts=["r0"], **expected),
        "restore": lambda: client.restore(first, **expected),
    }
    expected = {"if_current": first.id}
    for revise in late.values():
        with pytest.raises(ApiError) as refusal:
            revise()
        assert refusal.value.problem.status == 409
    assert client.assignment(conference).id == second.id
    assert not stale(client, second)  # The refused refill has dropped nobody.


@pytest.mark.everywhere
def test_two_swaps_at_once_both_hold(client, conference, first):
    swaps = [{"paper": "p0", "remove": "r1", "add": "r4"}, {"paper": "p1", "remove": "r0"}]
    for pending in [client.swap(conference, swap) for swap in swaps]:
        pending.wait()
    difference = client.compare(first, client.assignment(conference))
    assert changes(difference) == ["removed p0 r1", "added p0 r4", "removed p1 r0"]


def test_a_restore_is_refused_while_a_swap_is_under_way(tmp_path):
    with stacks.embedded(tmp_path) as stack, stack.client() as client:
        key, conference = stacks.key_of(client), client.create_conference("Synthetic").id
        client.save(conference, "bids", [pair("1", reviewer, bid=1) for reviewer in "ab"])
        run = client.match(conference, reviewers_per_paper=1).wait()
    with stacks.embedded(tmp_path, workers=False) as stack, stack.client(key) as client:
        client.swap(conference, {"paper": "1", "remove": next(client.pairs(run)).reviewer})
        with pytest.raises(ApiError) as refusal:
            client.restore(run)
        assert refusal.value.problem.status == 409


def test_a_refill_moves_nobody_but_proposes_the_swaps_that_would_do(client, conference, first):
    client.save(conference, "conflicts", [pair("p0", "r3"), pair("p0", "r4")])
    short = client.refill(conference, declines=[pair("p0", "r1")]).wait()
    assert (short.status, client.assignment(conference).id) == ("infeasible", first.id)
    assert "move r2 from paper p1 to paper p0, and add r4" in short.shortage.explanation
    mended = client.swap(conference, *short.shortage.swaps).wait()
    assert changes(mended) == ["removed p0 r1", "added p0 r2", "removed p1 r2", "added p1 r4"]
    assert not mended.stale


@pytest.mark.everywhere
def test_a_long_line_of_revisions_reads_like_whole_runs(client, conference, first):
    seats, runs = {(each.paper, each.reviewer) for each in client.pairs(first)}, {}
    for paper, remove, add in [("p0", "r1", "r4"), ("p1", "r0", "r3"), ("p0", "r4", "r3")]:
        run = client.swap(conference, {"paper": paper, "remove": remove, "add": add}).wait()
        runs[run.id] = seats = seats - {(paper, remove)} | {(paper, add)}
    for run, expected in runs.items():
        url = f"/v1/conferences/{conference}/assignments/{run}/pairs"
        listed = [(row["paper"], row["reviewer"]) for row in client.session.items(url, limit=1)]
        assert (sorted(listed), [p for p, _ in listed]) == (
            sorted(expected),
            [p for p, _ in sorted(expected)],
        )
    assert "r4" in text_of(client, client.assignment(conference), "alternates.csv")
