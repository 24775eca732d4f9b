"""Reads a reviewer's publications from BibTeX, RIS or a table, as Google Scholar exports them."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from peerage.services.ingest.readers import grids, notes, tables
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.entries import checked
from peerage.services.ingest.readers.grids import Grid
from peerage.services.ingest.readers.tables import Columns
from peerage.shared.errors import Place, ValidationReport
from peerage.shared.records.kinds import ARCHIVES, Entry

Publications = Iterator[tuple[Place, dict[str, Any]]]

_BIBTEX = re.compile(r"^\s*@\w+\s*[{(]", re.MULTILINE)
_RIS_LINE = re.compile(r"^([A-Z][A-Z0-9])  - ?(.*)$", re.MULTILINE)
_RIS_FIELDS = {
    "TI": "title",
    "T1": "title",
    "AB": "abstract",
    "N2": "abstract",
    "PY": "year",
    "Y1": "year",
}
_COLUMNS = Columns(["title"], ["abstract", "year", "authors"], {"author": "authors"}, others=True)

for _library in ("bibtexparser", "pylatexenc"):  # They would log the text that they stumble on.
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def read(file: FileContent, reviewer: str, report: ValidationReport) -> list[Entry]:
    """Reads a reviewer's publications from BibTeX, RIS, JSON or a table. The content decides."""
    if grids.is_binary_workbook(file.data):
        publications = _table_rows(grids.sheets(file, report), file.name, report)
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
    lines = re.sub(r"\r*\n|\r", "\n", text)
    if _BIBTEX.search(lines) and not grids.is_xml_workbook(text):
        return _bibtex(lines, file, report)
    if lines.lstrip().startswith("TY  -"):
        return _ris(lines, file)
    return _table_rows(grids.text_sheets(text, file), file, report)


def _table_rows(sheets: dict[str, list[Grid]], file: str, report: ValidationReport) -> Publications:
    for table in tables.find(sheets, file, _COLUMNS, report):
        yield from table.records()


def publication(reviewer: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Returns the values of an archive's record, from the fields that a source gave."""
    given = {name: fields.get(name) for name in ("title", "abstract", "authors")}
    return given | {"reviewer": reviewer, "year": notes.year_in(fields.get("year"))}


def _bibtex(text: str, file: str, report: ValidationReport) -> Publications:
    import bibtexparser

    library = bibtexparser.parse_string(text)
    entries = list(library.entries)
    for block in library.failed_blocks:
        # A key or a field that is repeated is common, and does no harm.
        if hasattr(readable := getattr(block, "ignore_error_block", None), "fields"):
            entries.append(readable)
        else:
            place = Place(file, (block.start_line or 0) + 1)
            report.fault(place, None, "is not valid BibTeX; check its braces and commas")
    for entry in entries:
        raw = {field.key.lower(): str(field.value).strip('"') for field in entry.fields}
        fields: dict[str, Any] = {
            name: _without_latex(raw.get(name, "")) for name in ("title", "abstract")
        }
        names = re.split(r"\s+and\s+", raw.get("author", ""))
        fields["authors"] = [
            name for name in map(_without_latex, names) if name not in ("", "others")
        ]
        yield (
            Place(file, (entry.start_line or 0) + 1),
            fields | {"year": raw.get("year") or raw.get("date")},
        )


def _without_latex(latex: str) -> str:
    """Returns LaTeX as one line of plain text."""
    from pylatexenc.latex2text import LatexNodes2Text

    if "\\" in latex or "$" in latex:
        with suppress(Exception):  # It has many ways to fail on broken LaTeX, which then stays.
            latex = LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", latex))
    return " ".join(re.sub("[{}]", "", latex).split())


def _ris(text: str, file: str) -> Publications:
    for number, record in enumerate(re.split(r"^ER  -", text, flags=re.MULTILINE), 1):
        if lines := _RIS_LINE.findall(record):
            fields = {_RIS_FIELDS[tag]: value for tag, value in lines if tag in _RIS_FIELDS}
            authors = [value for tag, value in lines if tag in ("AU", "A1")]
            yield Place(f"{file}, item {number}"), fields | {"authors": authors}
