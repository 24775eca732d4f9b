"""Reads a PDF's title, abstract and body with PyMuPDF."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import pymupdf

from peerage.services.ingest.pdfs import Extraction, abstracts, pages, titles, visibility

pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.mupdf_display_warnings(False)

MOST_PAGES = 2000

_LONGEST_EXCERPT = 500

_REFERENCES = re.compile(
    r"^[\dIVX. ]*(?:r ?eferences?(?: and notes| cited)?|bibliography|"
    r"(?:literature|works) cited)[.:]?$",
    re.MULTILINE | re.IGNORECASE,
)
_HYPHENATED = re.compile(r"[-\u00ad\u2010]\n(?=(\w+))")
_LAST_WORD = re.compile(r"[\w-]*$")
# TeX used to set an accent as a character of its own, before its letter.
_ACCENTS = dict(zip("¨´ˆ˜ˇ˘˚˝", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a\u030b", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}]) ?([A-Za-z\u0131])")


def extract(data: bytes, seen_pages: list[pages.SeenPage] | None = None) -> Extraction:
    """Returns a PDF's text. A bad file raises nothing: the result says what is wrong with it.

    Give a list as `seen_pages` to collect what an inspection needs.
    """
    if b"%PDF" not in data[:1024]:
        return Extraction(error="is not a PDF" if data else "is empty")
    cut_short = b"%%EOF" not in data[-65536:]
    try:
        with pymupdf.open(stream=data, filetype="pdf") as document:
            if document.needs_pass:
                return Extraction(error="is encrypted, and needs a password")
            extraction = _read(document, seen_pages)
            cut_short = document.is_repaired and b"%%EOF" not in data[-1024:]
    except (RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase):
        extraction = Extraction(error="is damaged")
    if cut_short:
        error = "is cut short" if extraction.error else "is cut short; its start was read"
        return extraction._replace(error=error)
    return extraction


def _read(document: Any, seen_pages: list[pages.SeenPage] | None) -> Extraction:
    count = document.page_count
    if count > MOST_PAGES:
        return Extraction(pages=count, error=f"has {count:,} pages; the limit is {MOST_PAGES:,}")
    boxes, hidden = pages.read(document, seen_pages)
    hidden_text = visibility.prose_in(hidden)[:_LONGEST_EXCERPT]
    whole = "\n".join(box.text for box in boxes)
    if not whole.strip():
        return Extraction(
            pages=count, error="has no text; it may be a scan", hidden_text=hidden_text
        )
    sample = whole[:3000]
    if sum(map(str.isalpha, sample)) < 0.3 * len(sample):
        return Extraction(pages=count, error="has fonts that do not say which letters they show")

    height = document[0].rect.height
    title = titles.find(boxes, height, document.metadata.get("title") or "")
    abstract, end = abstracts.find(boxes, title, height)
    body = "\n".join(box.text for box in boxes[end:])
    headings = [heading.start() for heading in _REFERENCES.finditer(body)]
    # An early "References" heading is in a table of contents, unless it is the only one.
    cut = next(
        (position for position in headings if position > len(body) // 5),
        headings[-1] if headings else None,
    )
    return Extraction(
        one_line([line.text for line in title], whole).rstrip("*∗⋆†‡ "),
        one_line(abstract, whole),
        one_line([body[:cut]], whole),
        count,
        hidden_text=hidden_text,
    )


def one_line(lines: Iterable[str], whole: str) -> str:
    """Joins lines into normalised text, rejoining the words that a line break split.

    A hyphen stays if the word also occurs with it in the `whole` text.
    """
    text = "\n".join(lines)

    def rejoin(broken: re.Match[str]) -> str:
        before = _LAST_WORD.search(text, max(0, broken.start() - 30), broken.start())
        start = before[0] if before else ""
        end = broken[1]
        compound = "-" in start or f"{start}-{end}" in whole
        one_word = start.isalpha() and end[0].isupper() == start[-1].isupper()
        return "" if one_word and not compound else "-"

    joined = _HYPHENATED.sub(rejoin, text).replace("\u00ad", "")
    joined = _LOOSE_ACCENT.sub(
        lambda match: match[2].replace("\u0131", "i") + _ACCENTS[match[1]], joined
    )
    return " ".join(unicodedata.normalize("NFKC", joined).split())
