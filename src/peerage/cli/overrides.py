"""Parsing the option `--set section.key=value`."""

import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from peerage.shared.api import settings
from peerage.shared.errors import Place, ValidationReport

_PLACE = Place("--set")


def parse(assignments: Iterable[str], current: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the settings that the options choose, by section.

    `section.table.key` changes one entry of the table in `current`.
    """
    report = ValidationReport()
    chosen: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        section, _, rest = name.strip().partition(".")
        key, _, entry = rest.partition(".")
        if not (equals and key):
            report.fault(_PLACE, assignment, "should be section.key=value")
            continue
        if section == "statuses":
            advice = "comes too late, as papers are read first: put it in conference.toml"
            report.fault(_PLACE, assignment, advice)
            continue
        values = chosen.setdefault(section, {})
        table = values.get(key, current.get(section, {}).get(key))
        if entry:
            values[key] = (table if isinstance(table, dict) else {}) | {entry: _value(text)}
        else:
            values[key] = _value(text)
    checked = settings.checked(chosen, report, _PLACE)
    report.raise_faults()
    return checked.chosen()


def _value(text: str) -> Any:
    """Parses a value as TOML does, except that a word needs no quotation marks."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()
