"""What a release stored opens whole, through every migration since, and work on it goes on."""

import pytest
from standardwebhooks import Webhook

from peerage.client import ApiError
from peerage.client.api import path
from tests.release import replies, sample
from tests.support.processes import until


def test_everything_reads_as_it_did(store):
    with store.stack.client(store.settled["key"]) as client:
        today = {url: replies.read(client, url) for url in store.settled["replies"]}
    assert len(today) > 60
    assert list(replies.losses(store.settled["replies"], today)) == []


def test_a_reviewer_with_contradicting_loads_opens_and_can_be_corrected(store):
    conference = store.settled["contradicting_loads"]
    with store.stack.client(store.settled["key"]) as client:
        [reviewer] = client.records(conference, "reviewers")
        assert (reviewer["min_load"], reviewer["max_load"]) == (5, 2)
        assert client.session.call("GET", path(conference, "reviewers", "r")) == reviewer
        assert client.save(conference, "reviewers", [reviewer | {"min_load": 2}]).changes


def test_a_key_keeps_its_limits(store):
    with store.stack.client(store.settled["limited_key"]) as client:
        assert [conference.id for conference in client.conferences()] == [
            store.settled["conference"]
        ]
        with pytest.raises(ApiError, match="may only read"):
            client.decide(store.settled["conference"])


def test_a_post_that_is_repeated_after_the_upgrade_gets_its_first_answer(store):
    with store.stack.client(store.settled["key"]) as client:
        for replay in store.settled["replays"]:
            assert sample.post_with_key(client, replay).json() == replay["reply"]


def test_passwords_and_invitations_still_work(store):
    conference = store.settled["conference"]
    with sample.logged_in(store.stack, "settled", sample.CHAIR) as (browser, _):
        pages = "", "/import", "/papers/1", "/expertise", "/assignment", "/decisions", "/exports"
        for page in (*pages, "/reviewers/r1", "/jobs", "/report.html"):
            assert (
                "Synthetic"
                in browser.get(f"/conferences/{conference}{page}").raise_for_status().text
            )
    sample.join(store.stack, "settled", store.settled["open_invitation"])
    for email in (sample.MEMBER, "r2@synthetic.example"):
        with sample.logged_in(store.stack, "settled", email) as (browser, _):
            assert "Synthetic" in browser.get("/me/archive").text
            assert browser.get("/keys").status_code == 403


def corrected(outcomes):
    """The first release left unused that r2 had given themselves the top rating for paper 1."""
    totals = {13.603: 13.801, 11.807: 12.004, 12.675: 12.872}
    return {
        job: own | {"total": totals[own["total"]]} if own.get("total") in totals else own
        for job, own in outcomes.items()
    }


def test_queued_jobs_end_as_they_did_and_work_goes_on(store):
    expected, conference = store.busy["outcomes"], store.busy["conference"]
    with store.stack.client(store.busy["key"]) as client:
        today = {job: replies.outcome(client, job) for job in expected}
        assert list(replies.losses(corrected(expected), today)) == []
        [rated] = client.pairs(client.assignment(conference), paper="1", reviewer="r2")
        assert rated.parts["text"] == 1

        first = next(client.pairs(client.assignment(conference), paper="6"))
        client.save(conference, "conflicts", [{"paper": "6", "reviewer": first.reviewer}])
        refilled = client.refill(conference).wait()
        export = client.export(conference, "hotcrp", changes_since=refilled.base).wait()
        changes = client.session.http.get(export.files["hotcrp-assignments.csv"]).text
    assert f"6,clearreview,{first.reviewer}@synthetic.example" in changes

    webhook = Webhook(store.busy["webhook"]["secret"])
    until(lambda: any(export.id.encode() in body for *_, body in store.deliveries))
    for _, headers, body in store.deliveries:
        assert webhook.verify(body, headers)["data"]["state"] == "succeeded"
