"""Says how and where each page's hidden text is hidden, and finds the text beyond its edges."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pymupdf

from peerage.services.ingest.pdfs.inspecting.lines import clean
from peerage.services.ingest.pdfs.inspection import HiddenText
from peerage.services.ingest.pdfs.pages import SeenPage
from peerage.services.ingest.pdfs.visibility import (
    UNREADABLE,
    Hidden,
    Span,
    is_pale,
    is_unpainted,
    word_count,
)
from peerage.shared.domain.findings import Box

_MOST_PAGES = 40  # with hidden text
_MOST_BOXES = 20
_LONGEST_TEXT = 1500  # characters
_FEWEST_WORDS = 3
_WORDS_IN_A_LINE = 5  # Shorter lines are labels.
_EAST_ASIAN = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_DRAW_OBJECT = re.compile(rb"/[^\s/\[\]()<>]+\s+Do\b")


def find(document: Any, pages: Sequence[SeenPage]) -> Iterator[HiddenText]:
    suspect = (
        (number, seen)
        for number, seen in enumerate(pages, 1)
        if seen.has_text_outside or sum(_words(h.text) for h in seen.hidden) >= _FEWEST_WORDS
    )
    # Small labels in many figures must not use up the pages that are looked at.
    ordered = sorted(suspect, key=lambda each: all(h.how == "small" for h in each[1].hidden))
    for number, seen in sorted(islice(ordered, _MOST_PAGES), key=lambda each: each[0]):
        yield from _on_page(document, number, seen)


def _on_page(document: Any, number: int, seen: SeenPage) -> Iterator[HiddenText]:
    page = document[number - 1]
    lines = [(_how(line), line.spans) for line in seen.hidden]
    if seen.has_text_outside:
        sheet = page.rect * page.derotation_matrix
        for row in _rows(page):
            if outside := [span for span in row if not sheet.intersects(span["bbox"])]:
                lines.append(("off_page", outside))
    if not lines:
        return
    images = [pymupdf.Rect(image["bbox"]) for image in _images_under_invisible(page, lines)]
    own_places = {_place(span) for row in _rows(_without_figures(page)) for span in row}
    groups = defaultdict(list)
    for how, spans in lines:
        is_on_image = how == "invisible" and any(i.intersects(spans[0]["bbox"]) for i in images)
        # A page with no text of its own is a whole page that some tool has wrapped as a graphic.
        is_included = bool(own_places) and own_places.isdisjoint(map(_place, spans))
        groups[how, is_on_image or is_included].append(spans)
    for (how, is_in_figure), rows in groups.items():
        texts = [clean(" ".join(span["text"] for span in row)) for row in rows]
        counts = list(map(_words, texts))
        if sum(counts) >= _FEWEST_WORDS:
            in_prose = sum(count for count in counts if count >= _WORDS_IN_A_LINE)
            text, boxes = " ".join(texts)[:_LONGEST_TEXT], list(map(_box, rows[:_MOST_BOXES]))
            yield HiddenText._make((how, text, in_prose, is_in_figure, number, boxes))


def _words(text: str) -> int:
    """Counts words. Two letters of a script without spaces are about one word."""
    return word_count(text) + (0 if text.isascii() else len(_EAST_ASIAN.findall(text)) // 2)


def _how(line: Hidden) -> str:
    span = max(line.spans, key=lambda span: len(span["text"]))
    if is_unpainted(span):
        return "invisible"
    if span["size"] < UNREADABLE:
        return "tiny"
    if is_pale(span):
        return "pale"
    return "small" if line.how == "small" else "covered"


def _images_under_invisible(page: Any, lines: Sequence[tuple[str, Any]]) -> list[dict[str, Any]]:
    """Returns a page's images if it has invisible text, which may be what OCR read in them."""
    return list(page.get_image_info()) if any(how == "invisible" for how, _ in lines) else []


def _rows(page: Any) -> list[list[Span]]:
    """Returns the spans of each line, on the page or off it."""
    content = page.get_textpage(clip=pymupdf.INFINITE_RECT(), flags=0).extractDICT()
    return [line["spans"] for block in content["blocks"] for line in block["lines"]]


def _without_figures(page: Any) -> Any:
    """Takes the included graphics out of a page, in memory, and returns the page."""
    document = page.parent
    for xref in page.get_contents():
        document.update_stream(xref, _DRAW_OBJECT.sub(b"", document.xref_stream(xref)), compress=0)
    return page


def _place(span: Span) -> tuple[int, str]:
    """Returns what identifies a span even if the edge of the page has cut it."""
    return round(span["origin"][1]), span["font"]


def _box(spans: Sequence[Span]) -> Box:
    lefts, tops, rights, bottoms = zip(*(span["bbox"] for span in spans), strict=True)
    return round(min(lefts)), round(min(tops)), round(max(rights)), round(max(bottoms))
