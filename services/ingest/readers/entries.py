"""Turns table rows and JSON objects into validated batch entries."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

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
    entries: list[Entry] = []
    for table in found:
        rows = _answered(table, kind, report)
        for position, column in enumerate(table.columns):
            if column in _ID_FIELDS:
                spelling = plain_ids({cells[position] for _, cells in rows})
                for _, cells in rows:
                    cells[position] = spelling[cells[position]]
        entries += _entries(table, rows, kind, report)
    return entries


def _answered(table: Table, kind: RecordKind, report: ValidationReport) -> list[Row]:
    """Returns the table's rows, skipping those whose bid, rating or score is still empty."""
    rows = list(table.rows())
    asked = [
        position
        for position, name in enumerate(table.columns)
        if kind in (BIDS, EXPERTISE, REVIEWS, META_REVIEWS) and name not in _NO_ANSWERS
    ]
    if not asked:
        return rows
    answered, empty = [], []
    for number, cells in rows:
        if any(cells[at].lower() not in _BLANK for at in asked):
            answered.append((number, cells))
        else:
            empty.append(number)
    file, column = table.file, table.columns[asked[0]]
    notices = (FileNotice.ROWS_UNANSWERED(file=file, column=column, row=row) for row in empty)
    for group in grouped(notices):  # Grouping keeps only the first of what may be millions.
        report.note(*group)
    return answered


def _entries(
    table: Table, rows: list[Row], kind: RecordKind, report: ValidationReport
) -> Iterator[Entry]:
    """Yields an entry for each valid row.

    Most rows of pairs differ from an earlier row only in their ids, which the batch checks anyway.
    So each combination of the other cells is validated only once.
    """
    id_positions = [
        table.columns.index(name) for name in ("paper", "reviewer") if name in table.columns
    ]
    other_positions = [index for index in range(len(table.columns)) if index not in id_positions]
    seen: dict[tuple[str, ...], dict[str, Any]] = {}
    for number, cells in rows:
        place = Place(table.file, number)
        other_cells = tuple([cells[index] for index in other_positions])
        if (
            other_cells in seen
            and (paper := cells[id_positions[0]])
            and (reviewer := cells[id_positions[1]])
        ):
            yield Entry(place, {**seen[other_cells], "paper": paper, "reviewer": reviewer})
            continue
        values = _values(table, cells, place, kind, report)
        if values is not None and (entry := checked(kind, values, place, report)):
            if len(id_positions) == 2:
                seen[other_cells] = entry.values
            yield entry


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
