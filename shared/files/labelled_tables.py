"""Adding titles and names to a result table that has the ids of papers and people."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from peerage.shared.errors import listed
from peerage.shared.files.spreadsheets import csv_chunks

Lookup = Callable[[str], str | None]  # from an id to a title or a name, if it has one

# By the heading of a column of ids: the heading of the column that is added for it.
_TITLES = {"paper": "title", "papers": "titles"}
_NAMES = {
    "reviewer": "name",
    "reviewers": "names",
    "people": "names",
    "area_chairs": "area_chair_names",
}
COLUMNS_OF_LISTS = "papers", "reviewers", "people", "area_chairs"

_MOST_IN_A_CELL = 50  # A spreadsheet's cell holds 32,767 characters.


def as_csv(
    header: Sequence[str], rows: Iterable[Sequence[Any]], title_of: Lookup, name_of: Lookup
) -> Iterator[bytes]:
    """Yields a table as CSV, with the titles and names that it lacks as its last columns."""
    added = {
        label: (header.index(column), lookup)
        for labels, lookup in ((_TITLES, title_of), (_NAMES, name_of))
        for column, label in labels.items()
        if column in header and label not in header
    }
    return csv_chunks(
        [*header, *added],
        ([*row, *(_label(row[at], lookup) for at, lookup in added.values())] for row in rows),
    )


def _label(ids: str | Sequence[str] | None, lookup: Lookup) -> str | None:
    """Returns the label of one id, or the labels of a list, in which an unknown id stays an id."""
    if ids is None or isinstance(ids, str):
        return ids and lookup(ids)
    return listed((lookup(each) or each for each in ids), _MOST_IN_A_CELL, "; ")
