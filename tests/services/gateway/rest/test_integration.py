"""Webhooks, limits, the audit log, logs and metrics."""

import json

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from standardwebhooks import Webhook

from peerage.client import BadInputError
from tests.support import stacks, web
from tests.support.processes import until

REVIEW = {"paper": "1", "reviewer": "r", "score": 1}


@pytest.mark.everywhere
def test_a_webhook_is_signed_and_sent_again_until_it_is_taken(client, http, conference):
    with web.site({"/hook": [(503, {}), "thanks"]}) as site:
        request = {"json": {"url": f"{site.url}/hook", "events": ["decisions.completed"]}}
        hook, again = (
            http.post("/v1/webhooks", **request, headers={"Idempotency-Key": "k"}).json()
            for _ in range(2)
        )
        assert (again["id"], again["secret"]) == (hook["id"], None)
        with pytest.raises(BadInputError):
            client.match(conference).wait()  # The webhook does not ask for failures.
        client.save(conference, "reviews", [REVIEW])
        run = client.decide(conference).wait()
        url = f"/v1/webhooks/{hook['id']}/deliveries"
        until(lambda: [d["state"] for d in http.get(url).json()["items"]] == ["delivered"])
    events = [Webhook(hook["secret"]).verify(body, headers) for _, headers, body in site.requests]
    assert [(event["type"], event["data"]["id"]) for event in events] == [
        ("decisions.completed", run.id)
    ] * 2
    assert len({headers["webhook-id"] for _, headers, _ in site.requests}) == 1


def test_by_default_webhooks_reach_nothing_private_and_keys_are_limited(tmp_path):
    settings = {"allowed_networks": "", "requests_per_second": 2}
    with (
        stacks.embedded(tmp_path, **settings) as stack,
        stack.client() as client,
        web.site({}) as site,
    ):
        hook = client.session.call("POST", "/v1/webhooks", json={"url": site.url})
        client.decide(client.create_conference("Synthetic").id)
        deliveries = f"/v1/webhooks/{hook['id']}/deliveries"
        until(lambda: any("private" in d["outcome"] for d in client.session.items(deliveries)))
        assert site.requests == []
        refusal = until(lambda: (a := client.session.http.get(deliveries)).status_code == 429 and a)
        assert refusal.headers["Retry-After"] == "1"
        with stack.client() as other:
            assert other.session.http.get("/v1/webhooks").status_code == 200


@pytest.mark.everywhere
def test_the_audit_log_says_who_changed_what(client, http, conference):
    saved = http.post(f"/v1/conferences/{conference}/reviews", json=REVIEW)
    http.post(f"/v1/conferences/{conference}/bids", json={})
    client.delete(conference, "papers", "1")
    entries = list(client.session.items("/v1/audit-log"))
    assert [entry["action"] for entry in entries] == [
        "create_conference",
        "save_reviews",
        "delete_from_papers",
    ]
    assert entries[1]["request_id"] == saved.headers["X-Request-Id"]
    assert entries[2]["target"].endswith("/papers/1")
    assert all(entry["actor"].startswith("key_") for entry in entries)


def test_a_failed_job_can_be_tried_again_and_waited_for(client, http, conference):
    def ended(job):
        return http.get(f"/v1/jobs/{job}", params={"wait": 60}).json()["state"]

    job = client.decide(conference).job.id
    assert ended(job) == "failed"
    client.save(conference, "reviews", [REVIEW])
    assert ended(http.post(f"/v1/jobs/{job}/retry").json()["id"]) == "succeeded"


def test_logs_are_json_without_users_text_and_metrics_count_the_work(stack, client, conference):
    client.save(conference, "reviews", [REVIEW | {"paper": "confidential"}])
    run = client.decide(conference).wait()
    client.delete(conference, "papers", "confidential")
    text = "".join(daemon.log.read_text() for daemon in stack.daemons.values())
    entries = [json.loads(line) for line in text.splitlines() if "/join/" not in line]
    assert "confidential" not in text
    assert any(entry.get("job_id") == run.id for entry in entries)
    assert any("request_id" in entry for entry in entries)

    token = {"Authorization": f"Bearer {stacks.OPERATOR_TOKEN}"}

    def metric(*key):
        text = httpx.get(f"{stack.url}/metrics", headers=token, trust_env=False).text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        return next(s.value for s in samples if (s.name, *s.labels.values()) == key)

    assert metric("peerage_job_duration_seconds", "decisions", "1") > 0
    # A check of the reviews may just have become due in the background.
    until(lambda: metric("peerage_oldest_wait_seconds", "decisions") == 0)
