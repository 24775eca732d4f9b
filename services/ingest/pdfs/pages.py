"""Puts a document's text in reading order, without line numbers and running heads."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pymupdf

from peerage.services.ingest.pdfs import MOST_INSPECTED_PAGES
from peerage.services.ingest.pdfs.visibility import Hidden, View, take_hidden

_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP  # Ligatures are spelled out, and images are left alone.
_FRONT_PAGES = 2
_MARGIN = 0.12  # the share of a page's height, at the top and bottom, where running heads are
_OVERHANG = 0.08  # the share of its width by which a line may stick out, as an unbreakable URL does
_NUMBER_LINE = re.compile(r"^ *[0-9]{1,5} *$\n?", re.MULTILINE)
_LEADING_NUMBER = re.compile(r"\s*([0-9]{1,5})\s+")
_SUPERSCRIPT = 1  # This and _BOLD are flags of PyMuPDF's spans.
_BOLD = 16


class TextBox(NamedTuple):
    """A line of text or, on pages that need less detail, a whole block of lines."""

    left: float
    top: float
    right: float
    bottom: float
    text: str
    block: int
    page: int
    size: float = 0  # the font size of most of the line; 0 for a block
    largest: float = 0
    bold: bool = False


class SeenPage(NamedTuple):
    """What reading a page has found, which an inspection goes on from."""

    blocks: list[dict[str, Any]]  # MuPDF's blocks of lines, without the hidden spans
    hidden: list[Hidden]
    has_text_outside: bool


def read(document: Any, seen_pages: list[SeenPage] | None) -> tuple[list[TextBox], list[Hidden]]:
    """Returns the visible text boxes, without running heads, and the hidden text.

    Each page is also added to `seen_pages`, if that is a list.
    """
    pages, hidden = [], []
    for page in document:
        own, unseen = _text_boxes(page, seen_pages)
        pages.append((page.rect.height, _in_reading_order(own, page.rect.width)))
        hidden += unseen
    marginal = [
        {box: _without_numbers(box.text) for box in boxes if _in_margin(box, height)}
        for height, boxes in pages
    ]
    seen = Counter(text for in_margin in marginal for text in set(in_margin.values()))
    often = max(2, len(pages) // 4)
    largest = max((box.largest for box in pages[0][1]), default=0)
    return [
        box
        for (_, boxes), in_margin in zip(pages, marginal, strict=True)
        for box in boxes
        # A title can be in the margin, and be repeated as the running head.
        if box not in in_margin
        or seen[in_margin[box]] < often
        or (not box.page and box.largest == largest)
    ], hidden


def _in_margin(box: TextBox, height: float) -> bool:
    return box.bottom < _MARGIN * height or box.top > (1 - _MARGIN) * height


def _without_numbers(text: str) -> str:
    return " ".join(re.sub(r"[0-9]+", "", text).split())


def _text_boxes(page: Any, seen_pages: list[SeenPage] | None) -> tuple[list[TextBox], list[Hidden]]:
    """Returns a page's visible lines, or its blocks if those suffice, and its hidden text."""
    text = page.get_textpage(flags=_FLAGS)
    content = text.extractDICT()
    view = View(page)
    hidden = take_hidden(view, content)
    number = page.number
    if seen_pages is not None:
        kept = content["blocks"] if number < MOST_INSPECTED_PAGES else []
        seen_pages.append(SeenPage(kept, hidden, view.has_text_outside()))
    middle = page.rect.width / 2
    if number >= _FRONT_PAGES and not hidden:
        blocks = [TextBox(*block[:6], number) for block in text.extractBLOCKS()]  # type: ignore[call-arg]
        if not any(_needs_lines(block, middle) for block in blocks):
            bare = (
                block._replace(text=_NUMBER_LINE.sub("", block.text).rstrip()) for block in blocks
            )
            return [block for block in bare if block.text], []
    return _without_line_numbers(list(_lines(content, number))), hidden


def _needs_lines(block: TextBox, middle: float) -> bool:
    """Returns whether a block may mix both columns, or contain line numbers."""
    lines = block.text.count("\n")
    side_by_side = block.bottom - block.top < 8.5 * lines and len(block.text) > 8 * lines
    numbered = bool(_LEADING_NUMBER.match(block.text)) and len(block.text) > 30 * lines
    return (block.left < middle < block.right and side_by_side) or (numbered and lines > 2)


def _lines(page: dict[str, Any], number: int) -> Iterator[TextBox]:
    for block in page["blocks"]:
        for line in block["lines"]:
            spans = [span for span in line["spans"] if not _is_footnote_mark(span)]
            text = "".join([_without_footnote_mark(span) for span in line["spans"]]).strip()
            if text and line["dir"][0] > 0.99 and not (text.isdigit() and len(text) <= 5):
                main = max(spans, key=lambda span: len(span["text"]))
                largest = max([span["size"] for span in spans if span["text"].strip()])
                left, top, right, bottom = line["bbox"]
                looks = main["size"], largest, bool(main["flags"] & _BOLD)
                yield TextBox(left, top, right, bottom, text, block["number"], number, *looks)


def _is_footnote_mark(span: dict[str, Any]) -> bool:
    return bool(span["flags"] & _SUPERSCRIPT) and not span["text"].strip("*∗⋆†‡§¶, ")


def _without_footnote_mark(span: dict[str, Any]) -> str:
    """Returns a span's text. A footnote mark is dropped, except for any space after it."""
    text: str = span["text"]
    if _is_footnote_mark(span):
        return " " if text.endswith(" ") else ""
    return text


def _without_line_numbers(lines: list[TextBox]) -> list[TextBox]:
    """Removes line numbers that are so close to their lines that MuPDF joined them."""
    starts = [_LEADING_NUMBER.match(line.text) for line in lines]
    numbers = {int(start[1]) for start in starts if start}
    if sum(number + 1 in numbers for number in numbers) < max(4, len(lines) / 3):
        return lines
    return [
        line._replace(text=line.text[start.end() :]) if start else line
        for line, start in zip(lines, starts, strict=True)
    ]


def _in_reading_order(boxes: list[TextBox], width: float) -> list[TextBox]:
    """Sorts a page into horizontal bands, each read left column first.

    Any block that crosses the gutter between the columns ends a band.
    """
    gutter = min(
        (width * share for share in (0.5, 0.49, 0.51, 0.48, 0.52, 0.465, 0.535, 0.45, 0.55)),
        key=lambda x: sum([len(box.text) for box in boxes if box.left < x < box.right]),
    )
    # The parts of a formula come as separate lines, which are best left in their block's order.
    runs: dict[tuple[int, int], list[TextBox]] = {}
    wide = {box.block for box in boxes if _crosses(box, gutter)}
    for box in boxes:
        if box.block in wide:
            side = 0
        elif box.left < gutter:
            side = -1
        else:
            side = 1
        runs.setdefault((side, box.block), []).append(box)
    ordered: list[TextBox] = []
    right: list[TextBox] = []
    for (side, _), run in sorted(runs.items(), key=lambda item: round(item[1][0].top / 3)):
        if side == 0:
            ordered += right
            right = []
        if side > 0:
            right += run
        else:
            ordered += run
    return ordered + right


def _crosses(box: TextBox, gutter: float) -> bool:
    """Returns whether a text box spans both columns, and does not just stick out of the left."""
    return box.left < gutter < box.right - _OVERHANG * (box.right - box.left)
