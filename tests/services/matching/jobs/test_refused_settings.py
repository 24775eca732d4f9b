"""Settings that cannot hold are refused by name: at once, or else by the job."""

import pytest

from peerage.client import BadInputError
from tests.services.matching.formulation.test_rules import COMMITTEE
from tests.support import folders, stacks
from tests.support.processes import until

FILES = {"reviewers.csv": COMMITTEE, "scores.csv": folders.scores_csv([[9, 8, 7, 1]])}
SOFT = {"soft": {"distinct.region": 0.1}}


def fields(refusal):
    return [fault.field for fault in refusal.value.faults]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (SOFT, "`distinct.region`, which is not set"),
        ({"soft": {"distinct.regoin": 0.1}}, "should be one of distinct.institution"),
        ({"soft": {"apart": 0.1}}, "should be one of"),
        ({"forbid_rings": 5}, "forbid_rings"),
        ({"forbid_rings": True}, "longest ring: 2, 3 or 4"),
        ({"spread": 0.6}, "spread"),
        ({"spread": 0.1, "objective": "fair"}, "`spread` cannot be combined with `objective` fair"),
        ({"max_probability": 0.9, "min_paper_score": 1}, "`max_probability` cannot be combined"),
    ],
)
def test_settings_that_cannot_hold_start_no_job(client, http, conference, upload, settings, words):
    upload(FILES)
    client.match(conference).wait()
    url = f"/v1/conferences/{conference}"
    for reply in (
        http.post(f"{url}/assignments", json=settings),
        http.post(f"{url}/refills", json={"settings": settings, "dropouts": ["r1"]}),
        http.patch(url, json={"settings": {"matching": settings}}),
    ):
        assert reply.status_code == 422
        assert words in reply.text
    kinds = [job.kind for job in client.jobs(conference)]
    assert (kinds.count("assignment"), kinds.count("refill")) == (1, 0)
    assert {member["max_load"] for member in client.records(conference, "reviewers")} == {None}


def test_a_request_may_price_a_stored_rule_or_turn_a_stored_setting_off(client, conference, upload):
    upload(FILES)
    client.configure(conference, {"matching": {"distinct": ["region"], "spread": 0.1}})
    run = client.match(conference, spread=0, **SOFT).wait()
    assert (run.settings.soft, run.settings.spread, run.entropy) == (SOFT["soft"], 0, None)


def test_the_job_names_the_setting_when_an_import_was_under_way(tmp_path):
    settings = "[matching]\nsoft.distinct.region = 0.1\n"
    (tmp_path / "upload.zip").write_bytes(folders.zipped(FILES | {"conference.toml": settings}))
    with stacks.embedded(tmp_path, workers=False) as stack:
        key = stack.new_key()
        with stack.client(key) as client:
            conference = client.create_conference("Synthetic").id
            client.import_folder(conference, tmp_path / "upload.zip")
            url = f"/v1/jobs/{client.match(conference).job.id}"
    with stacks.embedded(tmp_path) as stack, stack.client(key) as client:
        until(lambda: all(job.finished for job in client.jobs(conference)))
        error = client.session.http.get(url).json()["error"]
    assert error["status"] == 422
    assert [fault["field"] for fault in error["errors"]] == ["matching.soft"]


def test_a_job_names_the_setting_that_does_not_fit_the_records(client, conference, upload):
    upload(FILES | {"bids.csv": "paper,reviewer,bid\np0,r0,eager\n"})
    client.match(conference).wait()
    for start, request, field in [
        (client.match, {"weights": {"other": 1}}, "matching.weights"),
        (client.match, {"weights": {"subjects": 1}}, "matching.weights"),
        (client.refill, {"group": "nobody"}, "group"),
        (client.elicit, {"suggested_by": "other"}, "elicitation.suggested_by"),
        (client.elicit, {"round": "second"}, "elicitation.round"),
    ]:
        with pytest.raises(BadInputError) as refusal:
            start(conference, **request).wait()
        assert fields(refusal) == [field]
