"""Reads any table: finds its header, and gives each row's cells by column."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import dropwhile, islice
from operator import itemgetter

from peerage.services.ingest.readers import grids, guessing
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.errors import UnreadableError, reporting_unreadable
from peerage.services.ingest.readers.grids import Grid, Row
from peerage.services.ingest.readers.headings import (
    CONFLICT_WORDS,
    Columns,
    by_position,
    key_of,
    spelling,
)
from peerage.shared.domain.statuses import ACTIVE, meaning_of
from peerage.shared.errors import Place, UntoldTable, ValidationReport, listed, shown
from peerage.shared.notices import FileNotice

HOW_TO_MAP = "map it with the `column` option, as in --column 'HEADING={}'"

_ROWS_ABOVE_HEADER = 50
_ROWS_PER_BLOCK = 500
_MOST_COLUMNS_NAMED = 50

_FOOTER = re.compile(r"```|(grand )?totals?:?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Table:
    """The rows below a sheet's header. Faults and warnings about them go to the report."""

    def __init__(
        self, file: str, grid: Grid, header: Row, columns: Columns, report: ValidationReport
    ):
        self.file = file
        self._grid = grid
        self._header_row, self._header = header
        self.report = report
        headings = _with_positions(self._header, columns)
        names = columns.named_in(headings)
        for name in {name for name in names if name and names.count(name) > 1}:
            report.fault(Place(file, self._header_row), name, "two columns have this name")
        _report_columns(file, headings, names, columns, report)
        if columns.others:
            names = [name or cell.strip() for name, cell in zip(names, headings, strict=True)]
        self.wanted = columns
        self.sheet = grid.sheet
        self.columns = [name for name in names if name]
        self._positions = [position for position, name in enumerate(names) if name]
        self._width = 1 + max(index for index, cell in enumerate(headings) if cell.strip())
        self._unheaded = [at for at in range(self._width) if not headings[at].strip()]
        self.cells_in_a_row = self._width  # Fewer in the last row show that the file is cut short.

    def blocks(self) -> Iterator[tuple[Sequence[int], list[list[str]]]]:
        """Yields some hundreds of rows at a time: their numbers, and trimmed cells by column."""
        for block in self._blocks_below_header():
            numbers, rows = zip(*block, strict=True)
            if not self._are_plain(rows):
                if not (block := list(self._records_among(block))):
                    continue
                numbers, rows = zip(*block, strict=True)
            yield numbers, [[cells[at].strip() for cells in rows] for at in self._positions]

    def rows(self) -> Iterator[Row]:
        """Yields each non-empty row's cells, trimmed and in the order of `columns`."""
        for numbers, columns in self.blocks():
            yield from zip(numbers, map(list, zip(*columns, strict=True)), strict=True)

    def records(self) -> Iterator[tuple[Place, dict[str, str]]]:
        """Yields each row's place, and its cells by column."""
        for number, cells in self.rows():
            yield Place(self.file, number), dict(zip(self.columns, cells, strict=True))

    @property
    def status_of_sheet(self) -> str:
        """The sheet's name if it is an inactive status such as "Withdrawn", or else ""."""
        return "" if meaning_of(self.sheet) in (ACTIVE, None) else self.sheet

    def normalise_number(self, cell: str) -> str:
        """Rewrites a number with a decimal point. Raises ValueError if a comma is ambiguous."""
        cell = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
        cell = cell.lstrip("'")
        if not _DECIMAL_COMMA.fullmatch(cell):
            return cell
        if _THOUSANDS.fullmatch(cell) and not self._has_decimal_commas:
            spellings = f"{cell.replace(',', '.')} or {cell.replace(',', '')}"
            raise ValueError(f"{shown(cell)} is ambiguous: write {spellings}")
        return cell.replace(",", ".")

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return self._grid.delimiter == ";" or any(
            _DECIMAL_COMMA.fullmatch(cell) and not _THOUSANDS.fullmatch(cell)
            for _, cells in _readable_rows(self._grid)
            for cell in cells
        )

    def _blocks_below_header(self) -> Iterator[list[Row]]:
        rows = dropwhile(lambda row: row[0] <= self._header_row, self._grid.rows())
        while True:
            block: list[Row] = []
            with reporting_unreadable(self.file, self.report):  # The rows before it are kept.
                block.extend(islice(rows, _ROWS_PER_BLOCK))
            if block:
                yield block
            if len(block) < _ROWS_PER_BLOCK:
                return

    def _are_plain(self, rows: Sequence[list[str]]) -> bool:
        """Returns whether `_records_among` would surely keep all these rows, with no remark."""
        if not self._positions or set(map(len, rows)) != {self._width} or self._header in rows:
            return False
        firsts = "".join(map(itemgetter(0), rows)).casefold()
        return (
            all(map(str.strip, map(itemgetter(self._positions[0]), rows)))
            and not any("".join(map(itemgetter(at), rows)).strip() for at in self._unheaded)
            and not any(word in firsts for word in ("total", "```"))
        )

    def _records_among(self, rows: list[Row]) -> Iterator[Row]:
        """Leaves out empty rows, footers and repeated headers, and reports stray cells."""
        width = self._width
        for number, cells in rows:
            if len(cells) < self.cells_in_a_row and self._is_cut_short(number, cells):
                continue
            if len(cells) != width:
                if self._grid.delimiter and "".join(cells[width:]).strip():
                    self._report_overflow(number, len(cells))
                    continue
                if "".join(cells[width:]).strip():
                    self.report.tally(FileNotice.CELLS_WITHOUT_HEADING(file=self.file))
                cells = cells + [""] * width
            if self._unheaded and any(cells[at].strip() for at in self._unheaded):
                self.report.tally(FileNotice.CELLS_WITHOUT_HEADING(file=self.file))
            is_filled = any(cells[at].strip() for at in self._positions)
            if is_filled and cells != self._header and not self._is_footer(cells):
                yield number, cells

    def _is_cut_short(self, number: int, cells: list[str]) -> bool:
        """Reports a short row if the file ends in it, with no line end."""
        is_last = not self._grid.has_last_line_end and number == self._last_row
        if not is_last or not "".join(cells).strip() or _FOOTER.fullmatch(cells[0]):
            return False
        message = (
            f"the file ends after {len(cells)} of this row's {self.cells_in_a_row} cells, so it "
            "seems to be cut short. Download it again; or if the row is whole, end its line"
        )
        self.report.fault(Place(self.file, number), None, message)
        return True

    @cached_property
    def _last_row(self) -> int:
        return max(number for number, _ in _readable_rows(self._grid))

    def _is_footer(self, cells: list[str]) -> bool:
        """Returns whether the row holds totals, or is the code fence below a pasted table."""
        if not _FOOTER.fullmatch(cells[0]) or any(map(str.isalpha, "".join(cells[1:]))):
            return False
        self.report.note(FileNotice.FOOTER_ROW(file=self.file, cell=cells[0]))
        return True

    def _report_overflow(self, number: int, count: int) -> None:
        self.report.fault(
            Place(self.file, number),
            None,
            f"has {count} cells, but the header has {self._width}; "
            f"put quotation marks around a cell that contains {self._grid.delimiter!r}",
        )


