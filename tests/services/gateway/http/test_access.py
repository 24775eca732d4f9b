import re
import secrets

import httpx
import pytest

from peerage.shared.identity import accounts, keys
from peerage.shared.storage import schema
from tests.support import stacks
from tests.support.folders import scores_csv, zipped

FOLDER = {
    "scores.csv": scores_csv([[1, 2, 3]]),
    "reviews.csv": "paper,reviewer,score\np0,r0,1",
}

# Only an organizer's own key may use these routes, so any other is refused whatever it asks for.
FOR_ORGANIZERS = "/v1/accounts", "/v1/invitations", "/v1/keys"
BODIES = {("patch", "/v1/jobs/{job}"): {"name": "Renamed"}}


def operations(http):
    for path, methods in http.get("/openapi.json").json()["paths"].items():
        if path.startswith("/v1"):
            yield from ((method, path) for method in methods)


@pytest.mark.everywhere
def test_every_route_needs_a_key_that_is_in_force(stack, http):
    revoked = stack.new_key()
    with stack.database.write() as tx:
        keys.revoke(tx, revoked)
    routes = list(operations(http))
    assert len(routes) > 60
    for method, path in routes:
        for header in ("", "Bearer wrong", f"Bearer {revoked}"):
            answer = http.request(method, path, headers={"Authorization": header})
            assert answer.status_code == 401, (method, path)


@pytest.mark.everywhere
def test_nothing_is_reachable_from_another_organisation(stack, client, conference, upload):
    upload(FOLDER)
    run = client.match(conference).wait()
    ids = {"conference": conference, "job": run.id, "run": run.id, "paper": "p0", "id": "p0"}
    with stack.client() as stranger:
        for method, path in operations(client.session.http):
            if "{" in path:
                url = re.sub(r"\{(\w+)\}", lambda name: ids.get(name[1], "r0"), path)
                answer = stranger.session.http.request(method, url, json=BODIES.get((method, path)))
                assert answer.status_code == (403 if path.startswith(FOR_ORGANIZERS) else 404), url
        assert list(stranger.conferences()) == []
        # Nor through a conference of its own.
        own = stranger.create_conference("Other").id
        borrowed = f"/v1/conferences/{own}/assignments/{run.id}"
        for url in (borrowed, f"{borrowed}/pairs", f"{borrowed}/files/assignment.csv"):
            assert stranger.session.http.get(url).status_code == 404
    assert len(list(client.pairs(run))) == 3


@pytest.mark.everywhere
def test_keys_of_one_organisation_share_its_conferences(stack):
    with stack.client(stack.new_key("Moss")) as one, stack.client(stack.new_key("Moss")) as other:
        assert list(other.conferences()) == []
        made = one.create_conference("Moss 2027")
        assert list(other.conferences()) == [made]


@pytest.mark.everywhere
def test_a_key_is_not_stored(stack):
    secret = stack.new_key()
    with stack.database.read() as tx:
        assert secret.removeprefix("peerage_") not in str(
            tx.execute(schema.api_keys.select()).all()
        )


@pytest.mark.everywhere
def test_health_is_open_and_metrics_are_for_operators_on_every_service(stack):
    for daemon in stack.daemons.values():
        with httpx.Client(base_url=f"http://127.0.0.1:{daemon.port}", trust_env=False) as http:
            assert http.get("/healthz").is_success
            assert http.get("/readyz").is_success
            tokens = (stack.new_key(), stacks.OPERATOR_TOKEN)
            user, operator = (
                http.get("/metrics", headers={"Authorization": f"Bearer {t}"}) for t in tokens
            )
            assert user.status_code == 401
            assert "peerage_jobs" in operator.text


@pytest.mark.parametrize("declared", [True, False])
def test_a_body_over_the_limit_is_refused(tmp_path, declared):
    with stacks.embedded(tmp_path, max_upload_bytes=1000) as stack, stack.client() as client:
        url = f"/v1/conferences/{client.create_conference('Small').id}/imports"
        body = b"x" * 1001
        answer = client.session.http.post(url, content=body if declared else iter([body]))
    assert (answer.status_code, answer.json()["detail"]) == (
        413,
        "The body is over the limit of 1,000 bytes.",
    )


@pytest.mark.everywhere
def test_a_limited_key_does_only_what_it_may(stack):
    organisation = secrets.token_hex(8)
    with stack.client(stack.new_key(organisation)) as owner:
        own, other = (owner.create_conference(name).id for name in ("Own", "Other"))
        routes, job = list(operations(owner.session.http)), owner.decide(other).job.id
    ids = {"conference": other, "job": job}
    with (
        stack.client(stack.new_key(organisation, read_only=True)) as reader,
        stack.client(stack.new_key(organisation, conference=own)) as limited,
    ):
        for method, path in routes:
            url = re.sub(r"\{(\w+)\}", lambda name: ids.get(name[1], "x"), path)
            reads = method == "get" or path.endswith(("score-requests", "swap-checks"))
            is_for_organizers = path.startswith(FOR_ORGANIZERS)
            is_refused = reader.session.http.request(method, url).status_code == 403
            assert is_refused == (is_for_organizers or not reads), url
            if "{" in path:
                answer = limited.session.http.request(method, url, json=BODIES.get((method, path)))
                assert answer.status_code == (403 if is_for_organizers else 404), url
        assert [conference.id for conference in limited.conferences()] == [own]
        http, record = limited.session.http, {"reviewer": "r", "title": "Moss"}
        assert http.post("/v1/conferences", json={"name": "More"}).status_code == 403
        assert http.post(f"/v1/conferences/{own}/archives", json=record).status_code == 403
        started = http.post(
            f"/v1/conferences/{own}/imports",
            content=zipped({"archives/r.jsonl": '{"title": "Moss"}'}),
        )
        ended = http.get(started.headers["Location"], params={"wait": 60}).json()
        assert "cannot change them" in ended["error"]["detail"]


@pytest.mark.everywhere
def test_a_login_on_the_console_opens_no_route_of_the_api(stack, http):
    with stack.database.write() as tx:
        link = accounts.invite(
            tx, keys.organisation_named(tx, "Members"), "r@x.example", organizer=False
        )
    with httpx.Client(base_url=stack.url, trust_env=False) as member:
        member.post(f"/join/{link}", data={"name": "Syn One", "password": "a synthetic password"})
        assert member.get("/me").status_code == 200
        assert {member.request(*route).status_code for route in operations(http)} == {401}
