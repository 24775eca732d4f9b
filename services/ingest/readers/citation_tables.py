"""Reads publications from a table, as Google Scholar, Zotero and the indexes export them."""

import re
from collections.abc import Iterator
from typing import Any

from peerage.services.ingest.readers import tables
from peerage.services.ingest.readers.grids import Grid
from peerage.shared.errors import Place, ValidationReport
from peerage.shared.notices import FileNotice

_TITLES = ("article_title", "document_title", "item_title", "paper_title")
# One export may have several of a field's headings. The first that is filled gives the value.
_HEADINGS = {
    "abstract": ("abstract", "abstract_note", "abstractnote", "summary"),
    "year": ("year", "publication_year", "pub_year", "date", "publication_date"),
    "authors": ("author_full_names", "authors", "author", "author(s)", "author_names"),
}
_COLUMNS = tables.Columns(["title"], list(_HEADINGS), dict.fromkeys(_TITLES, "title"), others=True)
_NO_ABSTRACT = "[No abstract available]"  # Scopus writes it.
_AUTHOR_NUMBER = re.compile(r" \(\d+\)")  # Scopus adds it to a full name.


def publications(
    sheets: dict[str, list[Grid]], file: str, report: ValidationReport
) -> Iterator[tuple[Place, dict[str, Any]]]:
    """Yields each row's place and fields."""
    for table in tables.find(sheets, file, _COLUMNS, report):
        columns = {field: _columns_of(field, table, report) for field in _HEADINGS}
        for place, row in table.records():
            cells = {
                field: next((row[name] for name in names if row[name]), "")
                for field, names in columns.items()
            }
            publication = {
                "title": row["title"],
                "abstract": cells["abstract"].removeprefix(_NO_ABSTRACT),
                "year": cells["year"],
                "authors": _names(cells["authors"]),
            }
            yield place, publication


def _columns_of(field: str, table: tables.Table, report: ValidationReport) -> list[str]:
    """Returns the columns that give a field. If none does, it warns of those that seem to."""
    spelled = {tables.spelling(column): column for column in table.columns}
    columns = [spelled[heading] for heading in _HEADINGS[field] if heading in spelled]
    alike = [column for name, column in spelled.items() if field.removesuffix("s") in name]
    for column in () if columns else alike:
        report.note(FileNotice.COLUMNS_MISNAMED(file=table.file, column=column, field=field))
    return columns


def _names(cell: str) -> list[str]:
    """Splits a cell at semicolons, at "and", and at commas that stand between whole names."""
    cell = _AUTHOR_NUMBER.sub("", cell)
    if re.search(r"[;\n]", cell):
        return [name.strip() for name in re.split(r"[;\n]", cell) if name.strip()]
    names = []
    for part in re.split(r",? (?:and|AND|&) ", " ".join(cell.split())):
        pieces = [piece.strip() for piece in part.split(",") if piece.strip(" .…")]
        names += pieces if _are_whole_names(pieces) else [part.strip()]
    return names


def _are_whole_names(pieces: list[str]) -> bool:
    """Tells "Edda Lund, Hal Berg" from single names, such as "van Berg, Hal B."."""
    if not all(" " in piece for piece in pieces):
        return False
    if len(pieces) != 2:
        return True
    first_has_initials, second_has_initials = (
        any(word.isupper() for word in piece.split()) for piece in pieces
    )
    return pieces[0][0].isupper() and (first_has_initials or not second_has_initials)
