"""Settings that cannot hold are refused by name: at once, or else by the job."""

import pytest

from peerage.client import BadInputError
from tests.services.matching.formulation.test_rules import COMMITTEE
from tests.support import folders, stacks
from tests.support.processes import until

FILES = {"reviewers.csv": COMMITTEE, "scores.csv": folders.scores_csv([[9, 8, 7, 1]])}
DRAW = {"reviewers_per_paper": 2, "max_probability": 0.9}
OVERLAPPING = {"distinct": ["region"], "group_max": {"author": 1}}  # Both concern r0.


def fields(refusal):
    return [fault.field for fault in refusal.value.faults]


def test_a_draw_under_rules_that_overlap_is_refused_at_once(client, http, conference, upload):
    upload(FILES)
    client.match(conference, reviewers_per_paper=2, **OVERLAPPING).wait()
    url, settings = f"/v1/conferences/{conference}", DRAW | OVERLAPPING
    for reply in (
        http.post(f"{url}/assignments", json=settings),
        http.post(f"{url}/refills", json={"settings": DRAW, "dropouts": ["r1"]}),
        http.patch(url, json={"settings": {"matching": settings}}),
    ):
        assert reply.status_code == 422
        [error] = reply.json()["errors"]
        assert error["field"] == "matching.max_probability"
        assert "group_max.author, distinct.region" in error["message"]
    kinds = [job.kind for job in client.jobs(conference)]
    assert (kinds.count("assignment"), kinds.count("refill")) == (1, 0)
    assert {member["max_load"] for member in client.records(conference, "reviewers")} == {None}

    client.configure(conference, {"matching": OVERLAPPING})
    with pytest.raises(BadInputError) as refusal:
        client.match(conference, **DRAW)
    assert fields(refusal) == ["matching.max_probability"]


def test_a_draw_is_allowed_under_rules_that_do_not_overlap(client, conference, upload):
    upload(FILES)
    client.save(conference, "reviewers", [{"id": name, "groups": ["pc"]} for name in ("r1", "r3")])
    apart = DRAW | {"distinct": ["region"], "group_max": {"pc": 1}}  # r0 and r2; r1 and r3
    client.configure(conference, {"matching": apart})
    assert client.match(conference).wait().expected_total == pytest.approx(8.8 + 7.3)
    assert client.refill(conference).wait().pairs == 2


def test_the_job_names_the_setting_when_an_import_was_under_way(tmp_path):
    (tmp_path / "upload.zip").write_bytes(folders.zipped(FILES))
    with stacks.embedded(tmp_path, workers=False) as stack:
        key = stack.new_key()
        with stack.client(key) as client:
            conference = client.create_conference("Synthetic").id
            client.import_folder(conference, tmp_path / "upload.zip")
            url = f"/v1/jobs/{client.match(conference, **DRAW, **OVERLAPPING).job.id}"
    with stacks.embedded(tmp_path) as stack, stack.client(key) as client:
        until(lambda: all(job.finished for job in client.jobs(conference)))
        error = client.session.http.get(url).json()["error"]
    assert error["status"] == 422
    assert [fault["field"] for fault in error["errors"]] == ["matching.max_probability"]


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