def _with_positions(header: Sequence[str], columns: Columns) -> list[str]:
    """Fills in each empty heading whose column the user has named by its position."""
    named = columns.positions
    return [
        by_position(at) if at in named and not cell.strip() else cell
        for at, cell in enumerate(header)
    ]


def _report_columns(
    file: str,
    header: Sequence[str],
    names: Sequence[str | None],
    columns: Columns,
    report: ValidationReport,
) -> None:
    """Records the column that each heading was read as, and reports the unused headings."""
    taken = {}
    for heading, name in zip(map(str.strip, header), names, strict=True):
        is_used = columns.others and re.fullmatch(columns.used, heading, re.DOTALL | re.IGNORECASE)
        is_redundant = re.fullmatch(columns.redundant, spelling(heading))
        if heading:
            taken[heading] = name or (heading if is_used and not is_redundant else "")
    report.columns[file] = taken
    for heading in (heading for heading, name in taken.items() if not name and columns.must_read):
        is_ignored = key_of(heading) in columns.mapped
        if re.search(columns.must_read, spelling(heading)) and not is_ignored:
            message = (
                "this column is not read, although it may rule out papers or reviewers. Move "
                "conflicts to conflicts.csv and withdrawals to `status`; or "
                f"{HOW_TO_MAP.format('COLUMN')}, with nothing after the = to leave it unread"
            )
            report.fault(Place(file), heading, message)
    unread = (heading for heading, name in taken.items() if not name)
    unused = (h for h in unread if not re.fullmatch(columns.redundant, spelling(h)))
    report.note(*(FileNotice.COLUMNS_NOT_USED(file=file, column=heading) for heading in unused))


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
        named = columns.named_in(_with_positions(header[1], columns))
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
        headings = _with_positions(header[1], columns)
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
    if flags := guessing.flags_for(table, columns):
        advice = f"If they mean what they seem to, use the `column` option: {flags}"
    required = "this column is" if len(missing) == 1 else f"the columns {listed(missing)} are"
    message = f"{required} required; {start} {present}. {advice}"
    report.fault(place, missing[0], message, table=table)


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
        filled = (row for row in _readable_rows(grid) if "".join(row[1]).strip())
        yield from ((grid, row) for row in islice(filled, _ROWS_ABOVE_HEADER))


def _readable_rows(grid: Grid) -> Iterator[Row]:
    """Yields rows until one is unreadable. `Table.rows` reports that row."""
    with suppress(UnreadableError):
        yield from grid.rows()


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
