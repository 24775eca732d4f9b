"""The published interface: nothing of it disappears, and every reply keeps to it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support import stacks
from tests.support.interface import HELP, OPENAPI, command_help, openapi


def promises(node, path=()):
    """Each route, parameter, field and allowed value."""
    if isinstance(node, dict):
        if "in" in node and "name" in node:
            yield (*path, node["name"])
        for key, child in node.items():
            if key not in ("examples", "example", "default", "description", "summary"):
                yield (*path, key)
                yield from promises(child, (*path, key))
    elif isinstance(node, list):
        for child in node:
            yield from [(*path, child)] if path[-1] == "enum" else promises(child, path)


def flags(text):
    sections = re.findall(r"^\$ (.*?) --help$(.*?)(?=^\$ |\Z)", text, re.MULTILINE | re.DOTALL)
    return {
        (command, flag) for command, body in sections for flag in re.findall(r"--[a-z-]+", body)
    }


def test_no_route_field_or_flag_has_disappeared():
    assert (
        set(promises(json.loads(OPENAPI.read_text()))) - set(promises(json.loads(openapi())))
        == set()
    )
    assert flags(HELP.read_text()) - flags(command_help()) == set()


def test_whatever_is_new_is_written_down():
    advice = "run `python -m tests.support.interface`"
    assert set(promises(json.loads(openapi()))) <= set(promises(json.loads(OPENAPI.read_text()))), (
        advice
    )
    assert flags(command_help()) <= flags(HELP.read_text()), advice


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
