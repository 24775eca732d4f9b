"""No route, field, flag or name of a release goes, or changes its meaning."""

import json
import re

import pytest

from tests.release import promises, public_names
from tests.support import interface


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


def test_python_names_are_called_as_they_were(release):
    released = json.loads((release / "names.json").read_text())
    today = {path: public_names.describe(public_names.find(path)) for path in released}
    assert list(promises.broken_in_names(released, today)) == []


def test_settings_and_records_have_the_defaults_that_they_had(release):
    schemas = json.loads((release / "openapi.json").read_text())["components"]["schemas"]
    names = json.loads((release / "names.json").read_text())
    models = {path.partition(":")[2]: path for path in names if "fields" in names[path]}
    checked = 0
    for name in schemas.keys() & models.keys():
        today = public_names.find(models[name]).model_json_schema()["properties"]
        for field, described in schemas[name]["properties"].items():
            if "default" in described and "$ref" not in described:
                assert today[field]["default"] == described["default"], (name, field)
                checked += 1
    assert checked > 80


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


def test_a_changed_call_is_noticed_and_a_further_option_is_not():
    def broken(function):
        released = {"f": public_names.describe(lambda a, b=1, *, c=2: None)}
        return list(promises.broken_in_names(released, {"f": public_names.describe(function)}))

    assert not broken(lambda a, b=1, more=0, *, d=3, c=2: None)
    assert broken(lambda x, b=1, *, c=2: None)
    assert broken(lambda a, more=0, b=1, *, c=2: None)
    assert broken(lambda a, b=2, *, c=2: None)
    assert broken(lambda a, b=1, *, c=2, d: None)
