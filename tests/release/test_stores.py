"""What a release stored opens whole, through every migration since, and work on it goes on."""

import pytest
from standardwebhooks import Webhook

from peerage.client import ApiError
from peerage.client.paths import path
from tests.release import replies, sample
from tests.release.freeze import DATA
from tests.support.processes import until


def test_everything_reads_as_it_did(store):
    with store.stack.client(store.settled["key"]) as client:
        today = {url: replies.read(client, url) for url in store.settled["replies"]}
    assert len(today) > 60
    # The conference never set these, so it has today's defaults.
    settings = f"/{path(store.settled['conference'])}/settings/matching"
    assert list(replies.losses(store.settled["replies"], today)) == [
        f"{settings}/keep_proposed: False has become True",
        f"{settings}/seed: 0 has become None",
    ]


@pytest.mark.parametrize("release", [DATA / "2992004"], indirect=True)  # Later ones refuse those.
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


def corrected(outcomes, release):
    """Written reviews and the platform's seats now stay, which the releases moved.

    So paper 1 has a fourth reviewer, and the swap, which takes off a review's writer, is refused.
    """
    total = {"2992004": 13.578, "5013f79": 13.622}[release.name]
    kept = {"pairs": 28, "total": total}
    return {
        job: {"kind": "swap", "state": "failed"}
        if own["kind"] == "swap"
        else own | (kept if own["kind"] in ("assignment", "refill") else {})
        for job, own in outcomes.items()
    }


def test_queued_jobs_end_as_they_did_and_work_goes_on(store, release):
    expected, conference = store.busy["outcomes"], store.busy["conference"]
    with store.stack.client(store.busy["key"]) as client:
        today = {job: replies.outcome(client, job) for job in expected}
        assert list(replies.losses(corrected(expected, release), today)) == []
        [refused] = [job for job in client.jobs(conference) if job.id in expected and job.error]
        assert [fault.field for fault in refused.error.errors] == ["written"]
        assert client.scores_of(conference, ["1"], ["r2"]).scores == [[0.75]]  # They said 4 of 5.

        first = next(client.pairs(client.assignment(conference), paper="9"))
        client.save(conference, "conflicts", [{"paper": "9", "reviewer": first.reviewer}])
        refilled = client.refill(conference).wait()
        export = client.export(conference, "hotcrp", changes_since=refilled.base).wait()
        changes = client.session.http.get(export.files["hotcrp-assignments.csv"]).text
    assert f"9,clearreview,{first.reviewer}@synthetic.example" in changes

    webhook = Webhook(store.busy["webhook"]["secret"])
    until(lambda: any(export.id.encode() in body for *_, body in store.deliveries))
    for _, headers, body in store.deliveries:
        state = "failed" if refused.id.encode() in body else "succeeded"
        assert webhook.verify(body, headers)["data"]["state"] == state
