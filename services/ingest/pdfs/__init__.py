"""Extracts the title, abstract and body of a PDF, inspects a submission, and draws a page."""

from typing import NamedTuple

MOST_INSPECTED_PAGES = 200  # Later pages are only searched for hidden text.


class Extraction(NamedTuple):
    """The result of reading a PDF. It is defined here so that using it needs no PyMuPDF."""

    title: str = ""
    abstract: str = ""
    body: str = ""
    pages: int = 0
    error: str | None = None
    hidden_text: str = ""  # the start of any prose that a reader cannot see
