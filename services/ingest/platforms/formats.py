"""An uploaded file that may be a platform's export, and the formats it is matched against."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

from peerage.services.ingest.readers import grids, notes, tables
from peerage.services.ingest.readers.grids import Grid
from peerage.services.ingest.readers.headings import Columns, key_of, spelling
from peerage.services.ingest.readers.rows import Table
from peerage.services.ingest.readers.zips import UploadedFile
from peerage.shared.errors import ValidationReport

ANY_CELL = "[^\0]*"

_TABLE_SUFFIXES = ("", ".csv", ".tsv", ".txt", ".xls", ".xlsx", ".xml")
_STRAY_ZEROS = 3  # Some programs leave a zero byte after a text.
_START_BYTES = 2**18  # A format is recognised from this much of a file.


class ExportedFile:
    """A file that may be a platform's export. Its properties read only the start of the file."""

    def __init__(
        self, file: UploadedFile, report: ValidationReport, *, has_standard_name: bool
    ) -> None:
        self.file = file
        self.name = file.name
        self.stem = spelling(file.path.stem)
        # Whether it is named like a conference folder's table, such as papers.csv.
        self.has_standard_name = has_standard_name
        self.report = report
        self._sheets_read: set[str] = set()

    @cached_property
    def start(self) -> str:
        """The first lines, decoded loosely: good only for recognising the format."""
        content = self.file.content(_START_BYTES)
        text = content.preview()
        if len(content.data) == _START_BYTES:  # The last line is cut short.
            text = text.rpartition("\n")[0] or text
        return text.lstrip()

    @cached_property
    def headings(self) -> dict[str, list[set[str]]]:
        """For each sheet, the normalised cells of each row that could be its header."""
        return {
            sheet: tables.headings(sheet_grids) for sheet, sheet_grids in self._start_sheets.items()
        }

    @property
    def header_rows(self) -> list[set[str]]:
        """The possible header rows of all the sheets."""
        return [row for sheet in self.headings.values() for row in sheet]

    @cached_property
    def first_rows(self) -> list[list[str]]:
        """The cells of the first rows, read as if the file had no header."""
        sheet_grids = next(iter(self._start_sheets.values()), None)
        rows = tables.first_rows(sheet_grids)[1] if sheet_grids else []
        return [[cell.strip() for cell in cells] for _, cells in rows]

    @property
    def xml_root(self) -> str | None:
        tag = re.search(r"<(\w+)", self.start) if self.start.startswith("<") else None
        return tag[1] if tag else None

    def has_column(self, *columns: str) -> bool:
        """Returns whether any possible header row has at least one of these columns."""
        return any(_has_any(row, columns) for row in self.header_rows)

    def is_json_with(self, *keys: str) -> bool:
        """Returns whether the file is JSON, and its start has all the keys."""
        return self.start.startswith(("{", "[")) and all(f'"{key}"' in self.start for key in keys)

    def tables(self, columns: Columns) -> list[Table]:
        """Returns a table for each sheet that has the required columns."""
        columns = columns.with_mapping(self.file.columns)
        matching_sheets = {
            sheet: sheet_grids
            for sheet, sheet_grids in self._sheets.items()
            if _has_columns(self.headings[sheet], columns)
        }
        self._sheets_read.update(matching_sheets)
        return tables.find(matching_sheets, self.name, columns, self.report)

    def headless(self, *names: str) -> Table:
        """Returns the file as a table with no header, whose first columns are `names`."""
        return tables.headless(self._first_sheet(), self.name, names, self.report)

    def ragged(self) -> list[grids.Row]:
        """Returns all the rows, which may have any number of cells."""
        grid, _ = tables.first_rows(self._first_sheet())
        return [(number, [cell.strip() for cell in cells]) for number, cells in grid.rows()]

    def json(self) -> list[Any]:
        """Returns the items of the file's JSON arrays, and any other values in it."""
        values = (value for _, value in notes.json_values(self._text(), self.name, self.report))
        return [
            item for value in values for item in (value if isinstance(value, list) else [value])
        ]

    def xml(self) -> Element:
        return grids.parse_xml(self._text())

    def unread_sheets(self) -> list[str]:
        """Returns the non-empty sheets that were not read, if any other sheet was."""
        return [
            sheet
            for sheet, rows in self.headings.items()
            if rows and self._sheets_read and sheet not in self._sheets_read
        ]

    def _first_sheet(self) -> list[Grid]:
        name, sheet_grids = next(iter(self._sheets.items()))
        self._sheets_read.add(name)
        return sheet_grids

    def _text(self) -> str:
        return self.file.content().text(self.report)

    @cached_property
    def _sheets(self) -> dict[str, list[Grid]]:
        return grids.sheets(self.file.content(), self.report)

    @cached_property
    def _start_sheets(self) -> dict[str, list[Grid]]:
        if self.file.path.suffix.lower() not in _TABLE_SUFFIXES:
            return {}
        if grids.is_binary_workbook(self.file.read(4)) or grids.is_xml_workbook(self.start):
            return self._sheets
        is_binary = self.start.count("\0", 0, 1000) > _STRAY_ZEROS
        if self.start.startswith(("{", "[", "<", "%PDF", "PK")) or is_binary:
            return {}
        return grids.text_sheets(self.start, self.name)


def _has_columns(headings: list[set[str]], columns: Columns, any_of: Sequence[str] = ()) -> bool:
    """Returns whether some row has all the required columns, and one of `any_of` if given."""
    return any(
        not columns.missing_from(columns.meanings_of(row).values())
        and (not any_of or _has_any(row, any_of))
        for row in headings
    )


def _has_any(row: set[str], columns: Sequence[str]) -> bool:
    return not set(map(key_of, row)).isdisjoint(map(key_of, columns))


@dataclass(frozen=True)
class Format:
    """One kind of exported file: how to recognise it, and how to read it.

    A file fits if it has the `columns` and passes the `test`. `read` is given the Translation, and
    then a Table if the format has `columns`, or otherwise the ExportedFile.
    """

    name: str
    read: Callable[[Any, Any], None]
    columns: Columns | None = None
    marks: Sequence[str] = ()  # A file with a standard name needs one of these columns too.
    test: Callable[[ExportedFile], object] = lambda _: True
    read_first: bool = False  # Other formats depend on its records.
    combines: bool = False  # It may share a workbook with sheets of other formats.

    def fits(self, export: ExportedFile) -> bool:
        marks = self.marks if export.has_standard_name else ()
        rows = export.header_rows
        wanted = self.columns and self.columns.with_mapping(export.file.columns)
        if wanted and not _has_columns(rows, wanted, marks):
            return False
        return bool(self.test(export))


def columns(
    required: str, optional: str = "", used: str = "", redundant: str = "", **synonyms: str
) -> Columns:
    """Returns a format's columns, from names separated by spaces.

    Other columns are kept too, but reported as not used unless their heading matches `used`. Those
    that are `redundant` repeat what other files say, and get no notice.
    """
    return Columns(required.split(), optional.split(), synonyms, True, used, redundant)


def headerless(*cells: str, named: str = "") -> Callable[[ExportedFile], bool]:
    """Returns a test that recognises a headerless file by patterns for its cells and name."""
    pattern = re.compile("\0".join(f"(?:{cell})" for cell in cells) + "\0*", re.IGNORECASE)

    def test(export: ExportedFile) -> bool:
        rows = export.first_rows[:3] if re.search(named, export.stem) else []
        return bool(rows) and all(pattern.fullmatch("\0".join(row)) for row in rows)

    return test
