"""Parsing the option `--set section.key=value`."""

import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from peerage.shared.api import settings
from peerage.shared.errors import Place, ValidationReport

UNSET = "unset"  # as a value: the setting is not inherited

_PLACE = Place("--set")


def parse(assignments: Iterable[str]) -> dict[str, Any]:
    """Returns the values that the options give, by their dotted names."""
    report, given = ValidationReport(), {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        section, _, key = name.strip().partition(".")
        if not (equals and key.partition(".")[0]):
            report.fault(_PLACE, assignment, "should be section.key=value")
        elif section == "statuses":
            advice = "comes too late, as papers are read first: put it in conference.toml"
            report.fault(_PLACE, assignment, advice)
        else:
            given[name.strip()] = _value(text)
    report.raise_faults()
    return given


def by_section(given: Mapping[str, Any], current: Mapping[str, Any]) -> dict[str, Any]:
    """Checks the settings, and returns them by section.

    `section.table.key` changes one entry of the table in `current`.
    """
    report = ValidationReport()
    chosen: dict[str, Any] = {}
    for name, value in given.items():
        if value == UNSET:
            continue
        section, _, rest = name.partition(".")
        key, _, entry = rest.partition(".")
        values = chosen.setdefault(section, {})
        table = values.get(key, current.get(section, {}).get(key))
        values[key] = (
            (table if isinstance(table, dict) else {}) | {entry: value} if entry else value
        )
    checked = settings.checked(chosen, report, _PLACE)
    report.raise_faults()
    return checked.chosen()


def _value(text: str) -> Any:
    """Parses a value as TOML does, except that a word needs no quotation marks."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()
