"""The published interface is written down, and every reply keeps to it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.release import promises
from tests.support import stacks
from tests.support.interface import HELP, OPENAPI, command_help, openapi


def test_the_documents_in_docs_are_those_of_today():
    advice = "run `python -m tests.support.interface`"
    documents = json.loads(OPENAPI.read_text()), json.loads(openapi())
    helps = HELP.read_text(), command_help()
    for order in (1, -1):
        assert list(promises.broken_in_openapi(*documents[::order])) == [], advice
        assert list(promises.broken_in_help(*helps[::order])) == [], advice


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(tmp_path):
    with stacks.embedded(tmp_path, allowed_networks="") as stack, stack.client() as client:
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
        checks = (
            "not_a_server_error,status_code_conformance,content_type_conformance,"
            "response_schema_conformance"
        )
        # With made-up URLs and encoders, the first four would have the server reach out.
        skipped = "create_webhook|harvest|score|change_conference|delete_conference"
        command = [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{stack.url}/openapi.json"),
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
