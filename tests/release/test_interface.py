"""No route, field or flag of a release goes, or changes its meaning."""

import json
import re

import pytest

from peerage.shared.api.records import Paper, Review, Reviewer
from peerage.shared.api.settings import Settings
from tests.release import promises
from tests.release.freeze import DATA
from tests.support import interface
from tests.support.programs import CHECKOUT


@pytest.fixture(scope="module")
def release():
    return DATA / "5013f79"


@pytest.fixture(scope="module")
def openapi():
    return json.loads(interface.openapi())


def test_routes_and_fields_mean_what_they_did(release, openapi):
    released = json.loads((release / "openapi.json").read_text())
    assert list(promises.broken_in_openapi(released, openapi)) == []


def test_commands_and_flags_mean_what_they_did(release):
    released, today = (release / "help.txt").read_text(), interface.command_help()
    assert list(promises.broken_in_help(released, today)) == []
    assert re.search("Exit status: .*", released)[0] in today


def test_defaults_are_the_released_ones_but_for_those_that_the_changelog_names(release):
    schemas = json.loads((release / "openapi.json").read_text())["components"]["schemas"]
    changed, checked = set(), 0
    for model in (*(type(section) for _, section in Settings()), Paper, Reviewer, Review):
        today = model.model_json_schema()["properties"]
        for field, described in schemas.get(model.__name__, {}).get("properties", {}).items():
            told = re.search("Until it is set, it is `(.*)`", described.get("description", ""))
            if told or ("default" in described and "$ref" not in described):
                checked += 1
                if today[field]["default"] != (
                    json.loads(told[1]) if told else described["default"]
                ):
                    changed.add(field)
    changelog = (CHECKOUT / "CHANGELOG.md").read_text()
    assert checked > 40
    assert {field for field in changed if f"{field}`" not in changelog} == set()


@pytest.mark.parametrize(
    "damage",
    [
        lambda api, _: api["paths"]["/v1/conferences"].pop("get"),
        lambda api, _: api["paths"]["/v1/jobs/{job}"]["get"].update(operationId="read_job"),
        lambda api, _: api["paths"]["/v1/jobs/{job}"]["get"]["parameters"][1].update(required=True),
        lambda _, schemas: schemas["Job"]["properties"].pop("step"),
        lambda _, schemas: schemas["Job"]["required"].remove("step"),
        lambda _, schemas: schemas["Job"]["properties"]["progress"].update(type="string"),
        lambda _, schemas: schemas["Paper"]["required"].append("title"),
        lambda _, schemas: schemas["Paper"]["properties"]["title"].update(maxLength=5),
        lambda _, schemas: schemas["Paper"]["properties"]["status"]["enum"].pop(),
        lambda _, schemas: schemas["ScoringSettings"]["properties"]["topics"].update(maximum=9),
    ],
)
def test_a_break_in_the_openapi_document_is_noticed(release, damage):
    released, damaged = (json.loads((release / "openapi.json").read_text()) for _ in range(2))
    damage(damaged, damaged["components"]["schemas"])
    assert list(promises.broken_in_openapi(released, damaged))


@pytest.mark.parametrize(
    ("old", "new"), [("--read-only", "--only-read"), ("hotcrp|", ""), ("[default: 60]", "")]
)
def test_a_break_in_the_help_is_noticed(release, old, new):
    released = (release / "help.txt").read_text()
    assert list(promises.broken_in_help(released, released.replace(old, new)))
