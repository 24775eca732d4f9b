"""Nothing that breaks a rule leaves, and what a platform has is put right."""

import re

import pytest

from tests.change.conftest import pair, stale, text_of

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
    assert "max_load: r0 on paper p0, r0 on paper p1. A refill" in warnings
    assert "Seats are open: paper p0 lacks 1 reviewer, paper p1 lacks 1 reviewer" in warnings
    assert ("is infeasible" in warnings) == (then != "restore")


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


def test_a_corrected_address_moves_its_seats_on_the_platform(client, conference, first):
    sent = client.export(conference, "hotcrp").wait()
    client.save(conference, "reviewers", [{"id": "r0", "email": "right@u0.example"}])
    assert "addresses" in stale(client, sent)
    export = client.export(conference, "hotcrp", changes_since=sent.id).wait()
    assert {(action, at) for _, action, at in seats(client, export)} == {
        ("clearreview", "r0@u0.example"),
        ("primary", "right@u0.example"),
    }
