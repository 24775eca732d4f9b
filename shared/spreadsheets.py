"""Writing CSV in which a user's text cannot become a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PLAIN_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def guarded(text: str) -> str:
    """With the apostrophe that tells a spreadsheet to show the rest as it is."""
    risky = text.startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(text)
    return f"'{text}" if risky else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def csv_chunks(
    header: Sequence[str] | None, rows: Iterable[Sequence[object]], delimiter: str = ","
) -> Iterator[bytes]:
    remaining = chain([header] if header else [], rows)
    while batch := list(islice(remaining, 10_000)):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(map(_cell, row) for row in batch)
        yield text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        value = "; ".join(value)
    return guarded(value) if isinstance(value, str) else value
