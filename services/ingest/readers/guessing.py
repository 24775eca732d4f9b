"""Guesses what the columns of a table hold, when their headings do not tell.

A guess is only ever offered to the user. Nothing is read by it.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from peerage.services.ingest.readers.headings import Columns, by_position, key_of
from peerage.shared.errors import UntoldTable

_ROWS_SHOWN, _COLUMNS_SHOWN, _CHARACTERS_SHOWN = 6, 60, 80
_SHORTEST_TELLING_WORD = 4  # letters

_ADDRESS = re.compile(r"\S+@\S+")
_ID = re.compile(r"[\w.#-]{0,20}\d[\w.-]{0,20}")
_NAME = re.compile(r"(?:[^\W\d_][^\s\d@/:]* ){1,3}[^\W\d_][^\s\d@/:]*")
_NO_HEADING = re.compile(r"[-+\d.,]+|.*(?:@|://).*")
_WORD_OF_A_HEADING = re.compile("name|mail|title|paper|review|affil|author|who|your", re.IGNORECASE)
_INSTITUTION = re.compile(r".*(univ|institu|college|school|\blab|research).*", re.IGNORECASE)
# What cells of each look may hold. The first column that the table still lacks is guessed.
_LOOKS = (
    (_ADDRESS, ("email", "reviewer", "authors")),
    (_ID, ("id", "paper", "reviewer", "score", "bid", "expertise")),
    (_NAME, ("name", "reviewer")),
    (re.compile(r"\S+(?: \S+){2,30}"), ("title",)),
    (re.compile(r"\w+(?: \w+){0,2}"), ("reviewer", "bid")),
)


def untold(file: str, rows: Sequence[Sequence[str]], columns: Columns | None) -> UntoldTable:
    """Returns a table's first rows, with a guess at each of its columns if its kind is known."""
    by_column = list(zip_longest(*rows, fillvalue=""))[:_COLUMNS_SHOWN]
    by_column = [tuple(cell.strip() for cell in cells) for cells in by_column]
    first = [cells[0] for cells in by_column]
    is_named = columns is not None and any(columns.named_in(first))
    has_header = is_named or not _is_a_record(first, by_column)
    shown = [[cell[:_CHARACTERS_SHOWN] for cell in row] for row in zip(*by_column, strict=True)]
    return UntoldTable(
        file=file,
        table=columns.kind if columns else "",
        has_header=has_header,
        rows=[first if has_header else shown[0], *shown[1:_ROWS_SHOWN]],
        columns=_guessed(by_column, columns, has_header) if columns else [""] * len(first),
    )


def flags_for(table: UntoldTable, columns: Columns) -> str:
    """Returns the command line's options for the guesses, or "" if they would not be enough."""
    headings = [
        (table.has_header and heading) or by_position(at)
        for at, heading in enumerate(table.rows[0])
    ]
    guesses = zip(headings, table.columns, columns.named_in(headings), strict=True)
    options = (f"{heading}={name}" for heading, name, known in guesses if name and not known)
    flags = " ".join(f"--column {shlex.quote(option)}" for option in options)
    return "" if columns.missing_from(table.columns) else flags


def may_be_ids(cells: Sequence[str]) -> bool:
    """Returns whether a column's cells are short, have digits, and all differ."""
    return bool(cells) and len(set(cells)) == len(cells) and all(map(_ID.fullmatch, cells))


def _is_a_record(first: Sequence[str], by_column: Sequence[Sequence[str]]) -> bool:
    """Returns whether a first row is data: it has a number, an address, or a name above others."""
    if any(map(_NO_HEADING.fullmatch, first)):
        return True
    is_of_names = any(
        all(map(_NAME.fullmatch, filter(None, cells))) for cells in by_column if cells[0]
    )
    return is_of_names and not any(map(_WORD_OF_A_HEADING.search, first))


def _guessed(by_column: list[tuple[str, ...]], columns: Columns, has_header: bool) -> list[str]:
    """Names the columns by their headings, then by words in those, and then by their cells."""
    headings = [cells[0] if has_header else "" for cells in by_column]
    bodies = [[cell for cell in cells[has_header:] if cell] for cells in by_column]
    names = [name or "" for name in columns.named_in(headings)]
    wanted = [*columns.required, *columns.optional]
    by_words = [_by_words(heading, columns) for heading in headings]
    for candidates in (by_words, list(map(_by_look, bodies))):
        for at, own in enumerate(candidates):
            if not names[at]:
                names[at] = next((n for n in own if n in wanted and n not in names), "")
    return names


def _by_words(heading: str, columns: Columns) -> Iterator[str]:
    """Yields the columns whose name or synonym is a part of a heading, the longest first."""
    known = {name: name for name in (*columns.required, *columns.optional)} | {**columns.synonyms}
    for word in sorted(known, key=len, reverse=True):
        if len(word) >= _SHORTEST_TELLING_WORD and key_of(word) in key_of(heading):
            yield known[word]


def _by_look(cells: Sequence[str]) -> Iterator[str]:
    if 2 * sum(map(bool, map(_INSTITUTION.fullmatch, cells))) > len(cells):
        yield "institution"
    for look, names in _LOOKS:
        if cells and all(map(look.fullmatch, cells)):
            yield from (name for name in names if name != "id" or may_be_ids(cells))
