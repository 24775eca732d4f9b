"""What was read from a PDF."""

from typing import NamedTuple


class Extraction(NamedTuple):
    title: str = ""
    abstract: str = ""
    body: str = ""
    pages: int = 0
    error: str | None = None
