"""What all routes have in common: jobs, problem documents, paging and idempotency."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from peerage.client import BadInputError, JobCancelledError
from tests.support.folders import scores_csv, zipped
from tests.support.processes import until

pytestmark = pytest.mark.everywhere


def test_a_platform_imports_a_zip_and_polls_for_an_assignment(http):
    def finish(answer):
        assert answer.status_code == 202
        assert answer.headers["Location"] == f"/v1/jobs/{answer.json()['id']}"
        url = answer.headers["Location"]
        until(lambda: http.get(url).json()["state"] not in ("queued", "running"))
        job = http.get(url).json()
        assert (job["state"], job["progress"], job["error"]) == ("succeeded", 1, None)
        return http.get(job["result"]).json()

    created = http.post("/v1/conferences", json={"name": "Moss"})
    assert created.status_code == 201
    url = f"/v1/conferences/{created.json()['id']}"
    body = zipped({"scores.csv": scores_csv([[0.9, 0.8], [0.7, 0.1]])})
    finish(http.post(f"{url}/imports", content=body, headers={"Content-Type": "application/zip"}))
    result = finish(http.post(f"{url}/assignments", json={"reviewers_per_paper": 1, "max_load": 1}))
    assert (result["status"], result["total"]) == ("optimal", pytest.approx(1.5))
    assert finish(http.post(f"{url}/assignments", json={}))["status"] == "infeasible"


def test_a_job_can_be_cancelled(client, conference, tmp_path):
    (tmp_path / "big.zip").write_bytes(zipped({"scores.csv": scores_csv([[0] * 600] * 600)}))
    importing = client.import_folder(conference, tmp_path / "big.zip")
    assert importing.cancel().state == "cancelled"
    with pytest.raises(JobCancelledError):
        importing.wait()
    assert client.inventory(conference).counts["papers"] == 0


@pytest.mark.parametrize(
    ("method", "path", "options", "status", "words"),
    [
        ("GET", "/v1/jobs/job_1", {}, 404, "no job"),
        ("GET", "/v1/nothing", {}, 404, "Not Found"),
        ("PUT", "/v1/conferences", {}, 405, "Not Allowed"),
        ("POST", "/v1/conferences", {"json": {}}, 422, "a value is required"),
        ("POST", "/v1/conferences", {"content": b"name=x"}, 422, "application/json"),
        ("GET", "/v1/conferences?cursor=abc", {}, 422, "cursor"),
        ("GET", "{}/papers?title=x", {}, 422, "no parameter 'title'"),
        ("POST", "{}/assignments", {"json": {"max_lod": 3}}, 422, "max_lod"),
        ("POST", "{}/decisions", {"json": {"acceptance_rate": 40}}, 422, "less than or equal to 1"),
        ("POST", "{}/imports", {"files": {"file": b"PK"}}, 415, "not in a form"),
    ],
)
def test_an_error_is_a_problem_document(http, conference, method, path, options, status, words):
    answer = http.request(method, path.format(f"/v1/conferences/{conference}"), **options)
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert answer.status_code == answer.json()["status"] == status
    assert {"type", "title", "detail"} <= answer.json().keys()
    assert words in answer.text


def test_a_page_is_not_shifted_by_a_change_before_it(client, http, conference):
    client.save(conference, "papers", [{"id": name} for name in "bcdeF"])
    url = f"/v1/conferences/{conference}/papers"
    first = http.get(url, params={"limit": 3}).json()
    client.save(conference, "papers", [{"id": "a"}])
    second = http.get(url, params={"limit": 3, "cursor": first["next_cursor"]}).json()
    assert [paper["id"] for paper in first["items"] + second["items"]] == list("Fbcde")
    assert second["next_cursor"] is None


def test_repeats_of_a_post_get_the_first_answer_even_when_they_race(client, http):
    def create(name):
        return http.post("/v1/conferences", json={"name": name}, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(create, ["Moss"] * 4))
    assert len({(a.status_code, a.text, a.headers["Location"]) for a in answers}) == 1
    assert create("Fern").json()["type"] == "urn:peerage:problem:key-reused"
    assert [conference.name for conference in client.conferences()] == ["Moss"]


def test_an_upload_is_recognised_by_its_content(http, conference):
    def send(files):
        url = f"/v1/conferences/{conference}/imports"
        return http.post(url, content=zipped(files), headers={"Idempotency-Key": "k"})

    assert send({"papers.csv": "id\n1"}).json() == send({"papers.csv": "id\n1"}).json()
    assert send({"papers.csv": "id\n2"}).status_code == 422


def test_an_idempotency_key_belongs_to_one_api_key(stack):
    def create():
        with stack.client() as client:
            headers = {"Idempotency-Key": "same"}
            return client.session.http.post("/v1/conferences", json={"name": "M"}, headers=headers)

    assert create().json()["id"] != create().json()["id"]


def test_a_request_wins_over_the_file_and_the_file_over_the_default(client, conference, upload):
    toml = 'name = "Moss"\n[matching]\nreviewers_per_paper = 2\nmax_load = 5'
    upload({"conference.toml": toml, "scores.csv": scores_csv([[1, 2, 3]])})
    settings = client.match(conference, reviewers_per_paper=1).wait().settings
    assert (settings.reviewers_per_paper, settings.max_load, settings.min_load) == (1, 5, 0)
    assert client.conference(conference).name == "Moss"
    with pytest.raises(BadInputError):
        client.match(conference, min_load=6)


def test_every_request_body_has_an_example(embedded):
    with embedded.client() as client:
        document = client.session.call("GET", "/openapi.json")
    bodies = str(
        [op.get("requestBody") for ops in document["paths"].values() for op in ops.values()]
    )
    models = {n: s for n, s in document["components"]["schemas"].items() if f"/{n}'" in bodies}
    assert "Paper" in models
    assert [name for name, model in models.items() if "examples" not in model] == []
