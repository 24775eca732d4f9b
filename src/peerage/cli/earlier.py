"""The results in an earlier --out, hand edits included, and what has changed since."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from peerage.services.ingest.readers import tables
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.entries import plain_ids
from peerage.services.ingest.readers.tables import Columns
from peerage.shared.api.assignments import Change, EarlierPair
from peerage.shared.api.decisions import PaperDecision
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import BadInputError, Place, ValidationReport, explain, listed
from peerage.shared.files.spreadsheets import csv_chunks

ASSIGNMENT, DECISIONS, SEATS = "assignment.csv", "decisions.csv", "seats.json"
CHANGES, DECISION_CHANGES = "changes.csv", "decision-changes.csv"


class Seats(BaseModel):
    """What seats.json holds, by which the hand edits of assignment.csv can be told."""

    written: list[PairIds]
    taken_off: list[PairIds]  # by hand, at any time since the last fresh match
    settings: dict[str, Any]


@dataclass(frozen=True)
class Earlier:
    """What a folder of results has. A file that it lacks is None."""

    pairs: list[EarlierPair] | None
    taken_off: set[PairIds]
    settings: dict[str, Any]
    decisions: dict[str, str] | None
    warnings: list[str]

    def refill_request(self) -> dict[str, Any]:
        return {
            "pairs": [pair.model_dump(exclude_none=True) for pair in self.pairs or ()],
            "taken_off": [{"paper": p, "reviewer": r} for p, r in sorted(self.taken_off)],
        }

    def other_settings(self, today: MatchingSettings) -> list[str]:
        """Warns of settings that differ, as a --set of the earlier command is easily forgotten."""
        differing = [
            f"{name} was {self.settings[name]} and is {value}"
            for name, value in today.model_dump(mode="json").items()
            if self.settings.get(name, value) != value
        ]
        return (
            [f"The settings differ from the earlier run's: {listed(differing)}"]
            if differing
            else []
        )


def read(folder: Path, wanted: Sequence[str], encoding: str | None) -> Earlier:
    """Reads those of the `wanted` files that the folder has, which must be at least one."""
    present = [name for name in wanted if (folder / name).is_file()]
    if not present:
        raise BadInputError(f"--since: there is no {' or '.join(wanted)} in {folder}.")
    report = ValidationReport()
    pairs, decisions, seats = None, None, Seats(written=[], taken_off=[], settings={})
    if ASSIGNMENT in present:
        seats = _seats(folder / SEATS) or seats
        columns = Columns(("paper", "reviewer"), ("role", "score"), others=True)
        pairs = _pairs(_rows(folder / ASSIGNMENT, columns, encoding, report), seats, report)
    if DECISIONS in present:
        rows = _rows(
            folder / DECISIONS, Columns(("paper", "decision"), others=True), encoding, report
        )
        decisions = {row["paper"]: row["decision"].lower() for _, row in rows}
    report.raise_faults()
    seated = {_folded(pair.paper, pair.reviewer) for pair in pairs or ()}
    newly_off = [pair for pair in seats.written if _folded(*pair) not in seated]
    if named := listed(f"{reviewer} on paper {paper}" for paper, reviewer in newly_off):
        report.warn(f"Taken off by hand, and so never put back: {named}")
    taken_off = {pair for pair in (*seats.taken_off, *newly_off) if _folded(*pair) not in seated}
    return Earlier(pairs, taken_off, seats.settings, decisions, report.warnings)


def write_changes(out: Path, changes: Iterable[Change]) -> None:
    rows = (list(change.model_dump().values()) for change in changes)
    (out / CHANGES).write_bytes(b"".join(csv_chunks(list(Change.model_fields), rows)))


def write_decision_changes(out: Path, before: dict[str, str], now: Iterable[PaperDecision]) -> int:
    """Lists the papers whose decision differs, or that only one side has. Returns how many."""
    after = {row.paper: row.decision for row in now}
    papers = sorted({*before, *after}, key=natural_key)
    rows = [(p, before.get(p), after.get(p)) for p in papers if before.get(p) != after.get(p)]
    (out / DECISION_CHANGES).write_bytes(b"".join(csv_chunks(("paper", "before", "after"), rows)))
    return len(rows)


def _seats(path: Path) -> Seats | None:
    try:
        return Seats.model_validate_json(path.read_bytes()) if path.is_file() else None
    except ValidationError:
        raise BadInputError(
            f"{path} is damaged. Without it, somebody who was taken off a paper by hand may be put "
            "back: delete it to go on all the same."
        ) from None


def _rows(
    path: Path, columns: Columns, encoding: str | None, report: ValidationReport
) -> Iterator[tuple[Place, dict[str, str]]]:
    """Yields the rows of a table however it was saved, with their ids as they were."""
    found = tables.read(FileContent(str(path), path.read_bytes(), encoding), columns, report)
    if not (found or report.faults):
        report.fault(Place(str(path)), None, "is empty")
    records = [record for table in found for record in table.records()]
    spellings = {
        field: plain_ids({row[field] for _, row in records})
        for field in ("paper", "reviewer")
        if field in columns.required
    }
    for place, row in records:
        yield place, row | {field: own[row[field]] for field, own in spellings.items()}


def _pairs(
    rows: Iterable[tuple[Place, dict[str, str]]], seats: Seats, report: ValidationReport
) -> list[EarlierPair]:
    written, pairs = set(seats.written), {}
    for place, row in rows:
        key = row["paper"], row["reviewer"]
        if not row["reviewer"]:
            continue  # A cell that was cleared is an open seat.
        if key in pairs:
            report.warn(f"{place}: {key[1]} is on paper {key[0]} twice, and counts once")
        # A score beside a pair that was put in by hand is some other pair's.
        score = _number(row.get("score", "")) if key in written or not written else None
        try:
            pairs[key] = EarlierPair.model_validate(
                {
                    "paper": key[0],
                    "reviewer": key[1],
                    "role": row.get("role") or None,
                    "score": score,
                }
            )
        except ValidationError as invalid:
            for error in invalid.errors():
                report.fault(place, str(error["loc"][0]), explain(error))
    return list(pairs.values())


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _folded(paper: str, reviewer: str) -> PairIds:
    return paper.casefold(), reviewer.casefold()
