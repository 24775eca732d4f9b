"""Turns table rows and JSON objects into validated batch entries."""

from array import array
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

import numpy as np
from pydantic import ValidationError

from peerage.services.ingest.readers.grids import Row
from peerage.services.ingest.readers.record_columns import (
    EARLIER,
    FINAL,
    LINK_PARTS,
    NAME_PARTS,
    REPLY,
    asked_twice,
)
from peerage.services.ingest.readers.rows import Table
from peerage.shared.domain import answers
from peerage.shared.domain.answers import is_abstention
from peerage.shared.domain.fields import keyword
from peerage.shared.domain.id_resolver import WHOLE_NUMBER
from peerage.shared.domain.names import fold, words_of
from peerage.shared.errors import Place, ValidationReport
from peerage.shared.files.spreadsheets import unescape_formula
from peerage.shared.notices import FileNotice, grouped
from peerage.shared.numerics.arrays import Ints
from peerage.shared.numerics.columns import Column, ColumnBuilder
from peerage.shared.records.kinds import (
    BIDS,
    CONFLICTS,
    EXPERTISE,
    META_REVIEWS,
    PAPERS,
    REVIEWERS,
    REVIEWS,
    Entry,
    RecordKind,
)
from peerage.shared.records.pair_tables import PairEntries

_PAIR = ("paper", "reviewer")
_ID_FIELDS = ("id", "paper", "reviewer", "first", "second")
_NUMERIC_FIELDS = {"reviewers_needed", "min_load", "max_load", "year", "bid", "expertise"}
_NUMERIC_FIELDS |= {"confidence", *answers.COLUMNS}
_NO_NUMBER = {"-", "na", "n/a", "#n/a", "nan", "null", "none"}
_CONFLICT_BIDS = ("conflict", "conflicted", "conflict_of_interest", "coi")
_BLANK = {"", *_NO_NUMBER}
_UNCHANGED = ("unchanged", "same", "no change")
_NO_ANSWERS = ("paper", "reviewer", "confidence", "text")


def rows_of(table: Table, kind: RecordKind, report: ValidationReport) -> list[Entry]:
    """Returns each row of a table that is not of pairs, with its values not yet validated."""
    rows = list(table.rows())
    for position, column in enumerate(table.columns):
        if column in _ID_FIELDS:
            spelling = plain_ids({cells[position] for _, cells in rows})
            for _, cells in rows:
                cells[position] = spelling[cells[position]]
    placed = ((Place(table.file, number), cells) for number, cells in rows)
    read = ((place, _values(table, cells, place, kind, report)) for place, cells in placed)
    return [Entry(place, values) for place, values in read if values is not None]


def valid(rows: Iterable[Entry], kind: RecordKind, report: ValidationReport) -> list[Entry]:
    """Validates rows, and returns those that have no fault."""
    return [*filter(None, (checked(kind, values, place, report) for place, values in rows))]


def pairs_from(table: Table, kind: RecordKind, report: ValidationReport) -> PairEntries:
    """Returns the valid rows of a table of pairs.

    Most rows differ from an earlier row only in their ids, which the batch checks anyway. So each
    combination of the other cells is validated once, and only a faulty row is looked at singly.
    """
    numbers, papers, reviewers, others = _answered_pairs(table, kind, report)
    paper_at, reviewer_at = (table.columns.index(name) for name in _PAIR)
    checked_values: list[dict[str, Any] | None] = [None] * len(others.distinct)

    def validate(row: int, faults: ValidationReport) -> bool:
        cells = list(others[row])
        for at, name in sorted([(paper_at, papers[row]), (reviewer_at, reviewers[row])]):
            cells.insert(at, name)
        if entry := _entry(table, (int(numbers[row]), cells), kind, faults):
            given = {field: value for field, value in entry.values.items() if field not in _PAIR}
            checked_values[others.codes[row]] = given
        return entry is not None

    unheard = ValidationReport()
    for row in others.first_rows().tolist():
        validate(row, unheard)
    has_ids = papers.where(bool) & reviewers.where(bool)
    is_valid = has_ids & Column(checked_values, others.codes).where(lambda own: own is not None)
    for row in np.flatnonzero(~is_valid).tolist():
        is_known = has_ids[row] and checked_values[others.codes[row]] is not None
        is_valid[row] = is_known or validate(row, report)
    files = Column[str | None]([table.file], np.zeros(len(numbers), np.int32))
    fields = Column([values or {} for values in checked_values], others.codes)
    read = PairEntries(papers, reviewers, fields, files, numbers)
    return read if is_valid.all() else read.take(is_valid)


def _answered_pairs(
    table: Table, kind: RecordKind, report: ValidationReport
) -> tuple[Ints, Column[str], Column[str], Column[tuple[str, ...]]]:
    """Returns the numbers, papers, reviewers and other cells of the rows that have an answer."""
    id_positions = [table.columns.index(name) for name in _PAIR]
    rest = [at for at in range(len(table.columns)) if at not in id_positions]
    of_ids = ColumnBuilder[str](), ColumnBuilder[str]()
    of_others, of_numbers = ColumnBuilder[tuple[str, ...]](), array("q")
    for numbers, cells in table.blocks():
        of_numbers.extend(numbers)
        for builder, at in zip(of_ids, id_positions, strict=True):
            builder.extend(cells[at])
        of_others.extend(
            zip(*(cells[at] for at in rest), strict=True) if rest else [()] * len(numbers)
        )
    papers, reviewers, others = of_ids[0].column(), of_ids[1].column(), of_others.column()
    rows = np.array(of_numbers)

    asked = {
        n: table.columns[at] for n, at in enumerate(rest) if table.columns[at] not in _NO_ANSWERS
    }
    if asked and kind in (BIDS, EXPERTISE, REVIEWS, META_REVIEWS):
        is_answered = others.where(lambda own: any(_is_an_answer(own[n]) for n in asked))
        notice = partial(FileNotice.ROWS_UNANSWERED, file=table.file, column=asked[min(asked)])
        # Grouping keeps only the first of what may be millions.
        for group in grouped(notice(row=row) for row in rows[~is_answered].tolist()):
            report.note(*group)
        if not is_answered.all():
            rows, others = rows[is_answered], others.take(is_answered)
            papers, reviewers = papers.take(is_answered), reviewers.take(is_answered)
    papers, reviewers = (
        ids.map(plain_ids(ids.distinct).__getitem__) for ids in (papers, reviewers)
    )
    return rows, papers, reviewers, others


