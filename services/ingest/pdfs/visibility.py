"""Finds the text on a page that a reader cannot see.

A pale colour, or a shape in the same place, only makes text suspect. The rendered page decides,
because white text on a dark figure and the invisible text layer of a scan are both legitimate.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pymupdf

Span = dict[str, Any]

_TOO_SMALL = 4.5  # points
_ZOOM = 2
_MOST_PIXELS = 8_000_000
_LEAST_CONTRAST = 24  # of 255, in any one channel
_LIGHT = 200
_FAINT = 64  # alpha, out of 255
_PAINTED = 16 | 32  # MuPDF's flags for letters that are filled, or stroked
_SCAN = 0.5  # A page is a scan if images cover more than this share of it.
_FEWEST_COVERED_WORDS = 3  # Shorter text on a filled shape is a label, and not worth rendering.
# Figures have small or covered labels. A line of prose has at least this many words.
_WORDS_IN_A_LINE = {"unseen": 5, "small": 12}
_WORDS_WORTH_NAMING = {"unseen": 8, "small": 36}
UNREADABLE = 2  # points; no figure's label is this small


class Hidden(NamedTuple):
    text: str
    how: str  # "unseen", or "small"
    spans: Sequence[Span] = ()


def take_hidden(view: "View", content: dict[str, Any]) -> list[Hidden]:
    """Removes the hidden spans from a page's `extractDICT` content, and returns them."""
    hidden = []
    for block in content["blocks"]:
        for line in block["lines"]:
            largest = max((span["size"] for span in line["spans"]), default=0)
            shown: list[Span] = []
            own: list[Span] = []
            is_line_on_a_shape = view.is_split_on_a_shape(line)
            for span in line["spans"]:
                # A subscript is as legible as its line, unless it is far smaller.
                is_small = largest < _TOO_SMALL or span["size"] < UNREADABLE
                is_hidden = span["text"].strip() and (
                    is_small or view.hides(span, is_line_on_a_shape)
                )
                (own if is_hidden else shown).append(span)
            if own:
                line["spans"] = shown
                is_label = UNREADABLE <= largest < _TOO_SMALL
                text = " ".join(span["text"].strip() for span in own)
                hidden.append(Hidden(text, "small" if is_label else "unseen", own))
    return hidden


def prose_in(hidden: Iterable[Hidden]) -> str:
    """Returns the hidden lines that are prose, if there is enough to report the paper for."""
    lines: dict[str, list[str]] = {how: [] for how in _WORDS_IN_A_LINE}
    for text, how, _ in hidden:
        if word_count(text) >= _WORDS_IN_A_LINE[how]:
            lines[how].append(text)
    texts = {how: " ".join(own) for how, own in lines.items()}
    return " ".join(t for how, t in texts.items() if word_count(t) >= _WORDS_WORTH_NAMING[how])


def word_count(text: str) -> int:
    return sum(len(word) > 1 and word.strip(".,;:!?").isalpha() for word in text.split())


def is_unpainted(span: Span) -> bool:
    """Returns whether a span's letters are drawn with no ink, as those over a scan are."""
    return not span["char_flags"] & _PAINTED or not span["alpha"]


def is_pale(span: Span) -> bool:
    return _is_light(span["color"]) or bool(span["alpha"] < _FAINT)


@lru_cache(maxsize=256)
def _is_light(colour: int) -> bool:
    return bool(min(pymupdf.sRGB_to_rgb(colour & 0xFFFFFF)) > _LIGHT)


class View:
    """A page as a reader sees it. It is rendered only when a span is suspect."""

    def __init__(self, page: Any) -> None:
        self._page = page

    def hides(self, span: Span, is_line_on_a_shape: bool) -> bool:
        if is_unpainted(span):
            return not (self._is_a_scan and self._has_ink(span, None))
        if not (is_pale(span) or is_line_on_a_shape or self._is_on_a_shape(span)):
            return False
        return not self._has_ink(span, pymupdf.sRGB_to_rgb(span["color"] & 0xFFFFFF))

    def is_split_on_a_shape(self, line: dict[str, Any]) -> bool:
        """Returns whether a line on a shape has a span for each word, as with some fonts."""
        spans = line["spans"]
        is_split = len(spans) > 8 and spans[0]["text"].isalpha() and spans[1]["text"] == " "
        return is_split and self._is_on_a_shape(line | {"text": "".join(s["text"] for s in spans)})

    def has_text_outside(self) -> bool:
        """Returns whether any text reaches beyond the edges of the page."""
        _, _, width, height = self._page.rect * self._page.derotation_matrix
        return any(
            kind.endswith("text") and (min(left, top) < 0 or right > width or bottom > height)
            for kind, (left, top, right, bottom) in self._drawn
        )

    def _is_on_a_shape(self, span: Span) -> bool:
        if span["text"].count(" ") + 1 < _FEWEST_COVERED_WORDS or not len(boxes := self._shapes):
            return False
        left, top, right, bottom = span["bbox"]
        x, y = (left + right) / 2, (top + bottom) / 2
        is_across = (boxes[:, 0] <= x) & (x <= boxes[:, 2])
        return bool((is_across & (boxes[:, 1] <= y) & (y <= boxes[:, 3])).any())

    def _has_ink(self, span: Span, colour: tuple[int, ...] | None) -> bool:
        """Returns whether the rendered page has marks at a span's place that could be its text."""
        if not (pixels := self._pixels_in(span["bbox"])).size:
            return False
        background = np.median(pixels, axis=0)
        if colour is not None and np.abs(background - colour).max() < _LEAST_CONTRAST:
            return False
        left, top, right, bottom = span["bbox"]
        if colour is not None and bottom - top < 2 * span["size"] < right - left:
            # The letters of the lines above and below reach into the box of an upright span.
            inset = (bottom - top) / 4
            pixels = self._pixels_in((left, top + inset, right, bottom - inset))
        stands_out = np.abs(pixels - background).max(axis=1) >= _LEAST_CONTRAST
        return bool(stands_out.any())

    def _pixels_in(self, place: Sequence[float]) -> Any:
        box = (pymupdf.Rect(place) * self._page.rotation_matrix * self._zoom).irect
        area = self._pixels[max(box.y0, 0) : max(box.y1, 0), max(box.x0, 0) : max(box.x1, 0)]
        return area.reshape(-1, 3).astype(np.int16)

    @cached_property
    def _drawn(self) -> list[tuple[str, tuple[float, ...]]]:
        return list(self._page.get_bboxlog())

    @cached_property
    def _painted(self) -> list[tuple[str, tuple[float, ...]]]:
        kinds = "fill-path", "fill-image", "fill-imgmask", "fill-shade"
        return [(kind, box) for kind, box in self._drawn if kind in kinds]

    @cached_property
    def _shapes(self) -> Any:
        return np.array([box for _, box in self._painted]).reshape(-1, 4)

    @cached_property
    def _is_a_scan(self) -> bool:
        images = (pymupdf.Rect(box) for kind, box in self._painted if kind.startswith("fill-im"))
        return bool(sum(box.get_area() for box in images) > _SCAN * self._page.rect.get_area())

    @cached_property
    def _zoom(self) -> Any:
        zoom = min(_ZOOM, (_MOST_PIXELS / max(self._page.rect.get_area(), 1)) ** 0.5)
        return pymupdf.Matrix(zoom, zoom)

    @cached_property
    def _pixels(self) -> Any:
        image = self._page.get_pixmap(matrix=self._zoom, colorspace=pymupdf.csRGB)
        return np.frombuffer(image.samples, np.uint8).reshape(image.height, image.width, 3)
