"""What `--set` and `--plan` choose, and which choices a later command inherits."""

import tomllib
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from peerage.shared.api import settings
from peerage.shared.errors import Place, ValidationReport

UNSET = "unset"  # `--set NAME=unset` drops an inherited setting.
SETTINGS_FILE = "conference.toml"

_PLACE = Place("--set")
# Each key outranks the setting that is its value, so giving that setting drops the inherited key.
_RIVALS = {"decisions.acceptance_count": "decisions.acceptance_rate"}


class Choice(BaseModel):
    """A value from `--set` or `--plan`. It holds until the conference folder's value changes."""

    value: Any
    in_folder: Any = None  # the conference folder's value when the choice was made


Planned = dict[str, dict[str, Choice]]  # by paper, and then by field


def parse(assignments: Iterable[str]) -> dict[str, Any]:
    """Parses the `--set` options, and returns their values by dotted name."""
    report, given = ValidationReport(), {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        section, _, key = name.strip().partition(".")
        if not (equals and key.partition(".")[0]):
            report.fault(_PLACE, assignment, "should be section.key=value")
        elif section in ("statuses", "tables"):
            advice = (
                "cannot be given with --set, which applies after the papers are read: put it in "
                "conference.toml"
            )
            report.fault(_PLACE, assignment, advice)
        else:
            given[name.strip()] = _value(text)
    report.raise_faults()
    return given


def by_section(given: Mapping[str, Any], current: Mapping[str, Any]) -> dict[str, Any]:
    """Validates settings with dotted names, and returns them grouped by section.

    `section.table.key` changes one entry of a table, whose other entries come from `current`.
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
        return to_jsonable_python(tomllib.loads(f"value = {text}")["value"])
    except tomllib.TOMLDecodeError:
        return text.strip()


def combine(
    inherited: Mapping[str, Choice], given: Mapping[str, Any], in_file: Mapping[str, Any]
) -> dict[str, Choice]:
    """Returns the `given` settings, and the inherited ones that still hold.

    An inherited setting is dropped if it is given again, or has changed in conference.toml.
    """

    def is_given(name: str) -> bool:
        return _RIVALS.get(name) in given or any(f"{name}.".startswith(f"{g}.") for g in given)

    lasting = {
        name: choice
        for name, choice in inherited.items()
        if not is_given(name) and choice.in_folder == value_in_folder(name, in_file)
    }
    return lasting | {
        name: Choice(value=value, in_folder=value_in_folder(name, in_file))
        for name, value in given.items()
    }


def value_in_folder(name: str, in_file: Mapping[str, Any]) -> Any:
    """Returns a setting's value in conference.toml, with its rival's if that is set, or None."""
    own, rival = value_at(name, in_file), name in _RIVALS and value_at(_RIVALS[name], in_file)
    return [own, rival] if rival else own


def value_at(name: str, values: Any) -> Any:
    """Looks up a dotted name in nested tables. Returns None if it is absent."""
    if not isinstance(values, Mapping):
        return None
    head, _, rest = name.partition(".")
    return values[name] if name in values else value_at(rest, values.get(head))


def settings_file(folder: Path) -> dict[str, Any]:
    """Reads the conference.toml of a folder or a zip.

    A missing or invalid file gives no settings here, as the import reports its faults.
    """
    try:
        if folder.is_dir():
            nearest = (*folder.iterdir(), *folder.glob("*/*.[tT][oO][mM][lL]"))
            data = next(p for p in nearest if p.name.lower() == SETTINGS_FILE).read_bytes()
        else:
            with zipfile.ZipFile(folder) as archive:
                names = sorted(archive.namelist(), key=len)
                name = next(n for n in names if PurePath(n).name.lower() == SETTINGS_FILE)
                data = archive.read(name)
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        text = "\n".join(data.decode(encoding, "replace").splitlines())
        return dict(to_jsonable_python(tomllib.loads(text)))  # Dates as history.json keeps them.
    except (StopIteration, OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return {}
