"""history.json: what a results folder carries for the next command.

Results of the last release have no history.json, so their history is rebuilt from their files.
"""

import csv
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from python_calamine import CalamineError, CalamineWorkbook

from peerage.cli import choices, result_files
from peerage.cli.choices import SETTINGS_FILE, Choice, Planned
from peerage.cli.result_files import ASSIGNMENT, DECISIONS, OLD_SEATS, REPORT
from peerage.shared.api.records import Extension
from peerage.shared.api.resources import ExportedSeat
from peerage.shared.api.settings import Settings
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.statuses import ACTIVE, EARLY_REJECTED
from peerage.shared.errors import BadInputError
from peerage.shared.files.disk import digest_of_file
from peerage.shared.files.spreadsheets import unescape_formula

HISTORY = "history.json"

# By command: the sections of the settings that it does not inherit without --since. Those of the
# checks always stay, or their findings would vanish unsettled.
_OWN_SECTIONS = {
    "check": (),
    "match": ("conflicts", "scoring", "matching"),
    "decide": ("decisions", "export"),
    "run": ("conflicts", "scoring", "matching", "decisions", "export"),
    "progress": (),
    "recruit": ("recruiting",),
    "letters": (),
}
# Where the last release stored each section of the settings, and its defaults that have changed.
_OLD_SETTINGS_IN = {"scoring": "scores.json", "matching": OLD_SEATS, "decisions": "decisions.json"}
_OLD_DEFAULTS = {
    "matching.keep_proposed": False,
    "matching.seed": 0,
    "decisions.confidence_is_scale": False,
}
_SECONDS_TO_COPY = 5  # In a copy of the folder, a file may be this much newer than the report.


class Inheritance(BaseModel):
    """What a later command inherits: the choices of --set and --plan, and the exported seats."""

    settings: dict[str, Choice] = {}  # by dotted name
    planned: Planned = {}
    conference: str | None = None  # the conference to which they were last applied
    exported: dict[str, list[ExportedSeat]] = {}  # by platform: every seat that it was sent
    late_seats: list[Extension] = []  # the own dates that refills have given


class WrittenAssignment(BaseModel):
    """assignment.csv as peerage wrote it. Any difference from the file is a hand edit."""

    written: list[PairIds] = []
    taken_off: list[PairIds] = []  # by hand, at any time since the last fresh match
    changed: list[PairIds] = []  # added or removed since then, by any means
    columns: list[str] = []
    names: dict[str, str] = {}  # by member
    seniors: list[str] = []  # the ids of the senior area chairs
    conference: str | None = None
    run: str | None = None


class WrittenFinding(NamedTuple):
    state: str
    note: str


class History(BaseModel):
    folder: str | None = None  # the conference folder
    files: dict[str, str] = {}  # the digest of each result file, as peerage wrote it
    demo: dict[str, str] = {}  # the digest of each input file that `peerage demo` generated
    with_edits: set[str] = set()  # the result files into which hand edits were carried over
    inheritance: Inheritance = Inheritance()
    assignment: WrittenAssignment = WrittenAssignment()
    decisions: dict[str, tuple[str, str]] = {}  # by paper: the decision and the tier, as written
    decision_columns: list[str] = []  # of decisions.csv, as written
    findings: dict[str, WrittenFinding] = {}  # by id: as written, with all earlier dismissals
    acknowledged: set[str] = set()  # the ids of the notices that are not printed again

    def inherited_without_since(self, command: str, folder: Path) -> Inheritance:
        """Returns what a command inherits from its own --out: the other stages' choices.

        Plans are inherited even by the same stage, as no later run may forget an early rejection.
        """
        if command not in _OWN_SECTIONS or self.folder not in (None, str(folder.resolve())):
            return Inheritance()
        own, settings = _OWN_SECTIONS[command], self.inheritance.settings
        kept = {name: each for name, each in settings.items() if name.split(".")[0] not in own}
        return self.inheritance.model_copy(update={"settings": kept})


