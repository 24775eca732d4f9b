"""A file that may be a platform's export, and how a format is told from its content."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element

from peerage.services.ingest.readers import grids, notes, tables
from peerage.services.ingest.readers.bundle import Member
from peerage.services.ingest.readers.grids import Grid
from peerage.services.ingest.readers.tables import Columns, Table
from peerage.shared.errors import ValidationReport

ANY_CELL = "[^\0]*"

_SUFFIXES = ("", ".csv", ".tsv", ".txt", ".xls", ".xlsx", ".xml")
_START = 2**18  # bytes that a format is told from


class Export:
    def __init__(self, member: Member, report: ValidationReport, *, ours: bool) -> None:
        """`ours`: it has the name of one of the conference folder's own tables."""
        self.member, self.name, self.ours, self._report = member, member.name, ours, report
        self.stem = tables.spelling(member.path.stem)

    @cached_property
    def start(self) -> str:
        content = self.member.content(_START)
        text = content.preview()
        if len(content.data) == _START:  # The last line is cut short.
            text = text.rpartition("\n")[0] or text
        return text.lstrip()

    @cached_property
    def headings(self) -> dict[str, list[set[str]]]:
        return {sheet: tables.headings(readings) for sheet, readings in self._start_sheets.items()}

    @cached_property
    def first_rows(self) -> list[list[str]]:
        """As if it had no header."""
        readings = next(iter(self._start_sheets.values()), None)
        rows = tables.first_rows(readings)[1] if readings else []
        return [[cell.strip() for cell in cells] for _, cells in rows]

    @property
    def xml_root(self) -> str | None:
        found = re.search(r"<(\w+)", self.start) if self.start.startswith("<") else None
        return found[1] if found else None

    def names(self, *columns: str) -> bool:
        """Whether it has one of these."""
        return any(not row.isdisjoint(columns) for sheet in self.headings.values() for row in sheet)

    def is_json_with(self, *keys: str) -> bool:
        return self.start.startswith(("{", "[")) and all(f'"{key}"' in self.start for key in keys)

    def tables(self, columns: Columns) -> list[Table]:
        having = {
            sheet: readings
            for sheet, readings in self._sheets.items()
            if has(self.headings[sheet], columns)
        }
        return tables.find(having, self.name, columns, self._report)

    def headless(self, *names: str) -> Table:
        return tables.headless(next(iter(self._sheets.values())), self.name, names, self._report)

    def ragged(self) -> list[grids.Row]:
        """Its rows, which may have any number of cells."""
        grid, _ = tables.first_rows(next(iter(self._sheets.values())))
        return [(number, [cell.strip() for cell in cells]) for number, cells in grid.rows()]

    def json(self) -> list[Any]:
        """The items of its arrays, and any other values."""
        values = (value for _, value in notes.json_values(self._text(), self.name, self._report))
        return [
            item for value in values for item in (value if isinstance(value, list) else [value])
        ]

    def xml(self) -> Element:
        return grids.parse_xml(self._text())

    def _text(self) -> str:
        return self.member.content().text(self._report)

    @cached_property
    def _sheets(self) -> dict[str, list[Grid]]:
        return grids.sheets(self.member.content(), self._report)

    @cached_property
    def _start_sheets(self) -> dict[str, list[Grid]]:
        if self.member.path.suffix.lower() not in _SUFFIXES:
            return {}
        if grids.is_binary_workbook(self.member.read(4)) or grids.is_xml_workbook(self.start):
            return self._sheets
        if self.start.startswith(("{", "[", "<", "%PDF", "PK")) or "\0" in self.start[:1000]:
            return {}
        return grids.text_sheets(self.start, self.name)


def has(headings: list[set[str]], columns: Columns, any_of: Sequence[str] = ()) -> bool:
    """Whether some row has all the required columns, and one of these."""
    named = (
        {*row, *(columns.synonyms[name] for name in row & columns.synonyms.keys())}
        for row in headings
    )
    return any(
        row.issuperset(columns.required) and (not any_of or not row.isdisjoint(any_of))
        for row in named
    )


@dataclass(frozen=True)
class Format:
    """`read` takes a Translation, and a table if the format has columns, or else the export."""

    name: str
    read: Callable[[Any, Any], None]
    columns: Columns | None = None
    marks: Sequence[str] = ()  # If it is named like one of our own tables, it needs one of these.
    test: Callable[[Export], object] = lambda _: True
    first: bool = False  # Others need what it says, so it is read before them.
    shares: bool = False  # It may be one sheet of a workbook whose others have other formats.

    def fits(self, export: Export) -> bool:
        marks = self.marks if export.ours else ()
        sheets = export.headings.values()
        if self.columns and not any(has(headings, self.columns, marks) for headings in sheets):
            return False
        return bool(self.test(export))


def columns(required: str, optional: str = "", **synonyms: str) -> Columns:
    return Columns(required.split(), optional.split(), synonyms, others=True)


def shaped(*cells: str, named: str = "") -> Callable[[Export], bool]:
    """A test for a file with no header: patterns for its first rows' cells, and for its name."""
    pattern = re.compile("\0".join(f"(?:{cell})" for cell in cells) + "\0*", re.IGNORECASE)

    def test(export: Export) -> bool:
        rows = export.first_rows[:3] if re.search(named, export.stem) else []
        return bool(rows) and all(pattern.fullmatch("\0".join(row)) for row in rows)

    return test
