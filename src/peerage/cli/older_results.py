"""The history of a folder of results from before there was a history.json, told from its files."""

import csv
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from peerage.cli import history, result_files
from peerage.cli.history import Choice, History
from peerage.cli.result_files import ASSIGNMENT, DECISIONS, REPORT, SEATS
from peerage.shared.api.settings import Settings
from peerage.shared.domain.statuses import ACTIVE, EARLY_REJECTED
from peerage.shared.files.disk import digest_of_file
from peerage.shared.files.spreadsheets import unescape_formula

_SETTINGS_IN = {"scoring": "scores.json", "matching": SEATS, "decisions": "decisions.json"}
_EARLIER_DEFAULTS = {
    "matching.keep_proposed": False,
    "matching.seed": 0,
    "decisions.confidence_is_scale": False,
}
_SECONDS_TO_COPY = 5  # In a copy of the folder, a file may be this much newer than the report.


def history_of(results: Path, folder: Path) -> History:
    """`folder` is the conference's. A folder that peerage did not write has an empty history."""
    decisions = _decisions_in_workbook(results / "decisions.xlsx")
    return History(
        files={name: digest_of_file(results / name) for name in _unchanged(results, decisions)},
        settings=dict(_settings(results, folder)),
        planned=dict(_planned(results)),
        decisions=decisions,
    )


def _unchanged(results: Path, decisions: Mapping[str, tuple[str, str]]) -> Iterator[str]:
    """Yields the files that are as peerage wrote them. It wrote the report last."""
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
    seats, (header, rows) = _json(results / SEATS), _table(results / ASSIGNMENT)
    pairs = [[row.get("paper"), row.get("reviewer")] for row in rows]
    if header == seats.get("columns") and pairs == seats.get("written"):
        yield ASSIGNMENT
    header, rows = _table(results / DECISIONS)
    if header[-1:] == ["tier"] and decisions == _by_paper(rows):
        yield DECISIONS


def _settings(results: Path, folder: Path) -> Iterator[tuple[str, Choice]]:
    """Yields the runs' settings that were no defaults. A conference.toml that is newer wins."""
    in_file, defaults = history.settings_file(folder), Settings().model_dump(mode="json")
    source = folder / "conference.toml" if (folder / "conference.toml").is_file() else folder
    for section, file in _SETTINGS_IN.items():
        for key, value in _json(results / file).get("settings", {}).items():
            name = f"{section}.{key}"
            said = history.value_at(name, in_file)
            if key not in defaults[section] or value is None or value == said:
                continue
            if said is None:
                is_chosen = value != _EARLIER_DEFAULTS.get(name, defaults[section][key])
            else:
                is_chosen = source.stat().st_mtime < (results / file).stat().st_mtime
            if is_chosen:
                yield name, Choice(value=value, in_folder=history.said_of(name, in_file))


def _planned(results: Path) -> Iterator[tuple[str, dict[str, Choice]]]:
    """plans.json only names the plans, but papers.csv shows what they did."""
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
