"""The cells of a delimited file or a workbook, as text, before anything is known of columns."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from peerage.services.ingest.encoding import decode
from peerage.shared.errors import Findings

Row = tuple[int, list[str]]  # numbered as a spreadsheet would show it

_DELIMITERS = ",\t;|"
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

csv.field_size_limit(2**31 - 1)


class UnreadableError(Exception):
    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row


@dataclass(frozen=True)
class Grid:
    """One way to read one sheet."""

    rows: Callable[[], Iterator[Row]]
    delimiter: str | None = None  # None in a workbook


def sheets(data: bytes, file: str, findings: Findings) -> dict[str, list[Grid]]:
    """For each sheet, by the name that messages give it, the ways in which it might be read."""
    if data.startswith(_WORKBOOK_MARKS):
        found = _workbook(data)
        return {
            file if len(found) == 1 else f"{file}, sheet {name}": [Grid(rows.__iter__)]
            for name, rows in found.items()
        }
    text = decode(data, file, findings)
    if text.lstrip().startswith(("<?xml", "%PDF", "<!DOCTYPE", "<html")):
        raise UnreadableError("is not a table; save it as CSV or xlsx")
    utf8 = text.rstrip("\x1a\0").encode()
    return {file: [Grid(partial(_delimited, utf8, mark), mark) for mark in _DELIMITERS]}


def _workbook(data: bytes) -> dict[str, list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        cells = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise UnreadableError(f"is not a workbook that can be read ({error})") from error
    return {
        name: [(number, [_as_text(cell) for cell in row]) for number, row in enumerate(rows, 1)]
        for name, rows in cells.items()
    }


def _as_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _delimited(utf8: bytes, delimiter: str) -> Iterator[Row]:
    """Read strictly, as a quote that is never closed would swallow the rows after it."""
    source = io.TextIOWrapper(io.BytesIO(utf8), "utf-8", newline=None)
    unread: list[str] = []
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := unread.pop() if unread else source.readline():
            taken.append(line)
            yield line

    number = 0
    while True:
        try:
            for cells in csv.reader(
                lines(), delimiter=delimiter, skipinitialspace=True, strict=True
            ):
                number += 1
                taken.clear()
                yield number, cells
            return
        except csv.Error:
            number += 1
            yield number, _with_stray_quotes(taken[0].rstrip("\n"), delimiter, number)
            unread.extend(reversed(taken[1:]))
            taken.clear()


def _with_stray_quotes(line: str, delimiter: str, number: int) -> list[str]:
    if delimiter == "\t":  # Many programs write TSV with no quoting at all.
        return line.split("\t")
    if line.count('"') % 2:
        raise UnreadableError('a quotation mark is never closed; inside a cell, write ""', number)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
