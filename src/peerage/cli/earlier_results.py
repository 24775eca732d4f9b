"""Reading the results in --since, and finding the chair's hand edits in them."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from peerage.cli.added_columns import EarlierTable
from peerage.cli.history import History, WrittenAssignment
from peerage.cli.result_files import ASSIGNMENT, DECISIONS, SENIORS
from peerage.cli.terminal import say_warnings
from peerage.services.ingest.readers import tables
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.entries import plain_ids
from peerage.services.ingest.readers.headings import Columns
from peerage.shared.api.assignments import EarlierPair
from peerage.shared.api.notices import worded
from peerage.shared.domain.fields import keyword
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import BadInputError, Fault, Place, ValidationReport, listed, shown
from peerage.shared.files.spreadsheets import unescape_formula
from peerage.shared.notices import FileNotice


@dataclass(frozen=True)
class EarlierResults:
    """The content of a results folder. `pairs` or `decisions` is None if its file is absent."""

    pairs: list[EarlierPair] | None
    seniors: dict[str, str]  # by area chair
    taken_off: set[PairIds]  # by hand, so a refill never puts them back
    assignment: WrittenAssignment  # empty if the folder has no assignment.csv
    decisions: dict[str, str] | None
    tiers: dict[str, str]  # by paper, if decisions.csv has that column
    history: History
    tables: dict[str, EarlierTable]  # by the file's name

    def refill_request(self) -> dict[str, Any]:
        return {
            "pairs": [pair.model_dump(exclude_none=True) for pair in self.pairs or ()],
            "taken_off": [{"paper": p, "reviewer": r} for p, r in sorted(self.taken_off)],
        } | ({"seniors": self.seniors} if self.seniors else {})

    def newly_taken_off(self) -> list[str]:
        """Returns a warning of the pairs that were deleted by hand from assignment.csv."""
        named = listed(
            f"{r} on paper {p}" for p, r in self.assignment.written if (p, r) in self.taken_off
        )
        return [f"Taken off by hand, and so never put back: {named}"] if named else []

    def missing_changes(self, then: set[PairIds], now: set[PairIds]) -> list[str]:
        """Describes the changes from one stored run to another that assignment.csv would undo."""
        papers, reviewers = _resolvers(then | now)
        seated = {
            (papers.spelling_of(pair.paper), reviewers.spelling_of(pair.reviewer))
            for pair in self.pairs or ()
        }
        changes = dict.fromkeys(then - now & seated, "was taken off")
        changes |= dict.fromkeys(now - then - seated, "was put on")
        in_order = sorted(changes, key=lambda pair: (natural_key(pair[0]), pair in now, pair))
        return [f"{pair[1]} {changes[pair]} paper {pair[0]}" for pair in in_order]

    @property
    def has_edited_seats(self) -> bool:
        seated = {(pair.paper, pair.reviewer) for pair in self.pairs or ()}
        return ASSIGNMENT in self.history.with_edits or seated != set(self.assignment.written)

    def require_decisions_as_written(self, overrides: Iterable[Mapping[str, Any]]) -> None:
        """Refuses a decisions.csv in which a decision was edited without a matching override."""
        written, ids = self.history.decisions, IdResolver.of(self.history.decisions)
        by_chair = {each["paper"]: (each["decision"], each.get("tier")) for each in overrides}
        faults = []
        for name, decision in (self.decisions or {}).items():
            paper = ids.spelling_of(unescape_formula(name))
            if paper not in written or not decision:
                continue
            was, was_tier = written[paper]
            tier = self.tiers.get(name) or was_tier
            chosen, chosen_tier = by_chair.get(paper, ("", None))
            if decision != was and not (chosen and decision.startswith(chosen)):
                faults.append(Fault(message=f"paper {paper} was {was}, and is {decision}"))
            elif tier not in (was_tier, chosen_tier):
                faults.append(Fault(message=f"paper {paper} was put in the tier {tier}"))
        if faults:
            raise BadInputError(
                f"--since: decisions were changed by hand in {DECISIONS}, and deciding again "
                "would undo them. Put each change in the conference folder's overrides.csv, with "
                "the columns paper, decision, note and author, or change it back. No file was "
                "changed.",
                faults,
            )


def read(
    folder: Path, wanted: Sequence[str], encoding: str | None, history: History
) -> EarlierResults:
    """Reads the `wanted` result files that a folder has, and prints any warnings about them.

    Refuses a folder that has none of the files.
    """
    present = [name for name in wanted if (folder / name).is_file()]
    if not present:
        raise BadInputError(f"--since: there is no {' or '.join(wanted)} in {folder}.")
    report = ValidationReport()
    pairs, decisions, seats = None, None, WrittenAssignment()
    found, seniors, tiers = {}, {}, {}
    if ASSIGNMENT in present:
        seats = history.assignment
        columns = Columns(("paper", "reviewer"), ("role", "score", "name"), others=True)
        rows, found[ASSIGNMENT] = read_table(folder / ASSIGNMENT, columns, encoding, report)
        pairs = _pairs(rows, seats, report)
        seniors = _seniors(folder / SENIORS, encoding, report)
    if DECISIONS in present:
        columns = Columns(("paper", "decision"), ("tier",), others=True)
        rows, found[DECISIONS] = read_table(folder / DECISIONS, columns, encoding, report)
        decisions = {row["paper"]: row["decision"].lower() for _, row in rows}
        tiers = {row["paper"]: keyword(row.get("tier", "")) for _, row in rows}
    report.raise_faults()
    seated = {(pair.paper, pair.reviewer) for pair in pairs or ()}
    # A senior area chair's row follows from the area chair's, so deleting it bars nobody.
    by_hand = (pair for pair in seats.written if pair[1] not in seats.seniors)
    taken_off = {*seats.taken_off, *by_hand} - seated
    say_warnings(worded(report.notices).warnings)
    return EarlierResults(pairs, seniors, taken_off, seats, decisions, tiers, history, found)


def read_table(
    path: Path, columns: Columns, encoding: str | None, report: ValidationReport
) -> tuple[list[tuple[Place, dict[str, str]]], EarlierTable]:
    """Reads a table that a spreadsheet program may have saved in another format.

    Returns its rows with their ids restored, and the whole table for carrying over added columns.
    """
    found = tables.read(FileContent(str(path), path.read_bytes(), encoding), columns, report)
    if not (found or report.faults):
        report.fault(Place(str(path)), None, "is empty")
    header = found[0].columns if found else []
    cells = [(Place(t.file, number), t.columns, own) for t in found for number, own in t.rows()]
    records = [(place, dict(zip(names, own, strict=True))) for place, names, own in cells]
    key_columns = [field for field in ("paper", "reviewer", "id") if field in columns.required]
    spellings = {field: plain_ids({row[field] for _, row in records}) for field in key_columns}
    rows = [
        (place, row | {field: own[row[field]] for field, own in spellings.items()})
        for place, row in records
    ]
    keyed = [
        (tuple(row[field] for field in key_columns), own)
        for (_, row), (_, names, own) in zip(rows, cells, strict=True)
        if names == header
    ]
    return rows, EarlierTable(key_columns, header, keyed)


def _pairs(
    rows: Iterable[tuple[Place, dict[str, str]]], seats: WrittenAssignment, report: ValidationReport
) -> list[EarlierPair]:
    written, pairs = set(seats.written), {}
    papers, reviewers = _resolvers({*seats.written, *seats.taken_off})
    for place, row in rows:
        key = papers.spelling_of(row["paper"]), reviewers.spelling_of(row["reviewer"])
        if not row["reviewer"]:
            continue  # A cell that was cleared is an open seat.
        if key in pairs:
            report.tally(FileNotice.RECORDS_REPEATED(file=place.file))
        # If a pair was typed in by hand, the score in its row belongs to the pair it replaced.
        score = _number(row.get("score", "")) if key in written or not written else None
        if score is None and key in written:
            score = 0.0  # No score would mark the pair as added by hand.
        if key in written and _is_another_name(row.get("name", ""), seats.names.get(key[1], "")):
            report.fault(
                place,
                "name",
                f"is {shown(row['name'])}, but {key[1]} is {seats.names[key[1]]}. To give the seat "
                "to somebody else, type their id under `reviewer`",
            )
        role = row.get("role") or None
        try:
            pairs[key] = EarlierPair(paper=key[0], reviewer=key[1], role=role, score=score)
        except ValidationError as invalid:
            report.invalid(place, invalid)
    return list(pairs.values())


def _is_another_name(cell: str, written: str) -> bool:
    """Returns whether a name was typed over. A spreadsheet may only have garbled its accents."""
    typed, own = (set(re.findall("[a-z]{3,}", text.lower())) for text in (cell, written))
    return bool(typed and own) and not (typed <= own or own <= typed)


def _seniors(path: Path, encoding: str | None, report: ValidationReport) -> dict[str, str]:
    senior_of: dict[str, str] = {}
    if path.is_file():
        rows, _ = read_table(path, Columns(("area_chair", "senior"), others=True), encoding, report)
        for place, row in rows:
            chair, senior = unescape_formula(row["area_chair"]), unescape_formula(row["senior"])
            if chair and senior and senior_of.setdefault(chair, senior) != senior:
                report.fault(
                    place,
                    "senior",
                    f"{chair} is also under {senior_of[chair]}: keep only one of the two rows",
                )
    return senior_of


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _resolvers(pairs: Collection[PairIds]) -> tuple[IdResolver, IdResolver]:
    """Returns two id resolvers: for the pairs' papers, and for their reviewers."""
    return IdResolver.of(paper for paper, _ in pairs), IdResolver.of(name for _, name in pairs)