def load_history(results: Path, folder: Path) -> History:
    """Returns the history of `results`, made from the conference `folder`. It may be empty."""
    path = results / HISTORY
    try:
        if path.is_file():
            return History.model_validate_json(path.read_bytes())
        path, assignment = results / OLD_SEATS, WrittenAssignment()
        if path.is_file() and (results / ASSIGNMENT).is_file():
            assignment = WrittenAssignment.model_validate_json(path.read_bytes())
    except ValidationError:
        raise BadInputError(
            f"{path} is damaged. To go on without it, delete it, and give the earlier --set and "
            "--plan again. A reviewer whom you took off a paper by hand may then be put back."
        ) from None
    decisions = _decisions_in_workbook(results / "decisions.xlsx")
    settings, planned = dict(_old_settings(results, folder)), dict(_old_plans(results))
    return History(
        files={name: digest_of_file(results / name) for name in _unedited(results, decisions)},
        inheritance=Inheritance(settings=settings, planned=planned),
        assignment=assignment,
        decisions=decisions,
    )


def _unedited(results: Path, decisions: Mapping[str, tuple[str, str]]) -> Iterator[str]:
    """Yields the names of an old folder's files that are still as peerage wrote them.

    The report was written last, so a file that is newer has been edited.
    """
    for name, column in (("owed.csv", "emergency_reviewers"), ("attention.csv", "area_chairs")):
        if column in _table(results / name)[0]:
            yield name
    report = results / REPORT
    if not (report.is_file() and b": report on the reviewing</title>" in report.read_bytes()):
        return
    latest = report.stat().st_mtime + _SECONDS_TO_COPY
    for name in {*result_files.ALL, "plans.json"} - {ASSIGNMENT, DECISIONS}:
        if (results / name).is_file() and (results / name).stat().st_mtime <= latest:
            yield name
    seats, (header, rows) = _json(results / OLD_SEATS), _table(results / ASSIGNMENT)
    pairs = [[row.get("paper"), row.get("reviewer")] for row in rows]
    if header == seats.get("columns") and pairs == seats.get("written"):
        yield ASSIGNMENT
    header, rows = _table(results / DECISIONS)
    if header[-1:] == ["tier"] and decisions == _by_paper(rows):
        yield DECISIONS


def _old_settings(results: Path, folder: Path) -> Iterator[tuple[str, Choice]]:
    """Yields the non-default settings of an old folder's runs, unless conference.toml is newer."""
    in_file, defaults = choices.settings_file(folder), Settings().model_dump(mode="json")
    source = folder / SETTINGS_FILE if (folder / SETTINGS_FILE).is_file() else folder
    for section, file in _OLD_SETTINGS_IN.items():
        for key, value in _json(results / file).get("settings", {}).items():
            name = f"{section}.{key}"
            said = choices.value_at(name, in_file)
            if key not in defaults[section] or value is None or value == said:
                continue
            if said is None:
                is_chosen = value != _OLD_DEFAULTS.get(name, defaults[section][key])
            else:
                is_chosen = source.stat().st_mtime < (results / file).stat().st_mtime
            if is_chosen:
                yield name, Choice(value=value, in_folder=choices.value_in_folder(name, in_file))


def _old_plans(results: Path) -> Iterator[tuple[str, dict[str, Choice]]]:
    """Yields the effects of an old folder's plans, from papers.csv: plans.json only names them."""
    for row in _table(results / "papers.csv")[1] if _json(results / "plans.json") else ():
        if row.get("status") == EARLY_REJECTED:
            yield row["id"], {"status": Choice(value=EARLY_REJECTED, in_folder=ACTIVE)}
        elif row.get("reviewers_needed", "").isdecimal():
            yield row["id"], {"reviewers_needed": Choice(value=int(row["reviewers_needed"]))}


def _decisions_in_workbook(path: Path) -> dict[str, tuple[str, str]]:
    with suppress(OSError, CalamineError, ValueError, KeyError):
        header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_name("decisions").to_python()
        return _by_paper([dict(zip(map(str, header), map(str, r), strict=True)) for r in rows])
    return {}


def _by_paper(rows: list[dict[str, str]]) -> dict[str, tuple[str, str]]:
    return {r.get("paper", ""): (r.get("decision", ""), r.get("tier", "")) for r in rows}


def _table(path: Path) -> tuple[list[str], list[dict[str, str]]]:
    with suppress(OSError, ValueError, csv.Error), path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
        return header, [dict(zip(header, map(unescape_formula, r), strict=True)) for r in rows]
    return [], []


def _json(path: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}
