"""The published interface is written down, and every reply keeps to it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.release import promises
from tests.support import programs, stacks
from tests.support.folders import scores_csv, zipped
from tests.support.interface import HELP, OPENAPI, command_help, openapi


def test_the_documents_in_docs_are_those_of_today():
    advice = "run `python -m tests.support.interface`"
    documents = json.loads(OPENAPI.read_text()), json.loads(openapi())
    helps = HELP.read_text(), command_help()
    for order in (1, -1):
        assert list(promises.broken_in_openapi(*documents[::order])) == [], advice
        assert list(promises.broken_in_help(*helps[::order])) == [], advice


def test_no_request_publishes_a_default_and_every_reply_has_a_real_media_type():
    document = json.loads(openapi())
    schemas = document["components"]["schemas"]
    requests = promises.reachable(document, "requestBody")
    assert {"Paper", "MatchingSettings", "FormQuestion"} <= requests
    fields = [field for name in requests for field in schemas[name].get("properties", {}).values()]
    assert [field for field in fields if "default" in field] == []
    assert (
        "it is `3`"
        in schemas["MatchingSettings"]["properties"]["reviewers_per_paper"]["description"]
    )
    assert "*/*" not in json.dumps(document)


# Run by the Python of the environment that has the generator.
GENERATED_CLIENTS_USER = """
import sys
from peerage_client import AuthenticatedClient, models
from peerage_client.api.conferences import create_conference
from peerage_client.api.jobs import get_job
from peerage_client.api.records import download_papers, get_from_papers, save_papers
from peerage_client.api.results import download_assignment_file, get_assignment_run
from peerage_client.api.stages import match
from peerage_client.api.uploads import import_folder
from peerage_client.types import File

client = {"client": AuthenticatedClient(sys.argv[1], token=sys.argv[2])}
conference = create_conference.sync(body=models.NewConference(name="Synthetic"), **client).id
job = import_folder.sync(conference, body=File(open("upload.zip", "rb")), **client)
assert get_job.sync(job.id, wait=60, **client).state == "succeeded"

save_papers.sync(conference, body=models.Paper(id="p1", reviewers_needed=4), **client)
paper = get_from_papers.sync(conference, "p1", **client)
assert (paper.title, paper.status, paper.reviewers_needed) == ("Ferns", "withdrawn", 4), paper

job = match.sync(conference, body=models.MatchingSettings(max_load=1), **client)
assert get_job.sync(job.id, wait=60, **client).state == "succeeded"
run = get_assignment_run.sync(conference, "current", **client)
assert run.settings.reviewers_per_paper == 1
file = download_assignment_file.sync(conference, run.id, "assignment.csv", **client)
print(file.payload.read().decode(), download_papers.sync(conference, **client))
"""


def test_a_generated_client_imports_matches_and_downloads(embedded, tmp_path):
    python = programs.require("generator-python")
    (tmp_path / "generator.yaml").write_text("post_hooks: []")
    generate = [python, "-m", "openapi_python_client", "generate"]
    options = [
        "--url",
        f"{embedded.url}/openapi.json",
        "--config",
        "generator.yaml",
        "--meta",
        "none",
    ]
    files = {
        "papers.csv": "id,title,status\np0,Moss,\np1,Ferns,withdrawn",
        "scores.csv": scores_csv([[0.2, 0.9]]),
        "conference.toml": "[matching]\nreviewers_per_paper = 1",
    }
    (tmp_path / "upload.zip").write_bytes(zipped(files))
    use = [python, "-c", GENERATED_CLIENTS_USER, embedded.url, embedded.new_key()]
    how = {"cwd": tmp_path, "env": stacks.environment(), "capture_output": True, "text": True}
    generated = subprocess.run([*generate, *options], check=True, **how)
    # It leaves out nothing but two types of body, beside which each upload takes plain bytes.
    warnings = re.findall(r"^WARNING .*\n+(.*)", generated.stdout + generated.stderr, re.MULTILINE)
    assert warnings == [f"Unsupported content type application/{kind}" for kind in ("zip", "pdf")]
    done = subprocess.run(use, **how)
    assert done.returncode == 0, done.stderr
    assert "p0,r1,0.9,reviewer" in done.stdout
    assert "p1,Ferns" in done.stdout


def without_prefix_items(schema):
    """Describes a tuple of like items in other words, as schemathesis misreads a list of tuples."""
    if items := schema.pop("prefixItems", None):
        assert items == items[:1] * schema["maxItems"]
        schema["items"] = items[0]
    return schema


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(tmp_path):
    with (
        stacks.embedded(tmp_path, allowed_networks="", **stacks.NO_ENCODER) as stack,
        stack.client() as client,
    ):
        conference = client.create_conference("Synthetic").id
        client.save(conference, "bids", [{"paper": "1", "reviewer": "r", "bid": 1}])
        run = client.match(conference, reviewers_per_paper=1).wait()
        known = {
            "conference": conference,
            "run": run.id,
            "job": run.id,
            "paper": "1",
            "reviewer": "r",
        }
        values = "".join(f'"path.{name}" = "{value}"\n' for name, value in known.items())
        (tmp_path / "schemathesis.toml").write_text(f"[parameters]\n{values}")
        document = client.session.http.get("/openapi.json").json(object_hook=without_prefix_items)
        (tmp_path / "openapi.json").write_text(json.dumps(document))
        checks = (
            "not_a_server_error,status_code_conformance,content_type_conformance,"
            "response_schema_conformance"
        )
        # With made-up URLs and encoders, the first four would have the server reach out.
        skipped = "create_webhook|harvest|score|change_conference|delete_conference"
        command = [
            *(
                Path(sys.executable).with_name("schemathesis"),
                "run",
                "openapi.json",
                "--url",
                stack.url,
            ),
            *("--header", f"Authorization: {client.session.http.headers['Authorization']}"),
            *("--checks", checks, "--exclude-operation-id-regex", f"^({skipped})$"),
            *(
                "--phases",
                "examples,fuzzing",
                "--max-examples",
                os.environ.get("PEERAGE_TEST_EXAMPLES", "4"),
                "--seed",
                "0",
            ),
            *("--suppress-health-check", "all", "--no-color"),
        ]
        done = subprocess.run(
            command, cwd=tmp_path, env=stacks.environment(), capture_output=True, text=True
        )
    assert done.returncode == 0, done.stdout[-6000:]
