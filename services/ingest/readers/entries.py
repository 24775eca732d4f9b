"""Checks rows and JSON objects against a record's model, and makes batch entries of them."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from pydantic import ValidationError

from peerage.services.ingest.readers import tables
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.grids import Row
from peerage.services.ingest.readers.tables import Columns, Table
from peerage.shared.domain import answers
from peerage.shared.domain.fields import storable
from peerage.shared.domain.forms import Form
from peerage.shared.domain.id_resolver import WHOLE_NUMBER
from peerage.shared.errors import Place, ValidationReport, explain
from peerage.shared.files.spreadsheets import unescape_formula
from peerage.shared.records.kinds import REVIEWS, Entry, RecordKind

_ID_FIELDS = ("id", "paper", "reviewer", "first", "second")
_NUMERIC_FIELDS = {"reviewers_needed", "min_load", "max_load", "year", "bid", "expertise"}
_NUMERIC_FIELDS |= {"confidence", *answers.COLUMNS}
_NO_NUMBER = {"-", "na", "n/a", "#n/a", "nan", "null", "none"}


def from_table(
    file: FileContent, kind: RecordKind, report: ValidationReport, form: Form | None = None
) -> list[Entry]:
    """Reads a table of one kind of record. `form` gives the further columns of reviews."""
    return from_tables(tables_in(file, kind, report, form), kind, report)


def tables_in(
    file: FileContent, kind: RecordKind, report: ValidationReport, form: Form | None = None
) -> list[Table]:
    """Returns a file's sheets that have the columns of one kind of record."""
    return tables.read(file, _columns(kind, form), report)


def from_tables(found: list[Table], kind: RecordKind, report: ValidationReport) -> list[Entry]:
    entries: list[Entry] = []
    for table in found:
        rows = list(table.rows())
        for position, column in enumerate(table.columns):
            if column in _ID_FIELDS:
                spelling = plain_ids({cells[position] for _, cells in rows})
                for _, cells in rows:
                    cells[position] = spelling[cells[position]]
        entries += _entries(table, rows, kind, report)
    return entries


def _entries(
    table: Table, rows: list[Row], kind: RecordKind, report: ValidationReport
) -> Iterator[Entry]:
    """Yields an entry for each valid row.

    Most pairs differ from an earlier one only in their ids, which the batch checks anyway, so the
    other cells are validated once.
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
    """Returns the values as an entry, or reports their faults. An empty value is the default."""
    filled = {field: value for field, value in values.items() if value != "" and value is not None}
    try:
        record = kind.model.model_validate(filled)
    except ValidationError as invalid:
        for error in invalid.errors():
            report.fault(place, str(error["loc"][0]) if error["loc"] else None, explain(error))
        # Keep the id, or every row that mentions it would be reported too.
        has_id = "id" in filled and "reviewer" not in kind.fields
        return Entry(place, {"id": str(filled["id"])}) if has_id else None
    parsed = vars(record)
    return Entry(place, {field: parsed[field] for field in (*values, *record.model_fields_set)})


def plain_ids(names: Collection[str]) -> dict[str, str]:
    """Maps each id to what it was before a spreadsheet: 843.0 is 843, unless there is an 843.1."""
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


def _columns(kind: RecordKind, form: Form | None) -> Columns:
    fields = kind.fields
    noun = kind.name.removesuffix("s")
    optional = [
        name for name, field in fields.items() if not field.is_required() and name != "answers"
    ]
    return Columns(
        required=[name for name, field in fields.items() if field.is_required()],
        optional=[*optional, *(form.questions if form and kind is REVIEWS else ())],
        synonyms={f"{noun}_id": "id", f"{noun}_title": "title"},
    )


def _values(
    table: Table, cells: list[str], place: Place, kind: RecordKind, report: ValidationReport
) -> dict[str, Any] | None:
    """Returns a row's values by field, or None after reporting an ambiguous number."""
    values: dict[str, Any] = {}
    for column, cell in zip(table.columns, cells, strict=True):
        is_field = column in kind.fields
        if is_field and column not in _NUMERIC_FIELDS:
            values[column] = unescape_formula(cell)
            continue
        try:
            cell = "" if cell.lower() in _NO_NUMBER else table.with_point(cell)
        except ValueError as ambiguity:
            report.fault(place, column, str(ambiguity))
            return None
        if is_field:
            values[column] = cell
        elif cell:
            values.setdefault("answers", {})[column] = cell
    return values
