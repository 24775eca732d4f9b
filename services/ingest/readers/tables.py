"""The one table reader: finds the header, and gives each row's cells by column."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile, islice

from peerage.services.ingest.readers import grids
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.errors import UnreadableError, reporting_unreadable
from peerage.services.ingest.readers.grids import Grid, Row
from peerage.shared.domain.fields import keyword
from peerage.shared.errors import Place, ValidationReport, listed, shown

NUMBER = "#"

_ROWS_ABOVE_HEADER = 50
_SYNONYMS = {"paper_id": "paper", "reviewer_id": "reviewer", "e_mail": "email"}

_FOOTER = re.compile(r"```|(grand )?totals?:?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Columns:
    required: Sequence[str]
    optional: Sequence[str] = ()
    synonyms: Mapping[str, str] = field(default_factory=dict)
    others: bool = False  # Keep the other columns too, under their headings as they are.

    def named_in(self, header: Sequence[str]) -> list[str | None]:
        """The column that each cell of the row names, if any."""
        known = {name: name for name in (*self.required, *self.optional)}
        spelled = [spelling(cell) for cell in header]
        for synonym, name in {**_SYNONYMS, **self.synonyms}.items():
            if name in known and name not in spelled:
                known[synonym] = name
        return [known.get(name) for name in spelled]


def spelling(heading: str) -> str:
    """Without case, spaces and marks. A heading that is only # stays so."""
    bare = heading.strip().lstrip("\ufeff")
    return NUMBER if bare == "#" else str(keyword(bare.lstrip("#").strip(":*?")))


class Table:
    def __init__(
        self, file: str, grid: Grid, header: Row, columns: Columns, report: ValidationReport
    ):
        self.file = file
        self._grid = grid
        self._header_row, self._header = header
        self._report = report
        names = columns.named_in(self._header)
        for name in {name for name in names if name and names.count(name) > 1}:
            report.fault(Place(file, self._header_row), name, "two columns have this name")
        if columns.others:
            names = [name or cell.strip() for name, cell in zip(names, self._header, strict=True)]
        self.sheet, self.columns = grid.sheet, [name for name in names if name]
        self._positions = [position for position, name in enumerate(names) if name]
        self._width = 1 + max(at for at, cell in enumerate(self._header) if cell.strip())
        others = [cell for cell, name in zip(self._header, names, strict=True) if not name]
        if ignored := [shown(cell.strip()) for cell in others if cell.strip()]:
            report.warn(f"{file}: columns that are not used: {listed(ignored)}")

    def rows(self) -> Iterator[Row]:
        """The cells of each row that has any, trimmed and in the order of `columns`."""
        positions, width = self._positions, self._width
        with reporting_unreadable(self.file, self._report):
            below_header = dropwhile(lambda row: row[0] <= self._header_row, self._grid.rows())
            for number, cells in below_header:
                if len(cells) != width:
                    if self._grid.delimiter and "".join(cells[width:]).strip():
                        self._report_overflow(number, len(cells))
                        continue
                    cells = cells + [""] * width
                values = [cells[position].strip() for position in positions]
                if any(values) and cells != self._header and not self._is_footer(cells):
                    yield number, values

    def records(self) -> Iterator[tuple[Place, dict[str, str]]]:
        for number, cells in self.rows():
            yield Place(self.file, number), dict(zip(self.columns, cells, strict=True))

    def with_point(self, cell: str) -> str:
        """A number as Python spells it. Raises ValueError if its comma could mean two things."""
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
            for _, cells in _readable(self._grid)
            for cell in cells
        )

    def _is_footer(self, cells: list[str]) -> bool:
        """A spreadsheet's row of sums, or the fence that closes a table pasted from a chat."""
        if not _FOOTER.fullmatch(cells[0]) or any(map(str.isalpha, "".join(cells[1:]))):
            return False
        self._report.warn(f"{self.file}: the row {shown(cells[0])} is not read as a record")
        return True

    def _report_overflow(self, number: int, count: int) -> None:
        self._report.fault(
            Place(self.file, number),
            None,
            f"has {count} cells, but the header has {self._width}; "
            f"put quotation marks around a cell that contains {self._grid.delimiter!r}",
        )


