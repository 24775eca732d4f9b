"""Finds the tables in a file: each sheet's header, and the delimiter that splits it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile, islice

from peerage.services.ingest.readers import grids, guessing
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.errors import reporting_unreadable
from peerage.services.ingest.readers.grids import Grid, Row
from peerage.services.ingest.readers.headings import (
    CONFLICT_WORDS,
    Columns,
    by_position,
    key_of,
    spelling,
)
from peerage.services.ingest.readers.rows import HOW_TO_MAP, Table
from peerage.shared.errors import Place, UntoldTable, ValidationReport, listed, shown
from peerage.shared.notices import FileNotice

_ROWS_ABOVE_HEADER = 50
_MOST_COLUMNS_NAMED = 50


def read(file: FileContent, columns: Columns, report: ValidationReport) -> list[Table]:
    """Returns a table for each sheet of the file that has the required columns."""
    with reporting_unreadable(file.name, report):
        return find(
            grids.sheets(file, report), file.name, columns.with_mapping(file.columns), report
        )
    return []


def headless(
    sheet_grids: list[Grid], file: str, names: Sequence[str], report: ValidationReport
) -> Table:
    """Returns the table of a file that has no header. A column with an empty name is not read."""
    grid, rows = first_rows(sheet_grids)
    start = rows[0][0]
    width = max(len(cells) for _, cells in rows)
    _, (first_filled, _) = next(_header_candidates([grid]))
    if first_filled < start:
        report.note(FileNotice.ROWS_ABOVE_HEADER(file=file, row=start))
    named = [*names, *[""] * (width - len(names))]
    header = [name or by_position(at) for at, name in enumerate(named)]
    table = Table(file, grid, (start - 1, header), Columns([*filter(None, names)]), report)
    table.cells_in_a_row = min(len(cells) for _, cells in rows[:-1] or rows)
    return table


def headings(sheet_grids: list[Grid]) -> list[set[str]]:
    """Returns the normalised cells of each row that could be a sheet's header."""
    return [
        {spelling(cell) for cell in cells[:300]}
        for _, (_, cells) in _header_candidates(sheet_grids)
    ]


def first_rows(sheet_grids: list[Grid]) -> tuple[Grid, list[Row]]:
    """Returns the grid that splits a headerless file into most columns, with its first rows."""
    starts = [
        (grid, _without_titles_and_fence([row for _, row in _header_candidates([grid])]))
        for grid in sheet_grids
    ]
    return max(starts, key=lambda start: min((len(cells) for _, cells in start[1]), default=0))


def find(
    sheets: Mapping[str, list[Grid]], file: str, columns: Columns, report: ValidationReport
) -> list[Table]:
    """Returns a table for each sheet that has the required columns, and reports the others."""
    tables = []
    incomplete = []
    positions = columns.positions
    for name, sheet_grids in sheets.items():
        if (best := _likeliest_header(sheet_grids, columns)) is None:
            continue
        grid, header = best
        named = columns.named_in(columns.with_positions(header[1]))
        if not (missing := _missing(named, grid, header, columns)):
            tables.append(Table(name, grid, header, columns, report))
        elif not any(named) and not columns.missing_from(positions.values()):
            in_order = [positions.get(at, "") for at in range(max(positions) + 1)]
            tables.append(headless(sheet_grids, name, in_order, report))
        else:
            if not any(named):  # Then nothing tells which delimiter is right, but the cells' count.
                grid, (header, *_) = first_rows(sheet_grids)
            incomplete.append((name, grid, header, missing))
    for name, grid, header, missing in incomplete:
        if tables:
            is_a_table = sum(bool(cell.strip()) for cell in header[1]) > 1
            reason = f"it has no column {listed(missing)}"
            report_unread(name, reason, report, is_a_table=is_a_table)
        else:
            table = guessing.untold(file, _from(header, grid), columns)
            _report_missing(Place(name, header[0]), table, missing, columns, report)
    if not tables and not incomplete:
        report.note(FileNotice.FILES_NOT_READ(place=file, problem="is empty"))
    return tables


