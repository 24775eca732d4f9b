"""Draws a page of a PDF, with some places marked."""

from collections.abc import Sequence
from typing import Any

import pymupdf

from peerage.shared.domain.findings import Box

_WIDTH = 900  # pixels
_MOST_HEIGHT = 2700  # pixels
_PADDING = 2  # points around a marked place
_LEAST_SIDE = 8  # points; a mark around tiny text, or at the edge of the page, is this large
_MOST_MARKS = 200
_RED, _YELLOW = (0.85, 0.1, 0.1), (1, 0.8, 0)


def draw(data: bytes, number: int, boxes: Sequence[Box], phrases: Sequence[str]) -> bytes:
    """Returns a PNG of the page with this number, from 1, or nothing if it cannot be drawn."""
    try:
        with pymupdf.open(stream=data, filetype="pdf") as document:
            if document.needs_pass or not 1 <= number <= document.page_count:
                return b""
            return _picture(document[number - 1], boxes, phrases)
    except (RuntimeError, ValueError, IndexError, MemoryError, pymupdf.mupdf.FzErrorBase):
        return b""


def _picture(page: Any, boxes: Sequence[Box], phrases: Sequence[str]) -> bytes:
    """Marks a rendering and not the page, whose own drawing could otherwise hide the marks."""
    places = [pymupdf.Rect(box) for box in boxes]
    places += [place for phrase in phrases if phrase.strip() for place in page.search_for(phrase)]
    zoom = min(_WIDTH / page.rect.width, _MOST_HEIGHT / page.rect.height)
    scale = pymupdf.Matrix(zoom, zoom)
    image = page.get_pixmap(matrix=scale, colorspace=pymupdf.csRGB)
    with pymupdf.open() as marked:
        sheet = marked.new_page(width=image.width, height=image.height)
        sheet.insert_image(sheet.rect, pixmap=image)
        marks = sheet.new_shape()
        for place in places[:_MOST_MARKS]:
            marks.draw_rect(_on_page(place * page.rotation_matrix, page.rect) * scale)
            marks.finish(color=_RED, fill=_YELLOW, fill_opacity=0.25, width=2)
        marks.commit()
        return bytes(sheet.get_pixmap().tobytes("png"))


def _on_page(place: Any, page: Any) -> Any:
    """Pads a place. One that is off the page becomes a bar at the nearest edge."""
    left = min(max(place.x0 - _PADDING, 0), page.width - _LEAST_SIDE)
    top = min(max(place.y0 - _PADDING, 0), page.height - _LEAST_SIDE)
    right = min(max(place.x1 + _PADDING, left + _LEAST_SIDE), page.width)
    bottom = min(max(place.y1 + _PADDING, top + _LEAST_SIDE), page.height)
    return pymupdf.Rect(left, top, right, bottom)
