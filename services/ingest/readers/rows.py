"""The rows below a table's header, with their cells by column."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, islice
from operator import itemgetter

from peerage.services.ingest.readers.errors import reporting_unreadable
from peerage.services.ingest.readers.grids import Grid, Row
from peerage.services.ingest.readers.headings import (
    Columns,
    key_of,
    spelling,
)
from peerage.shared.domain.statuses import ACTIVE, meaning_of
from peerage.shared.errors import Place, ValidationReport, shown
from peerage.shared.notices import FileNotice

HOW_TO_MAP = "map it with the `column` option, as in --column 'HEADING={}'"

_ROWS_PER_BLOCK = 500
_FOOTER = re.compile(r"```|(grand )?totals?:? ?\d*", re.IGNORECASE)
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
        headings = columns.with_positions(self._header)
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
            for _, cells in self._grid.readable_rows()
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
            elif not is_filled and self.wanted.kind and self._has_words_under_a_heading(cells):
                self.report.skip(self.file, "row", "only columns that are not read have a value")

    def _has_words_under_a_heading(self, cells: list[str]) -> bool:
        headed = (cell for at, cell in enumerate(cells[: self._width]) if at not in self._unheaded)
        return any(map(str.isalpha, "".join(headed)))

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
        return max(number for number, _ in self._grid.readable_rows())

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