def read(file: FileContent, columns: Columns, report: ValidationReport) -> list[Table]:
    """Returns a table for each sheet of the file that has the required columns."""
    with reporting_unreadable(file.name, report):
        return find(grids.sheets(file, report), file.name, columns, report)
    return []


def headless(
    readings: list[Grid], file: str, names: Sequence[str], report: ValidationReport
) -> Table:
    """Of a file that has no header, and starts with these columns."""
    grid, rows = first_rows(readings)
    start, width = rows[0][0], max(len(cells) for _, cells in rows)
    if next(_candidates([grid]))[1][0] < start:
        report.warn(f"{file}: what stands above row {start} is not read")
    header = [*names, *(f"column_{at + 1}" for at in range(len(names), width))]
    return Table(file, grid, (start - 1, header), Columns(header), report)


def headings(readings: list[Grid]) -> list[set[str]]:
    """The spellings in each row that could be a sheet's header."""
    return [{spelling(cell) for cell in cells[:300]} for _, (_, cells) in _candidates(readings)]


def first_rows(readings: list[Grid]) -> tuple[Grid, list[Row]]:
    """Of a file with no header, under the delimiter that splits every one of them most."""
    starts = [(grid, _without_frame([row for _, row in _candidates([grid])])) for grid in readings]
    return max(starts, key=lambda start: min((len(cells) for _, cells in start[1]), default=0))


def find(
    sheets: Mapping[str, list[Grid]], file: str, columns: Columns, report: ValidationReport
) -> list[Table]:
    tables, others = [], []
    for name, readings in sheets.items():
        if (best := _likeliest_header(readings, columns)) is None:
            continue
        grid, header = best
        if missing := _missing(columns, header):
            others.append((Place(name, header[0]), missing, header[1]))
        else:
            tables.append(Table(name, grid, header, columns, report))
    for place, missing, cells in others:
        if tables:
            report.warn(f"{place.file}: not read, as it has no column {listed(missing)}")
            continue
        found = listed(shown(cell) for cell in cells if cell.strip())
        for column in missing:
            report.fault(place, column, f"this column is required; the header has {found}")
    if not tables and not others:
        report.warn(f"{file}: is empty")
    return tables


def _likeliest_header(readings: list[Grid], columns: Columns) -> tuple[Grid, Row] | None:
    """The row, and the delimiter, under which the most columns are named. The first wins a tie."""

    def merit(candidate: tuple[Grid, Row]) -> tuple[int, int]:
        _, row = candidate
        return -len(_missing(columns, row)), len(set(columns.named_in(row[1])) - {None})

    return max(_candidates(readings), key=merit, default=None)


def _candidates(readings: list[Grid]) -> Iterator[tuple[Grid, Row]]:
    for grid in readings:
        filled = (row for row in _readable(grid) if "".join(row[1]).strip())
        yield from ((grid, row) for row in islice(filled, _ROWS_ABOVE_HEADER))


def _missing(columns: Columns, header: Row) -> Collection[str]:
    named = columns.named_in(header[1])
    return [name for name in columns.required if name not in named]


def _readable(grid: Grid) -> Iterator[Row]:
    with suppress(UnreadableError):
        yield from grid.rows()


def _without_frame(rows: list[Row]) -> list[Row]:
    """Without the titles above a table and the fence below it."""
    below_titles = dropwhile(lambda row: _is_title(row[1]), rows)
    return [row for row in below_titles if row[1][0] != "```"] or rows


def _is_title(cells: list[str]) -> bool:
    """One cell of words. With a delimiter or an address in it, it may be a damaged record."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    return len(filled) == 1 and not (filled[0].isdecimal() or re.search("[,;|\t@~]", filled[0]))
