"""The result of reading a PDF, apart from the reader so that it needs no PyMuPDF."""

from typing import NamedTuple


class Extraction(NamedTuple):
    title: str = ""
    abstract: str = ""
    body: str = ""
    pages: int = 0
    error: str | None = None
    hidden_text: str = ""  # the start of any prose that a reader cannot see