def _is_an_answer(cell: str) -> bool:
    return cell.lower() not in _BLANK and not is_abstention(cell)


def _entry(table: Table, row: Row, kind: RecordKind, report: ValidationReport) -> Entry | None:
    place = Place(table.file, row[0])
    values = _values(table, row[1], place, kind, report)
    return None if values is None else checked(kind, values, place, report)


def checked(
    kind: RecordKind, values: dict[str, Any], place: Place, report: ValidationReport
) -> Entry | None:
    """Validates a record's values into an entry, or reports their faults.

    An empty value means the field's default. The bid "conflict" gives a conflict's entry instead.
    """
    if kind is BIDS and keyword(values.get("bid")) in _CONFLICT_BIDS:
        pair = {field: values.get(field) for field in ("paper", "reviewer")}
        return checked(CONFLICTS, pair | {"reason": "declared as a bid"}, place, report)
    filled = {field: value for field, value in values.items() if value != "" and value is not None}
    try:
        record = kind.model.model_validate(filled)
    except ValidationError as invalid:
        report.invalid(place, invalid)
        # Keep the id, or every row that mentions it would be reported too.
        has_id = "id" in filled and "reviewer" not in kind.fields
        return Entry(place, {"id": str(filled["id"])}) if has_id else None
    parsed = vars(record)
    return Entry(place, {field: parsed[field] for field in (*values, *record.model_fields_set)})


def plain_ids(names: Collection[str]) -> dict[str, str]:
    """Undoes a spreadsheet's changes to ids: 843.0 becomes 843, unless an id is like 843.1."""
    cleaned = {name: unescape_formula(name.strip()) for name in names}
    if _any_fraction(cleaned.values()):
        return cleaned
    return {
        name: whole[1] if (whole := WHOLE_NUMBER.fullmatch(clean)) else clean
        for name, clean in cleaned.items()
    }


def _any_fraction(names: Iterable[str]) -> bool:
    dotted = (name for name in names if "." in name and name.replace(".", "", 1).isdigit())
    return any(not WHOLE_NUMBER.fullmatch(name) for name in dotted)


def _values(
    table: Table, cells: list[str], place: Place, kind: RecordKind, report: ValidationReport
) -> dict[str, Any] | None:
    """Returns a row's values by field, or None after reporting an ambiguous number."""
    values: dict[str, Any] = {}
    for column, cell in zip(table.columns, cells, strict=True):
        is_field = column in kind.fields or (
            kind is REVIEWERS and column in (*NAME_PARTS, *LINK_PARTS, REPLY)
        )
        if is_field and column not in _NUMERIC_FIELDS:
            values[column] = unescape_formula(cell)
            continue
        try:
            is_blank = cell.lower() in _NO_NUMBER and not (kind is REVIEWS and is_abstention(cell))
            cell = "" if is_blank else table.normalise_number(cell)
        except ValueError as ambiguity:
            report.fault(place, column, str(ambiguity))
            return None
        if is_field:
            values[column] = cell
        elif cell:
            values.setdefault("answers", {})[column] = cell
    if kind is PAPERS and not values.get("status") and table.status_of_sheet:
        values["status"] = table.status_of_sheet
    if kind is REVIEWS and values.get("answers"):
        _take_latest_answers(values, table.wanted.optional)
    return _with_parts_joined(values) if kind is REVIEWERS else values


def _take_latest_answers(review: dict[str, Any], columns: Collection[str]) -> None:
    """Gives a review its latest answer to each question, and keeps the first beside it."""
    others = review["answers"]
    for name in asked_twice(others, columns):
        own = review if name in answers.COLUMNS else others
        in_turn = [others.pop(EARLIER + name, ""), own.get(name), others.pop(FINAL + name, "")]
        if given := [e for e in in_turn if e and _is_an_answer(e) and e.lower() not in _UNCHANGED]:
            own[name] = given[-1]
        if len(given) > 1:
            review.setdefault("earlier", {})[name] = given[0]


def _with_parts_joined(values: dict[str, Any]) -> dict[str, Any]:
    """Joins a member's name from its columns, and their links from theirs."""
    if not values.keys().isdisjoint(LINK_PARTS):
        links = (values.pop(column, "") for column in ("links", *LINK_PARTS))
        values["links"] = ";".join(filter(None, links))
    if values.keys().isdisjoint(NAME_PARTS):
        return values
    first, middle, last = (values.pop(column, "") for column in NAME_PARTS)
    name, parts = values.get("name", ""), [part for part in (first, middle, last) if part]
    if first and last:
        if all(fold(part) in fold(name) for part in parts):
            return values
        aliases = {"aliases": f"{values.get('aliases', '')};{name}"} if name else {}
        return values | aliases | {"name": " ".join(parts)}
    # Beside one part, a column "Name" is the other part, unless it has the whole name.
    words = set(words_of(name))
    if len(words) > 1 and words.issuperset(words_of(" ".join(parts))):
        return values
    in_order = [name, *parts] if last else [*parts, name]
    return values | {"name": " ".join(in_order).strip()}
