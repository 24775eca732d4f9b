"""Reads a reviewer's publications from BibTeX, RIS, JSON or a table."""

import re
from collections.abc import Iterator
from typing import Any

from peerage.services.ingest.readers import bibtex, grids, notes, ris, tables
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.entries import checked
from peerage.services.ingest.readers.grids import Grid
from peerage.services.ingest.readers.headings import Columns, key_of
from peerage.services.ingest.readers.rows import Table
from peerage.shared.errors import Place, ValidationReport
from peerage.shared.notices import FileNotice
from peerage.shared.records.kinds import ARCHIVES, Entry

Publications = Iterator[tuple[Place, dict[str, Any]]]

_TITLES = ("article_title", "document_title", "item_title", "paper_title")
# One export may have several of a field's headings. The first that is filled gives the value.
_HEADINGS = {
    "abstract": ("abstract", "abstract_note", "summary"),
    "year": ("year", "publication_year", "pub_year", "date", "publication_date"),
    "authors": ("author_full_names", "authors", "author", "author_names"),
}
_COLUMNS = Columns(["title"], list(_HEADINGS), dict.fromkeys(_TITLES, "title"), others=True)
_NO_ABSTRACT = "[No abstract available]"  # Scopus's placeholder
_AUTHOR_NUMBER = re.compile(r" \(\d+\)")  # Scopus's author id, after a full name


def read(file: FileContent, reviewer: str, report: ValidationReport) -> list[Entry]:
    """Reads one file of a reviewer's publications, recognising its format from its content."""
    if grids.is_binary_workbook(file.data):
        publications = _from_table(grids.sheets(file, report), file.name, report)
    else:
        text = file.text(report)
        if text.lstrip().startswith(("{", "[")) or file.name.lower().endswith((".json", ".jsonl")):
            return notes.archive(text, file.name, reviewer, report)
        publications = _publications_in(text, file.name, report)
    entries = (
        checked(ARCHIVES, publication(reviewer, fields), place, report)
        for place, fields in publications
    )
    return [entry for entry in entries if entry]


def _publications_in(text: str, file: str, report: ValidationReport) -> Publications:
    # Concatenated files have byte-order marks in the middle.
    lines = re.sub(r"\r*\n|\r", "\n", text).replace("\ufeff", "")
    first_entry = bibtex.START.search(lines)
    first_record = ris.START.search(lines)
    if not grids.is_xml_workbook(text):
        if first_record and (not first_entry or first_record.start() < first_entry.start()):
            return ris.publications(lines, file, report)
        if first_entry:
            return bibtex.publications(lines, file, report)
    return _from_table(grids.text_sheets(text, file), file, report)


def publication(reviewer: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Returns an archive record's values, from a publication's fields in a file or a website."""
    given = {name: fields.get(name) for name in ("title", "abstract", "authors")}
    return given | {"reviewer": reviewer, "year": notes.year_in(fields.get("year"))}


def _from_table(sheets: dict[str, list[Grid]], file: str, report: ValidationReport) -> Publications:
    """Yields the publications in a table, as Google Scholar, Zotero or Scopus export it."""
    for table in tables.find(sheets, file, _COLUMNS, report):
        columns = {field: _columns_of(field, table, report) for field in _HEADINGS}
        for place, row in table.records():
            cells = {
                field: next((row[name] for name in names if row[name]), "")
                for field, names in columns.items()
            }
            fields = {
                "title": row["title"],
                "abstract": cells["abstract"].removeprefix(_NO_ABSTRACT),
                "year": cells["year"],
                "authors": _names(cells["authors"]),
            }
            yield place, fields


def _columns_of(field: str, table: Table, report: ValidationReport) -> list[str]:
    """Returns the columns that hold a field. If there are none, warns of similar headings."""
    spelled = {key_of(column): column for column in reversed(table.columns)}
    columns = [spelled[key] for key in map(key_of, _HEADINGS[field]) if key in spelled]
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
    """Distinguishes a list like "Edda Lund, Hal Berg" from one name like "van Berg, Hal B."."""
    if not all(" " in piece for piece in pieces):
        return False
    if len(pieces) != 2:
        return True
    first_has_initials, second_has_initials = (
        any(word.isupper() for word in piece.split()) for piece in pieces
    )
    return pieces[0][0].isupper() and (first_has_initials or not second_has_initials)
