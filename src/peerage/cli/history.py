"""history.json: what a folder of results carries for the next command."""

import tomllib
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from pydantic import BaseModel, ValidationError

from peerage.shared.api.resources import ExportedSeat
from peerage.shared.errors import BadInputError

HISTORY = "history.json"

_SETTINGS_FILE = "conference.toml"
# A setting that would silence another one, which a chair gives later.
_RIVALS = {"decisions.acceptance_count": "decisions.acceptance_rate"}


class Choice(BaseModel):
    """A value that an option gave. It holds for as long as the folder says what it said then."""

    value: Any
    in_folder: Any = None


class History(BaseModel):
    folder: str | None = None  # the conference folder
    conference: str | None = None
    files: dict[str, str] = {}  # the digest of each file, as peerage wrote it
    demo: dict[str, str] = {}  # the same, of the synthetic conference that `demo` wrote
    with_edits: set[str] = set()  # the files into which it carried over the chair's edits
    settings: dict[str, Choice] = {}  # of --set, by their dotted names
    planned: dict[str, dict[str, Choice]] = {}  # of --plan, by paper and then by field
    exported: dict[str, list[ExportedSeat]] = {}  # by platform: every seat that it was sent
    decisions: dict[str, tuple[str, str]] = {}  # by paper: the decision and the tier, as written
    acknowledged: set[str] = set()  # the ids of the notices that are not printed again


def read(results: Path) -> History | None:
    path = results / HISTORY
    try:
        return History.model_validate_json(path.read_bytes()) if path.is_file() else None
    except ValidationError:
        raise BadInputError(
            f"{path} is damaged. To go on without it, delete it, and give the earlier --set and "
            "--plan again."
        ) from None


def choices(
    inherited: Mapping[str, Choice], given: Mapping[str, Any], in_file: Mapping[str, Any]
) -> dict[str, Choice]:
    """Returns the `given` settings, after the inherited ones that nothing has replaced.

    A given setting replaces one, and so does a change to that setting in conference.toml.
    """

    def is_given(name: str) -> bool:
        return _RIVALS.get(name) in given or any(f"{name}.".startswith(f"{g}.") for g in given)

    lasting = {
        name: choice
        for name, choice in inherited.items()
        if not is_given(name) and choice.in_folder == said_of(name, in_file)
    }
    return lasting | {
        name: Choice(value=value, in_folder=said_of(name, in_file)) for name, value in given.items()
    }


def said_of(name: str, in_file: Mapping[str, Any]) -> Any:
    """Returns what conference.toml says that bears on a setting, or None."""
    own, rival = value_at(name, in_file), name in _RIVALS and value_at(_RIVALS[name], in_file)
    return [own, rival] if rival else own


def value_at(name: str, values: Any) -> Any:
    """Returns the value with a dotted name among nested tables, or None."""
    if not isinstance(values, Mapping):
        return None
    head, _, rest = name.partition(".")
    return values[name] if name in values else value_at(rest, values.get(head))


def settings_file(folder: Path) -> dict[str, Any]:
    """Returns the content of a folder's or a zip's conference.toml. The import reports faults."""
    try:
        if folder.is_dir():
            nearest = (*folder.iterdir(), *folder.glob("*/*.[tT][oO][mM][lL]"))
            data = next(p for p in nearest if p.name.lower() == _SETTINGS_FILE).read_bytes()
        else:
            with zipfile.ZipFile(folder) as archive:
                names = sorted(archive.namelist(), key=len)
                name = next(n for n in names if PurePath(n).name.lower() == _SETTINGS_FILE)
                data = archive.read(name)
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        return tomllib.loads("\n".join(data.decode(encoding, "replace").splitlines()))
    except (StopIteration, OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return {}
