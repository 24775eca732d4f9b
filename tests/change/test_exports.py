"""Nothing that breaks a rule leaves, and what a platform has is put right."""

import re

import pytest

from tests.change.conftest import FILES, pair, stale, text_of
from tests.support.notices import told

HOTCRP = "hotcrp-assignments.csv"


def seats(client, export):
    return re.findall(r"(p\d),(\w+),(\S+)", text_of(client, export, HOTCRP))


@pytest.mark.parametrize("then", ["restore", "infeasible refill"])
def test_a_dropouts_seats_are_left_out_and_named(client, conference, first, then):
    if then == "restore":
        client.refill(conference, dropouts=["r0"]).wait()
        client.restore(first)
    else:
        assert client.refill(conference, dropouts=["r0", "r3", "r4"]).wait().status == "infeasible"
    export = client.export(conference, "hotcrp").wait()
    assert [paper for paper, _, _ in seats(client, export)] == ["p0", "p1", "p2", "p2"]
    warnings = "\n".join(export.warnings)
    assert "max_load: r0 on paper p0, r0 on paper p1. Refill" in warnings
    assert "Seats are open: paper p0 lacks 1 reviewer, paper p1 lacks 1 reviewer" in warnings
    assert ("assignment_infeasible" in told(export)) == (then != "restore")


def test_decisions_whose_reviews_have_changed_say_which(client, conference, first):
    client.save(conference, "reviews", [pair(f"p{n}", "r1", score=n) for n in range(3)])
    decided = client.decide(conference).wait()
    earlier = client.export(conference, "hotcrp").wait()
    client.save(conference, "reviews", [pair("p0", "r1", score=9), pair("p1", "r0", score=4)])
    what = "r1 on paper p0 has other scores, r0 on paper p1 is new"
    assert what in stale(client, decided)["reviews"]
    assert what in stale(client, earlier)["reviews"]
    assert any(what in warning for warning in client.export(conference, "hotcrp").wait().warnings)


@pytest.mark.parametrize("since", ["assignment", "export"])
@pytest.mark.parametrize("platform", ["hotcrp", "cmt", "easychair", "openreview"])
def test_a_deleted_reviewer_is_removed_by_their_address(client, conference, first, platform, since):
    whole = client.export(conference, platform).wait()
    client.delete(conference, "reviewers", "r1")
    client.refill(conference).wait()
    earlier = whole if since == "export" else first
    export = client.export(conference, platform, changes_since=earlier.id).wait()
    written = "".join(text_of(client, export, name) for name in export.files)
    assert written.count("r1@u1.example") == 2
    assert "r4" in written
    assert "r0" not in written


@pytest.mark.everywhere
def test_a_restore_is_exported_as_the_changes_that_undo_the_rest(client, conference, first):
    client.swap(conference, {"paper": "p0", "remove": "r1", "add": "r4"}).wait()
    sent = client.export(conference, "hotcrp").wait()
    client.restore(first)
    assert "superseded" in stale(client, sent)
    export = client.export(conference, "hotcrp", changes_since=sent.id).wait()
    assert [(action, at) for _, action, at in seats(client, export)] == [
        ("clearreview", "r4@u4.example"),
        ("primary", "r1@u1.example"),
    ]


@pytest.mark.everywhere
def test_a_corrected_address_moves_its_seats_on_the_platform(client, conference, first):
    sent = client.export(conference, "hotcrp").wait()
    client.save(conference, "reviewers", [{"id": "r0", "email": "right@u0.example"}])
    assert "addresses" in stale(client, sent)
    export = client.export(conference, "hotcrp", changes_since=sent.id).wait()
    assert {(action, at) for _, action, at in seats(client, export)} == {
        ("clearreview", "r0@u0.example"),
        ("primary", "right@u0.example"),
    }


