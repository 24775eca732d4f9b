"""Reads a reviewer's publications from BibTeX, RIS, JSON or a table."""

import re
from collections.abc import Iterator
from typing import Any

from peerage.services.ingest.readers import bibtex, citation_tables, grids, notes, ris
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.entries import checked
from peerage.shared.errors import Place, ValidationReport
from peerage.shared.records.kinds import ARCHIVES, Entry

Publications = Iterator[tuple[Place, dict[str, Any]]]


def read(file: FileContent, reviewer: str, report: ValidationReport) -> list[Entry]:
    """Reads a reviewer's publications from BibTeX, RIS, JSON or a table. The content decides."""
    if grids.is_binary_workbook(file.data):
        publications = citation_tables.publications(grids.sheets(file, report), file.name, report)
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
    # A byte-order mark is left inside where files were joined.
    lines = re.sub(r"\r*\n|\r", "\n", text).replace("\ufeff", "")
    first_entry = bibtex.START.search(lines)
    first_record = ris.START.search(lines)
    if not grids.is_xml_workbook(text):
        if first_record and (not first_entry or first_record.start() < first_entry.start()):
            return ris.publications(lines, file, report)
        if first_entry:
            return bibtex.publications(lines, file, report)
    return citation_tables.publications(grids.text_sheets(text, file), file, report)


def publication(reviewer: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Returns the values of an archive's record, from the fields that a source gave."""
    given = {name: fields.get(name) for name in ("title", "abstract", "authors")}
    return given | {"reviewer": reviewer, "year": notes.year_in(fields.get("year"))}
