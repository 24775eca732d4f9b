"""The title, abstract and body of a PDF."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import pymupdf

from peerage.shared.api.fields import storable

pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.mupdf_display_warnings(False)

_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
_ABSTRACT = re.compile(r"^\W*(?:Abstract|ABSTRACT)\b[\s.:—–-]*", re.MULTILINE)
_AFTER_ABSTRACT = re.compile(
    r"^(?:(?:1|I)\.?\s+[A-Z][^\n.]*$|(?:Introduction|INTRODUCTION)$|Key ?words|Index Terms)",
    re.MULTILINE,
)
_REFERENCES = re.compile(r"^[\d.\s]*(?:references|bibliography)$", re.MULTILINE | re.IGNORECASE)
_LONGEST_ABSTRACT = 3000


@dataclass(frozen=True)
class Extraction:
    title: str = ""
    abstract: str = ""
    body: str = ""
    pages: int = 0
    error: str | None = None


def extract(data: bytes) -> Extraction:
    """Never raises for a bad file: the result says what is wrong with it."""
    if b"%PDF" not in data[:1024]:
        return Extraction(error="is not a PDF" if data else "is empty")
    try:
        with pymupdf.open(stream=data, filetype="pdf") as document:
            if document.needs_pass:
                return Extraction(error="needs a password")
            pages = [page.get_text(flags=_FLAGS) for page in document]
            if not any(page.strip() for page in pages):
                return Extraction(pages=len(pages), error="has no text; it may be a scan")
            title = _title(document[0])
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase):
        return Extraction(error="is damaged")
    abstract, body = _split(_plain("\n".join(pages)))
    return Extraction(_one_line(_plain(title)), _one_line(abstract), _one_line(body), len(pages))


def _title(page: Any) -> str:
    """The lines in the largest type in the upper half of the page."""
    lines = [
        (max(span["size"] for span in line["spans"]), "".join(s["text"] for s in line["spans"]))
        for block in page.get_text("dict", flags=_FLAGS)["blocks"]
        for line in block["lines"]
        if line["spans"] and line["dir"][0] > 0.99 and line["bbox"][1] < page.rect.height / 2
    ]
    largest = max((size for size, text in lines if len(text.strip()) > 3), default=0)
    return "\n".join(text for size, text in lines if abs(size - largest) < 0.5)


def _split(text: str) -> tuple[str, str]:
    """The abstract, and what follows it up to the references."""
    abstract = ""
    if heading := _ABSTRACT.search(text, 0, 2 * _LONGEST_ABSTRACT):
        limit = heading.end() + _LONGEST_ABSTRACT
        following = _AFTER_ABSTRACT.search(text, heading.end(), limit)
        end = following.start() if following else limit
        abstract, text = text[heading.end() : end], text[end:]
    references = _REFERENCES.search(text, len(text) // 4)
    return abstract, text[: references.start()] if references else text


def _plain(text: str) -> str:
    """Without ligatures, and with words that were broken over two lines joined."""
    text = unicodedata.normalize("NFKC", storable(text))
    return re.sub(r"(?<=[^\W\d])[-\u00ad]\n(?=[a-z])", "", text)


def _one_line(text: str) -> str:
    return " ".join(text.split())
