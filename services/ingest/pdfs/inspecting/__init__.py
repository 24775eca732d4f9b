"""Inspects a submission's PDF, from the pages that reading it has collected."""

from collections.abc import Sequence

import pymupdf

from peerage.services.ingest.pdfs import MOST_INSPECTED_PAGES, Extraction
from peerage.services.ingest.pdfs.inspecting import (
    clues,
    headings,
    hidden,
    lines,
    measures,
    reference_list,
)
from peerage.services.ingest.pdfs.inspection import Inspection, packed
from peerage.services.ingest.pdfs.pages import SeenPage


def inspect(data: bytes, reading: Extraction, pages: Sequence[SeenPage]) -> Inspection:
    has_text = bool(reading.title or reading.abstract or reading.body)
    inspection = Inspection(reading.pages, reading.error, bool(reading.error) and not has_text)
    if not (pages and reading.pages):
        return inspection
    with pymupdf.open(stream=data, filetype="pdf") as document:
        if has_text and (text := lines.of(pages)):
            found = headings.find(text)
            listed = reference_list.find(text, found)
            prose = [*text.lines[: listed.start], *text.lines[listed.end :]]
            with_text = {line.page for line in text.lines}
            inspection = inspection._replace(
                pages_without_text=min(len(pages), MOST_INSPECTED_PAGES) - len(with_text),
                layout=measures.measure(document, text, found, listed.start),
                headings=tuple(
                    heading._replace(starts_references=index == listed.start)
                    for index, heading in found.items()
                ),
                clues=tuple(clues.find(document, prose, reading.title)),
                packed_references=packed(listed.references),
                packed_names=packed(clues.names_by_page(prose)),
            )
        # This comes last, as it takes the figures out of the document's pages.
        return inspection._replace(hidden=tuple(hidden.find(document, pages)))
