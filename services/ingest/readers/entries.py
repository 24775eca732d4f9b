"""Turns table rows and JSON objects into validated batch entries."""

from array import array
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

import numpy as np
from pydantic import ValidationError

from peerage.services.ingest.readers.grids import Row
from peerage.services.ingest.readers.tables import CONFLICT_WORDS, Columns, Table
from peerage.shared.domain import answers
from peerage.shared.domain.fields import keyword, plain_address, storable
from peerage.shared.domain.forms import Form
from peerage.shared.domain.id_resolver import WHOLE_NUMBER
from peerage.shared.errors import Place, ValidationReport, shown
from peerage.shared.files.spreadsheets import unescape_formula
from peerage.shared.notices import FileNotice, grouped
from peerage.shared.numerics.arrays import Ints
from peerage.shared.numerics.columns import Column, ColumnBuilder
from peerage.shared.records.kinds import (
    BIDS,
    CONFLICTS,
    EXPERTISE,
    META_REVIEWS,
    PAIR_KINDS,
    PAPERS,
    REVIEWERS,
    REVIEWS,
    Entry,
    RecordKind,
)
from peerage.shared.records.pair_tables import PairEntries

_NAME_PARTS = ("first_name", "last_name")

# If a table has two headings for one column, the heading listed first here is read.
_ADDRESS = "email_address e_mail_address mail reviewer_email"
_PAIR = {
    "paper": "submission_id submission paper_number paper_no",
    "reviewer": f"email e_mail {_ADDRESS}",
}
_HEADINGS = {
    PAPERS: {
        "id": "submission_id paper_number paper_no paper submission #",
        "title": "submission_title",
        "authors": "author_emails author_email authors_emails",
        "keywords": "keyword key_words author_keywords",
        "subjects": "subject subject_areas topics",
    },
    REVIEWERS: {
        "email": _ADDRESS,
        "name": "full_name reviewer_name",
        "first_name": "given_name",
        "last_name": "family_name surname",
        "institution": "affiliation organization organisation",
        "subjects": "subject subject_areas topics",
        "tracks": "track",
        "groups": "group",
        "max_load": "quota max_papers",
    },
    BIDS: {"bid": "preference"},
    REVIEWS: {"score": "rating overall_score overall_rating overall"},
    META_REVIEWS: {"recommendation": "rating score"},
}

_ID_FIELDS = ("id", "paper", "reviewer", "first", "second")
_NUMERIC_FIELDS = {"reviewers_needed", "min_load", "max_load", "year", "bid", "expertise"}
_NUMERIC_FIELDS |= {"confidence", *answers.COLUMNS}
_NO_NUMBER = {"-", "na", "n/a", "#n/a", "nan", "null", "none"}
_CONFLICT_BIDS = ("conflict", "conflicted", "conflict_of_interest", "coi")
_BLANK = {"", *_NO_NUMBER}
_NO_ANSWERS = ("paper", "reviewer", "confidence", "text")


def columns_of(kind: RecordKind, form: Form | None = None) -> Columns:
    """Returns the columns of a table of one kind of record. `form` adds a review's questions."""
    fields, noun = kind.fields, kind.name.removesuffix("s")
    optional = [n for n, field in fields.items() if not field.is_required() and n != "answers"]
    headings = (_PAIR if kind in PAIR_KINDS else {}) | _HEADINGS.get(kind, {})
    if kind is REVIEWERS:
        optional += _NAME_PARTS
    if kind is REVIEWS and form:
        optional += form.questions
        headings = _PAIR
    synonyms = {heading: name for name, own in headings.items() for heading in own.split()}
    return Columns(
        required=[name for name, field in fields.items() if field.is_required()],
        optional=optional,
        synonyms={f"{noun}_id": "id", f"{noun}_title": "title", **synonyms},
        fallbacks={"id": "email"} if kind is REVIEWERS else {},
        must_read=f"{CONFLICT_WORDS}|withdr[ae]w|desk_?rej" if kind in (PAPERS, REVIEWERS) else "",
    )


def from_tables(found: list[Table], kind: RecordKind, report: ValidationReport) -> list[Entry]:
    """Returns an entry for each valid row of some tables that are not of pairs."""
    entries: list[Entry] = []
    for table in found:
        rows = list(table.rows())
        for position, column in enumerate(table.columns):
            if column in _ID_FIELDS:
                spelling = plain_ids({cells[position] for _, cells in rows})
                for _, cells in rows:
                    cells[position] = spelling[cells[position]]
        entries += filter(None, (_entry(table, row, kind, report) for row in rows))
    return entries


def pairs_from(table: Table, kind: RecordKind, report: ValidationReport) -> PairEntries:
    """Returns the valid rows of a table of pairs.

    Most rows differ from an earlier row only in their ids, which the batch checks anyway. So each
    combination of the other cells is validated once, and only a faulty row is looked at singly.
    """
    numbers, papers, reviewers, others = _answered_pairs(table, kind, report)
    paper_at, reviewer_at = (table.columns.index(name) for name in _PAIR)
    valid: list[dict[str, Any] | None] = [None] * len(others.distinct)

    def validate(row: int, faults: ValidationReport) -> bool:
        cells = list(others[row])
        for at, name in sorted([(paper_at, papers[row]), (reviewer_at, reviewers[row])]):
            cells.insert(at, name)
        if entry := _entry(table, (int(numbers[row]), cells), kind, faults):
            valid[others.codes[row]] = {f: v for f, v in entry.values.items() if f not in _PAIR}
        return entry is not None

    unheard = ValidationReport()
    for row in others.first_rows().tolist():
        validate(row, unheard)
    has_ids = papers.where(bool) & reviewers.where(bool)
    is_valid = has_ids & Column(valid, others.codes).where(lambda values: values is not None)
    for row in np.flatnonzero(~is_valid).tolist():
        is_known = has_ids[row] and valid[others.codes[row]] is not None
        is_valid[row] = is_known or validate(row, report)
    files = Column[str | None]([table.file], np.zeros(len(numbers), np.int32))
    fields = Column([values or {} for values in valid], others.codes)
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
        is_answered = others.where(lambda own: any(own[n].lower() not in _BLANK for n in asked))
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
    cleaned = {name: unescape_formula(storable(name)) for name in names}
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
        is_field = column in kind.fields or (kind is REVIEWERS and column in _NAME_PARTS)
        if is_field and column not in _NUMERIC_FIELDS:
            values[column] = unescape_formula(cell)
            continue
        try:
            cell = "" if cell.lower() in _NO_NUMBER else table.normalise_number(cell)
        except ValueError as ambiguity:
            report.fault(place, column, str(ambiguity))
            return None
        if is_field:
            values[column] = cell
        elif cell:
            values.setdefault("answers", {})[column] = cell
    if kind is PAPERS and not values.get("status") and table.status_of_sheet:
        values["status"] = table.status_of_sheet
    return _as_reviewer(values, place, report) if kind is REVIEWERS else values


def _as_reviewer(
    values: dict[str, Any], place: Place, report: ValidationReport
) -> dict[str, Any] | None:
    """Joins first and last name, and uses the email address as the id if there is no id column."""
    name = " ".join(values.pop(part, "") for part in _NAME_PARTS).strip()
    if name and not values.get("name"):
        values["name"] = name
    if "id" not in values:
        if values["email"].count("@") != 1:
            problem = f"got {shown(values['email'])}: should be one address"
            report.fault(place, "email", f"{problem}, as there is no column of ids")
            return None
        values["id"] = plain_address(values["email"])
    return values
