"""Writes CSV and xlsx files in which a user's text cannot become a formula."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from types import NoneType

SCORE_DECIMALS = 6  # so that the scores of a large assignment still add up to its total

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SIGNED_ID = re.compile(r"[-+][\w.+-]*(@[\w.-]+)?")
_PLAIN_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def escape_formula(text: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would otherwise take for a formula."""
    risky = text.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(text)
    return f"'{text}" if risky else text


def unescape_formula(cell: str) -> str:
    """Removes the apostrophe that `escape_formula` adds."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def rounded(value: float | None, decimals: int) -> float | None:
    """Rounds a number for a table. A very small number keeps three significant digits."""
    if not value or not math.isfinite(value):
        return value
    return round(value, max(decimals, 2 - math.floor(math.log10(abs(value)))))


def csv_chunks(
    header: Sequence[str] | None, rows: Iterable[Sequence[object]], delimiter: str = ","
) -> Iterator[bytes]:
    """Yields a table as CSV in UTF-8, some thousands of rows at a time."""
    remaining = chain([header] if header else [], rows)
    while batch := list(islice(remaining, 10_000)):
        text = io.StringIO()
        safe = batch if _is_plain(batch) else (map(_cell, row) for row in batch)
        csv.writer(text, delimiter=delimiter).writerows(safe)
        yield text.getvalue().encode()


def upload_bytes(
    header: Sequence[str] | None, rows: Iterable[Sequence[str]], delimiter: str = ","
) -> bytes:
    """Returns a table for another program to read, to which an apostrophe would be part of an id.

    So an id or an address that starts with a sign stays as it is, if it can call no function.
    """
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [cell if _SIGNED_ID.fullmatch(cell) else escape_formula(cell) for cell in row]
        for row in chain([header] if header else [], rows)
    )
    return text.getvalue().encode()


def workbook(sheets: Mapping[str, Iterable[Sequence[object]]]) -> bytes:
    """Returns an xlsx file with these sheets. The first row of each is its header."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            sheet.set_column(0, 30, 17)
            for number, row in enumerate(rows):
                for column, value in enumerate(row):
                    cell = "; ".join(value) if isinstance(value, list) else value
                    if isinstance(cell, str):
                        sheet.write_string(number, column, cell)
                    else:
                        sheet.write(number, column, cell)
    return file.getvalue()


def _is_plain(rows: Sequence[Sequence[object]]) -> bool:
    """Says whether `_cell` would change nothing. That is far quicker to tell for many at once."""
    cells = list(chain.from_iterable(rows))
    if not set(map(type, cells)) <= {str, int, float, NoneType}:
        return False
    return not any(type(cell) is str and cell.startswith(_FORMULA_STARTS) for cell in set(cells))


def _cell(value: object) -> object:
    if type(value) is str and not value.startswith(_FORMULA_STARTS):  # the usual case
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        value = "; ".join(value)
    if isinstance(value, dict):
        value = "; ".join(f"{name}: {answer}" for name, answer in value.items())
    return escape_formula(value) if isinstance(value, str) else value
