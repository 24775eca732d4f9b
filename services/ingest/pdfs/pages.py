"""Puts a document's text in reading order, without line numbers and running heads."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pymupdf

from peerage.services.ingest.pdfs.visibility import Hidden, take_hidden

_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP  # Ligatures are spelled out, and images are left alone.
_FRONT_PAGES = 2
_MARGIN = 0.12  # of a page's height, where running heads are
_OVERHANG = 0.08  # of a line's width, as where a web address could not be broken
_NUMBER_LINE = re.compile(r"^ *[0-9]{1,5} *$\n?", re.MULTILINE)
_LEADING_NUMBER = re.compile(r"\s*([0-9]{1,5})\s+")
_SUPERSCRIPT = 1  # These two are flags of PyMuPDF's spans.
_BOLD = 16


class Piece(NamedTuple):
    """A line of text or, where nothing calls for that detail, a whole block of lines."""

    left: float
    top: float
    right: float
    bottom: float
    text: str
    block: int
    page: int
    size: float = 0  # of most of a line's letters
    largest: float = 0
    bold: bool = False


def read(document: Any) -> tuple[list[Piece], list[Hidden]]:
    """Returns the pieces that a reader sees, without running heads; and the text that is hidden."""
    pages, hidden = [], []
    for page in document:
        own, unseen = _pieces(page)
        pages.append((page.rect.height, _in_reading_order(own, page.rect.width)))
        hidden += unseen
    marginal = [
        {piece: _without_numbers(piece.text) for piece in pieces if _in_margin(piece, height)}
        for height, pieces in pages
    ]
    seen = Counter(text for in_margin in marginal for text in set(in_margin.values()))
    often = max(2, len(pages) // 4)
    largest = max((piece.largest for piece in pages[0][1]), default=0)
    return [
        piece
        for (_, pieces), in_margin in zip(pages, marginal, strict=True)
        for piece in pieces
        # A title can stand in the margin, and be the running head as well.
        if piece not in in_margin
        or seen[in_margin[piece]] < often
        or (not piece.page and piece.largest == largest)
    ], hidden


def _in_margin(piece: Piece, height: float) -> bool:
    return piece.bottom < _MARGIN * height or piece.top > (1 - _MARGIN) * height


def _without_numbers(text: str) -> str:
    return " ".join(re.sub(r"[0-9]+", "", text).split())


def _pieces(page: Any) -> tuple[list[Piece], list[Hidden]]:
    """Returns a page's visible lines, or its blocks where they will do; and its hidden text."""
    text = page.get_textpage(flags=_FLAGS)
    content = text.extractDICT()
    hidden = take_hidden(page, content)
    number = page.number
    middle = page.rect.width / 2
    if number >= _FRONT_PAGES and not hidden:
        blocks = [Piece(*block[:6], number) for block in text.extractBLOCKS()]  # type: ignore[call-arg]
        if not any(_needs_lines(block, middle) for block in blocks):
            bare = (
                block._replace(text=_NUMBER_LINE.sub("", block.text).rstrip()) for block in blocks
            )
            return [block for block in bare if block.text], []
    return _without_line_numbers(list(_lines(content, number))), hidden


def _needs_lines(block: Piece, middle: float) -> bool:
    """Returns whether a block may hold lines of both columns, or lines with their numbers."""
    lines = block.text.count("\n")
    side_by_side = block.bottom - block.top < 8.5 * lines and len(block.text) > 8 * lines
    numbered = bool(_LEADING_NUMBER.match(block.text)) and len(block.text) > 30 * lines
    return (block.left < middle < block.right and side_by_side) or (numbered and lines > 2)


def _lines(page: dict[str, Any], number: int) -> Iterator[Piece]:
    for block in page["blocks"]:
        for line in block["lines"]:
            spans = [span for span in line["spans"] if not _is_footnote_mark(span)]
            text = "".join([_without_footnote_mark(span) for span in line["spans"]]).strip()
            if text and line["dir"][0] > 0.99 and not (text.isdigit() and len(text) <= 5):
                main = max(spans, key=lambda span: len(span["text"]))
                largest = max([span["size"] for span in spans if span["text"].strip()])
                left, top, right, bottom = line["bbox"]
                looks = main["size"], largest, bool(main["flags"] & _BOLD)
                yield Piece(left, top, right, bottom, text, block["number"], number, *looks)


def _is_footnote_mark(span: dict[str, Any]) -> bool:
    return bool(span["flags"] & _SUPERSCRIPT) and not span["text"].strip("*∗⋆†‡§¶, ")


def _without_footnote_mark(span: dict[str, Any]) -> str:
    """Returns a span's text. Of a footnote's mark, only the space after it is left."""
    text: str = span["text"]
    if _is_footnote_mark(span):
        return " " if text.endswith(" ") else ""
    return text


def _without_line_numbers(lines: list[Piece]) -> list[Piece]:
    """Removes the line numbers that are set so close to their lines as to be part of them."""
    starts = [_LEADING_NUMBER.match(line.text) for line in lines]
    numbers = {int(start[1]) for start in starts if start}
    if sum(number + 1 in numbers for number in numbers) < max(4, len(lines) / 3):
        return lines
    return [
        line._replace(text=line.text[start.end() :]) if start else line
        for line, start in zip(lines, starts, strict=True)
    ]


def _in_reading_order(pieces: list[Piece], width: float) -> list[Piece]:
    """Sorts a page into bands, each with its left column first.

    Whatever crosses the gutter between the columns ends a band.
    """
    gutter = min(
        (width * share for share in (0.5, 0.49, 0.51, 0.48, 0.52, 0.465, 0.535, 0.45, 0.55)),
        key=lambda x: sum([len(piece.text) for piece in pieces if piece.left < x < piece.right]),
    )
    # The parts of a formula come as lines of their own, which are best left in their block's order.
    runs: dict[tuple[int, int], list[Piece]] = {}
    wide = {piece.block for piece in pieces if _crosses(piece, gutter)}
    for piece in pieces:
        if piece.block in wide:
            side = 0
        elif piece.left < gutter:
            side = -1
        else:
            side = 1
        runs.setdefault((side, piece.block), []).append(piece)
    ordered: list[Piece] = []
    right: list[Piece] = []
    for (side, _), run in sorted(runs.items(), key=lambda item: round(item[1][0].top / 3)):
        if side == 0:
            ordered += right
            right = []
        if side > 0:
            right += run
        else:
            ordered += run
    return ordered + right


def _crosses(piece: Piece, gutter: float) -> bool:
    """Returns whether a piece spans both columns. One that only juts out of the left does not."""
    return piece.left < gutter < piece.right - _OVERHANG * (piece.right - piece.left)
