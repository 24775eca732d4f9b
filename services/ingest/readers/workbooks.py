"""Reads the cells of a binary workbook as text."""

import io
import re
import warnings
import zipfile
import zlib
from contextlib import closing
from typing import TYPE_CHECKING, Any

from peerage.services.ingest.readers.errors import UnreadableError

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

Sheets = dict[str, list[tuple[int, list[str]]]]

MOST_UNPACKED_BYTES = 2**30
MOST_CELLS = 50_000_000  # counting the empty cells before each row's last value

_CELL = re.compile(rb'<(?:\w{1,9}:)?c [^<>]{0,200}?r="([A-Z]{1,3})([0-9]{1,9})"')
_MOST_EMPTY_CELLS = 2_000_000


def read(data: bytes) -> Sheets:
    """Returns each sheet's rows. Sparse workbooks avoid calamine, which allocates empty cells."""
    return _row_by_row(data) if _is_mostly_empty(data) else _whole(data)


def _is_mostly_empty(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return False
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            if sum(info.file_size for info in book.infolist()) > MOST_UNPACKED_BYTES:
                raise UnreadableError(
                    f"unpacks to over {MOST_UNPACKED_BYTES:,} bytes, which is the limit"
                )
            sheets = (name for name in book.namelist() if name.endswith(".xml"))
            return sum(_empty_cells(book.read(name)) for name in sheets) > _MOST_EMPTY_CELLS
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise _unreadable(error) from error


def _empty_cells(sheet: bytes) -> int:
    columns, rows, count = set(), 0, 0
    for cell in _CELL.finditer(sheet):
        columns.add(cell[1])
        rows, count = max(rows, int(cell[2])), count + 1
    widths = (sum((letter - 64) * 26**n for n, letter in enumerate(own[::-1])) for own in columns)
    return rows * max(widths, default=0) - count


def _whole(data: bytes) -> Sheets:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        cells = {name: _cells(book, name) for name in book.sheet_names}
    except BaseException as error:  # A panic in calamine's Rust code is not an Exception.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise _unreadable(error) from error
    return {
        name: [(number, [_as_text(cell) for cell in row]) for number, row in enumerate(rows, 1)]
        for name, rows in cells.items()
    }


def _cells(book: "CalamineWorkbook", name: str) -> list[list[Any]]:
    """Returns a sheet's rows. A cell merged over several rows is repeated in each of them."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False)
    # A row with no cell of its own is only the lower half of a tall heading or record.
    has_own_cell = [any(cell != "" for cell in row) for row in rows]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for below in range(top + 1, min(bottom + 1, len(rows))):
            if has_own_cell[below] and left < len(rows[below]):
                rows[below][left] = rows[top][left]
    return rows


def _row_by_row(data: bytes) -> Sheets:
    import openpyxl

    sheets: Sheets = {}
    cells = 0
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            closing(
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            ) as book,
        ):
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                rows = sheets[sheet.title] = []
                for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                    if (cells := cells + len(row) + 1) > MOST_CELLS:
                        raise UnreadableError(f"has over {MOST_CELLS:,} cells, which is the limit")
                    if row:
                        rows.append((number, [_as_text(cell) for cell in row]))
    except UnreadableError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise _unreadable(error) from error
    return sheets


def _unreadable(error: BaseException) -> UnreadableError:
    return UnreadableError(f"cannot be read as a workbook ({error}); save it as CSV or xlsx")


def _as_text(cell: object) -> str:
    if cell is None:
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