def _missing(named: list[str | None], grid: Grid, header: Row, columns: Columns) -> list[str]:
    """Returns the required columns that a header lacks.

    Ids are not made from titles if an unread column may be the platform's own ids.
    """
    if "id" in columns.required and "title" in named and not {"id", "number"} & {*named}:
        _, *rows = _from(header, grid)
        headings = columns.with_positions(header[1])
        for at, name in enumerate(named):
            is_unread = not name and key_of(headings[at] or by_position(at)) not in columns.mapped
            if is_unread and guessing.may_be_ids([row[at].strip() for row in rows if row[at:]]):
                return ["id"]
    return columns.missing_from(named)


def _from(header: Row, grid: Grid) -> list[list[str]]:
    """Returns a header and the first rows below it."""
    return [cells for _, (number, cells) in _header_candidates([grid]) if number >= header[0]]


def _report_missing(
    place: Place, table: UntoldTable, missing: list[str], columns: Columns, report: ValidationReport
) -> None:
    present = listed((shown(cell) for cell in table.rows[0] if cell), _MOST_COLUMNS_NAMED)
    start = "the header has" if table.has_header else "there is no header above"
    advice = f"If one of these is that column, {HOW_TO_MAP.format(missing[0])}"
    if not columns.kind:  # The user's options apply only to a conference folder's tables.
        advice = "If one of these is that column, rename it"
    elif flags := guessing.flags_for(table, columns):
        advice = f"If they mean what they seem to, use the `column` option: {flags}"
    required = "this column is" if len(missing) == 1 else f"the columns {listed(missing)} are"
    message = f"{required} required; {start} {present}. {advice}"
    report.fault(place, missing[0], message, table=table if columns.kind else None)


def report_unread(
    sheet: str, reason: str, report: ValidationReport, *, is_a_table: bool = True
) -> None:
    """Warns of an unread sheet. An unread table of conflicts is a fault, and stops the import."""
    if is_a_table and re.search(CONFLICT_WORDS, spelling(sheet)):
        advice = "Save its conflicts as conflicts.csv (paper, reviewer), and take the sheet out"
        report.fault(Place(sheet), None, f"cannot be read here, as {reason}. {advice}")
    else:
        report.note(FileNotice.FILES_NOT_READ(place=sheet, problem=reason))


def _likeliest_header(sheet_grids: list[Grid], columns: Columns) -> tuple[Grid, Row] | None:
    """Returns the grid and the row in which the most columns are named. The first wins a tie."""

    def fit(candidate: tuple[Grid, Row]) -> tuple[int, int]:
        _, (_, cells) = candidate
        named = set(columns.named_in(cells)) - {None}
        return -len(columns.missing_from(named)), len(named)

    return max(_header_candidates(sheet_grids), key=fit, default=None)


def _header_candidates(sheet_grids: list[Grid]) -> Iterator[tuple[Grid, Row]]:
    for grid in sheet_grids:
        filled = (row for row in grid.readable_rows() if "".join(row[1]).strip())
        yield from ((grid, row) for row in islice(filled, _ROWS_ABOVE_HEADER))


def _without_titles_and_fence(rows: list[Row]) -> list[Row]:
    """Drops title rows above a table, and the code fence below a table pasted from a chat."""
    below_titles = dropwhile(lambda row: _is_title(row[1]), rows)
    return [row for row in below_titles if row[1][0] != "```"] or rows


def _is_title(cells: list[str]) -> bool:
    """Returns whether the row is a title: a single cell of words.

    A cell with a delimiter or an address in it may be a damaged record, so does not count.
    """
    filled = [cell.strip() for cell in cells if cell.strip()]
    return len(filled) == 1 and not (filled[0].isdecimal() or re.search("[,;|\t@~]", filled[0]))
