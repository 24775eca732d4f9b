"""Reads the cells of a delimited file or a workbook as text, before any column is known."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from xml.etree.ElementTree import Element

from peerage.services.ingest.readers import workbooks
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.errors import UnreadableError
from peerage.shared.errors import ValidationReport

Row = tuple[int, list[str]]  # the row's number as a spreadsheet shows it, and its cells

MOST_ROWS = 100_000_000
_LONGEST_LINE = 2**23  # bytes
_BLOCK = 2**13  # characters that are parsed in one go

_SPREADSHEET_NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"
_NOT_XML = re.compile(
    r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#x0*(?:[0-8bBcCeEfF]|1[0-9a-fA-F]);"
)
_EXCEL_HINT = re.compile(r'\A"?sep=."?(?=[\r\n])')
_NOT_A_TABLE = "is not a table; save it as CSV or xlsx"
_TOO_LONG_A_CELL = (
    f"has a cell of over {_LONGEST_LINE:,} characters, which is the limit; "
    "or a quotation mark is never closed"
)
_DELIMITERS = ",\t;|"
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

csv.field_size_limit(_LONGEST_LINE)


@dataclass(frozen=True)
class Grid:
    """One way to split a sheet into cells. A text file has a grid for each possible delimiter."""

    rows: Callable[[], Iterator[Row]]
    delimiter: str | None = None  # None in a workbook
    sheet: str = ""
    has_last_line_end: bool = True

    def readable_rows(self) -> Iterator[Row]:
        """Yields rows until one is unreadable. `Table.rows` reports that row."""
        with suppress(UnreadableError):
            yield from self.rows()


def sheets(file: FileContent, report: ValidationReport) -> dict[str, list[Grid]]:
    """Returns each sheet's candidate grids, keyed by the sheet's name in messages."""
    if is_binary_workbook(file.data):
        return _workbook_sheets(workbooks.read(file.data), file.name)
    if file.data.startswith(b"%PDF"):
        raise UnreadableError(_NOT_A_TABLE)
    # An XML workbook may be all one line.
    if b"Workbook" not in file.data[:6000].replace(b"\0", b""):
        _require_short_lines(file.data)
    return text_sheets(file.text(report), file.name)


def text_sheets(text: str, file: str) -> dict[str, list[Grid]]:
    """Returns the same as `sheets`, for a file that is already decoded."""
    if is_xml_workbook(text):
        return _workbook_sheets(_xml_workbook(text), file)
    if text.lstrip().startswith(("<?xml", "%PDF", "<!DOCTYPE", "<html")):
        raise UnreadableError(_NOT_A_TABLE)
    if text.count("\n") > MOST_ROWS:
        raise UnreadableError(f"has more than {MOST_ROWS:,} rows, which is the limit")
    utf8 = _EXCEL_HINT.sub("", text).rstrip("\x1a\0").encode()
    is_ended = utf8.endswith((b"\n", b"\r"))
    # A delimiter that the file lacks would only give its lines, as the comma then does too.
    delimiters = [each for each in _DELIMITERS if each == "," or each in text]
    return {file: [Grid(partial(_delimited_rows, utf8, d), d, "", is_ended) for d in delimiters]}


def _workbook_sheets(workbook: dict[str, list[Row]], file: str) -> dict[str, list[Grid]]:
    return {
        file if len(workbook) == 1 else f"{file}, sheet {name}": [Grid(rows.__iter__, sheet=name)]
        for name, rows in workbook.items()
    }


def is_binary_workbook(start: bytes) -> bool:
    return start.startswith(_WORKBOOK_MARKS)


def is_xml_workbook(text: str) -> bool:
    return text.lstrip().startswith("<") and _SPREADSHEET_NAMESPACE in text[:3000]


def parse_xml(text: str) -> Element:
    """Parses XML, refusing entities and dropping the illegal characters that platforms emit."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        return ElementTree.fromstring(_NOT_XML.sub("", text.lstrip()))
    except DefusedXmlException as error:
        raise UnreadableError("declares XML entities, which are unsafe; remove them") from error
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UnreadableError(f"is not valid XML, or is cut short: {error}") from error


def _xml_workbook(text: str) -> dict[str, list[Row]]:
    """Reads the sheets of Excel 2003's XML, which is what CMT's .xls files are."""
    namespace = f"{{{_SPREADSHEET_NAMESPACE}}}"
    workbook: dict[str, list[Row]] = {}

    def position(element: Element, after: int, most: int) -> int:
        index = element.get(f"{namespace}Index", str(after + 1))
        if not (index.isdecimal() and len(index) < 9 and after < int(index) <= most):
            raise UnreadableError(f"has a row or a cell at the impossible index {index[:20]}")
        return int(index)

    for sheet in parse_xml(text).iter(f"{namespace}Worksheet"):
        rows: list[Row] = []
        for row in sheet.iter(f"{namespace}Row"):
            cells: list[str] = []
            for cell in row.iterfind(f"{namespace}Cell"):
                cells += [""] * (position(cell, len(cells), 2**14) - len(cells) - 1)
                parts = cell.iterfind(f"{namespace}Data")
                cells.append("".join(piece for part in parts for piece in part.itertext()))
            rows.append((position(row, rows[-1][0] if rows else 0, MOST_ROWS), cells))
        workbook[sheet.get(f"{namespace}Name", str(len(workbook) + 1))] = rows
    return workbook


def _require_short_lines(data: bytes) -> None:
    half = _LONGEST_LINE // 2
    for start in range(0, len(data) - _LONGEST_LINE, half):
        if all(data.find(end, start, start + _LONGEST_LINE) < 0 for end in (b"\n", b"\r")):
            row = data.count(b"\n", 0, start) + 1
            raise UnreadableError(
                f"has a line of over {_LONGEST_LINE:,} bytes, which is the limit", row
            )


def _delimited_rows(utf8: bytes, delimiter: str) -> Iterator[Row]:
    return enumerate(chain.from_iterable(_blocks_of_rows(utf8, delimiter)), 1)


def _blocks_of_rows(utf8: bytes, delimiter: str) -> Iterator[list[list[str]]]:
    """Yields the rows. Parsing is strict, as an unclosed quote would swallow the rows after it."""
    source = io.TextIOWrapper(io.BytesIO(utf8), "utf-8", newline=None)
    parsed = partial(csv.reader, delimiter=delimiter, skipinitialspace=True, strict=True)
    unread: deque[str] = deque()
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := unread.popleft() if unread else source.readline():
            taken.append(line)
            yield line

    count = 0
    while block := source.readlines(_BLOCK):
        try:
            rows = list(parsed(block))
        except csv.Error:  # A stray quote, or a cell that goes on in the next block.
            unread.extend(block)
        else:
            count += len(rows)
            yield rows
        while unread:
            count += 1
            taken.clear()
            try:
                yield [next(parsed(lines()))]
            except csv.Error as error:
                if "field limit" in str(error):
                    raise UnreadableError(_TOO_LONG_A_CELL, count) from error
                yield [_split_with_stray_quotes(taken[0].rstrip("\n"), delimiter, count)]
                unread.extendleft(reversed(taken[1:]))


def _split_with_stray_quotes(line: str, delimiter: str, number: int) -> list[str]:
    """Splits one line that the strict parser refused, unless a quote in it is never closed."""
    if delimiter == "\t":  # Many programs write TSV with no quoting at all.
        return line.split("\t")
    if line.count('"') % 2:
        advice = 'If the file is cut short, download it again. Inside a cell, write ""'
        raise UnreadableError(f"a quotation mark is never closed. {advice}", number)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
