"""Carrying the columns that a chair added to a result table over to its next version."""

import csv
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from peerage.services.ingest.readers.headings import spelling
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.errors import listed, shown
from peerage.shared.files.spreadsheets import escape_formula, unescape_formula

# A table of the last release has none of these, so a chair may have added a column of that name.
_LABELS = "title", "name", "reviewer_names", "area_chair_names"

Key = tuple[str, ...]  # a paper's id, with a reviewer's in assignment.csv; or a finding's id


@dataclass(frozen=True)
class EarlierTable:
    """Every cell of a table as the chair left it, with the key of each row."""

    key_columns: Sequence[str]
    header: list[str]
    rows: list[tuple[Key, list[str]]]


def header_of(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return next(csv.reader(file))


def carry_over(earlier: EarlierTable, path: Path, own_columns: Collection[str] = ()) -> list[str]:
    """Appends the chair's columns to the newly written table at `path`. Returns lines to print.

    The first line names the columns. Each further line quotes the chair's entries in a row that the
    new table lacks. `own_columns` are the columns that peerage wrote last time: they are not the
    chair's, even if the new table lacks them.
    """
    header = header_of(path)
    own = set(map(spelling, (*header, *own_columns)))
    added = [at for at, name in enumerate(earlier.header) if spelling(name) not in own]
    labels = {spelling(name): header.index(name) for name in _LABELS if name in header}
    written = set(map(spelling, own_columns))
    alike = {
        at: labels[spelling(name)]
        for at, name in enumerate(earlier.header)
        if spelling(name) in labels.keys() - written
    }
    if not (added or alike):
        return []
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    key_at = [header.index(name) for name in earlier.key_columns]
    keys = [tuple(unescape_formula(row[at]) for at in key_at) for row in rows]
    resolvers = [IdResolver.of(key[n] for key in keys) for n in range(len(key_at))]
    entries = [
        (tuple(ids.spelling_of(name) for ids, name in zip(resolvers, given, strict=True)), cells)
        for given, cells in earlier.rows
    ]
    new = dict(zip(keys, rows, strict=True))
    for at, ours in alike.items():  # It is kept too, unless it says what the new column does.
        pairs = ((cells[at], new[key][ours]) for key, cells in entries if key in new)
        if any(unescape_formula(cell) not in ("", unescape_formula(now)) for cell, now in pairs):
            added.append(at)
    if not added:
        return []
    noun = "paper" if "paper" in earlier.key_columns else "finding"
    free, carried, left_over = set(keys), {}, []
    for key, cells in entries:
        if not any(values := [cells[at] for at in added]):
            continue
        if key in free:
            free.remove(key)
            carried[key] = values
        else:
            row = " on ".join(filter(None, [*key[1:], f"{noun} {key[0]}"]))
            lost = ", ".join(f"{earlier.header[at]}: {cells[at]}" for at in added if cells[at])
            left_over.append(f"The new {path.name} has no row for what you wrote of {row} ({lost})")
    names = [f"your {earlier.header[at]}" if at in alike else earlier.header[at] for at in added]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*header, *map(escape_formula, names)])
        for key, cells in zip(keys, rows, strict=True):
            writer.writerow([*cells, *map(escape_formula, carried.get(key, [""] * len(added)))])
    return [f"your own columns of {path.name}: {listed(map(shown, names))}", *left_over]