def test_a_review_that_comes_into_conflict_ceases_to_count(client, conference, first):
    client.save(conference, "reviews", [pair(f"p{n}", "r1", score=n) for n in range(3)])
    earlier = client.decide(conference, min_reviews=1).wait()
    sent = client.export(conference, "hotcrp").wait()
    client.save(conference, "conflicts", [pair("p2", "r1"), pair("p1", "r3")])
    named = "in conflict with the paper: r1 on paper p2. "
    assert named in stale(client, earlier)["conflicted_review"]
    assert named in stale(client, sent)["conflicted_review"]
    for _ in range(2):
        client.refill(conference).wait()
        decided = client.decide(conference, min_reviews=1).wait()
        assert told(decided)["conflicted_reviews"] == ["r1 on paper p2"]
        assert (decided.reviews, decided.stale) == (2, [])
        *_, last = client.decisions(decided)
        assert (last.paper, last.decision) == ("p2", "undecided")
        assert "the review by r1 does not count, as they are in conflict with it" in last.reasons
        export = client.export(conference, "hotcrp").wait()
        assert (told(export)["papers_undecided"], export.stale) == (["paper p2"], [])
    client.delete(conference, "conflicts", "p2", "r1")
    assert "r1 on paper p2 is no longer in conflict" in stale(client, decided)["reviews"]


@pytest.mark.parametrize("how", ["delete", "sync", "sync with reviews"])
@pytest.mark.parametrize(("kind", "name"), [("papers", "p0"), ("reviewers", "r0")])
@pytest.mark.everywhere
def test_a_review_that_was_erased_is_not_cleared(
    client, conference, upload, first, how, kind, name
):
    sent = client.export(conference, "hotcrp").wait()
    client.save(conference, "reviews", [pair("p0", "r0", score=3)])
    if how == "delete":
        client.delete(conference, kind, name)
    else:
        files = {f"{kind}.csv": re.sub(f"(?m)^{name},.*\n", "", FILES[f"{kind}.csv"])}
        if how == "sync with reviews":
            files["reviews.csv"] = "paper,reviewer,score\n"
        upload(files, sync=True)
    export = client.export(conference, "hotcrp", changes_since=sent.id).wait()
    unwritten = ("p0", "r1@u1.example") if kind == "papers" else ("p1", "r0@u0.example")
    assert seats(client, export) == [(unwritten[0], "clearreview", unwritten[1])]
    is_still_seated = kind == "reviewers"  # They retire, and their written review keeps its seat.
    assert (told(export).get("written_seats_stay") == ["r0 on paper p0"]) != is_still_seated


def test_a_corrected_address_gets_no_second_seat_beside_its_review(client, conference, first):
    sent = client.export(conference, "hotcrp").wait()
    client.save(conference, "reviews", [pair("p0", "r0", score=3)])
    client.save(conference, "reviewers", [{"id": "r0", "email": "right@u0.example"}])
    export = client.export(conference, "hotcrp", changes_since=sent.id).wait()
    assert seats(client, export) == [
        ("p1", "clearreview", "r0@u0.example"),
        ("p1", "primary", "right@u0.example"),
    ]
    assert told(export)["seats_under_old_address"][0].startswith("r0 on paper p0 as r0@u0.example")
    client.save(conference, "reviews", [pair("p2", "r1", score=3)])
    assert not stale(client, export)
    assert not client.export(conference, "hotcrp", changes_since=export.id).wait().files


def test_two_people_with_one_address_are_left_out(client, conference, first):
    both = [{"id": "r0", "name": "Ada Quill"}, {"id": "r1", "name": "Omar Finch"}]
    client.save(conference, "reviewers", both)
    client.save(conference, "reviewers", [{"id": "r1", "email": "r0@u0.example"}])
    export = client.export(conference, "hotcrp").wait()
    [shared] = told(export)["seats_under_shared_address"]
    assert shared == "Ada Quill (r0) and Omar Finch (r1) at r0@u0.example"
    assert {address for _, _, address in seats(client, export)} == {"r2@u2.example"}


def test_the_reviewed_seats_of_an_early_rejection_are_not_sent_again(client, conference, first):
    client.save(conference, "reviews", [pair("p0", name, score=1) for name in ("r0", "r1")])
    client.save(conference, "papers", [{"id": "p0", "status": "early_rejected"}])
    export = client.export(conference, "hotcrp").wait()
    assert {paper for paper, _, _ in seats(client, export)} == {"p1", "p2"}
