"""Finds the abstract among a paper's first lines.

The abstract starts under its heading or, without a heading, at the first prose after the title. It
continues through paragraphs, columns and pages, skipping footnotes and authors, up to a heading or
a change of font.
"""

from collections.abc import Sequence
from statistics import median, median_low

from peerage.services.ingest.pdfs import layout, wording
from peerage.services.ingest.pdfs.layout import same_block, same_column, width
from peerage.services.ingest.pdfs.pages import TextBox

_MOST_WORDS = 600
_FEWEST_WORDS_WITHOUT_HEADING = 25
_LARGER = 0.4  # in points, like _SMALLER. The font sizes of justified lines differ by less.
_SMALLER = 0.6
_WIDE_GAP = 2.2  # times the font size
_LINES_IN_AN_ITEM = 8

Kept = dict[int, TextBox]  # The abstract's lines, by their positions among all lines.


def find(
    boxes: Sequence[TextBox], title: Sequence[TextBox], height: float
) -> tuple[list[str], int]:
    """Returns the abstract's lines, and the position of the first text box after them."""
    after_title = 1 + max(map(boxes.index, title), default=-1)
    lines, ends = layout.lines_of(boxes)
    first = sum(end <= after_title for end in ends)
    headings = (
        index
        for index, line in enumerate(lines)
        if wording.ABSTRACT_HEADING.match(line.text) and line not in title
    )
    heading = next(headings, None)
    if heading is None:
        kept = _without_heading(lines, first, height)
    elif any(_is_past_the_abstract(line) for line in lines[first:heading]):
        kept = _without_heading(lines, first, height) or _under_heading(lines, heading, height)
    else:
        kept = _under_heading(lines, heading, height)
    return [line.text for line in kept.values()], ends[max(kept)] if kept else after_title


def _is_past_the_abstract(line: TextBox) -> bool:
    return bool(wording.INTRODUCTION.match(line.text)) or line.text.startswith("ACM Reference")


def _under_heading(lines: Sequence[TextBox], index: int, height: float) -> Kept:
    heading = lines[index]
    if rest := wording.ABSTRACT_HEADING.sub("", heading.text, count=1):
        lines = [*lines[:index], heading._replace(text=rest), *lines[index + 1 :]]
        start = index
    else:
        below = (n for n in range(index + 1, len(lines)) if _is_under(lines[n], heading))
        start = next(below, index + 1)
    return _Reader(lines, start, heading, height).read() if start < len(lines) else {}


def _is_under(line: TextBox, heading: TextBox) -> bool:
    beside = abs(line.top - heading.top) < heading.size and line.left > heading.left
    under = line.right > heading.left and line.left < heading.right and line.top > heading.top
    return beside or under


def _without_heading(lines: Sequence[TextBox], first: int, height: float) -> Kept:
    """Returns the first prose on the first page, as many journals give the abstract no heading."""
    for index in range(first, len(lines) - 1):
        line = lines[index]
        if line.page or _is_past_the_abstract(line) or _is_first_section(line):
            break
        if not _opens_prose(lines, index):
            continue
        start = index
        while start > first and _is_justified_with(lines[start - 1], lines[start]):
            start -= 1
        if start > first and _is_inside_a_sentence(lines[start], lines[start - 1]):
            continue
        kept = _Reader(lines, start, lines[start], height).read()
        if _words(kept) > _MOST_WORDS:  # Nothing separates the abstract from the body.
            kept = dict(enumerate(layout.rest_of_block(lines, start), start))
        fills_its_line = width(line) > 0.75 * max(map(width, kept.values()))
        long_enough = _words(kept) >= _FEWEST_WORDS_WITHOUT_HEADING
        has_sentences = any("." in each.text for each in kept.values())
        if fills_its_line and long_enough and has_sentences and wording.is_prose([*kept.values()]):
            return kept
    return {}


def _is_first_section(line: TextBox) -> bool:
    """Returns whether a line is the first section's heading, and not "1 Fern Labs, Oslo"."""
    numbered = bool(wording.FIRST_SECTION.match(line.text))
    return numbered and "," not in line.text and not wording.is_address([line])


def _opens_prose(lines: Sequence[TextBox], index: int) -> bool:
    line, following = lines[index : index + 2]
    block_start = index
    while block_start and same_block(lines[block_start - 1], line):
        block_start -= 1
    labels = (wording.FOOTNOTE, wording.IMPRINT, wording.CAPTION, wording.INDEX_TERMS)
    return (
        wording.has_plain_words(line)
        and not wording.is_address([line])
        and not any(label.match(lines[n].text) for label in labels for n in (block_start, index))
        and width(line) > 0.75 * width(following)
        and abs(line.largest - following.largest) < 1.5
        and (same_block(line, following) or abs(following.top - line.bottom) < 1.5 * line.size)
    )


def _is_justified_with(line: TextBox, following: TextBox) -> bool:
    flush = (
        abs(line.right - following.right) < 2 and abs(line.left - following.left) < 2 * line.size
    )
    next_line = abs(following.top - line.bottom) < 0.7 * line.size
    return flush and next_line and not wording.is_address([line])


def _is_inside_a_sentence(line: TextBox, above: TextBox) -> bool:
    return line.text[0].islower() and same_block(line, above)


def _words(kept: Kept) -> int:
    return sum(len(line.text.split()) for line in kept.values())


class _Reader:
    """Follows an abstract from its first line to its last."""

    def __init__(self, lines: Sequence[TextBox], start: int, top: TextBox, height: float) -> None:
        self._lines = lines
        self._start = start
        self._top = top  # the abstract's heading, or else its first line
        self._height = height
        opening = lines[start : start + 3]
        opening = [line for line in opening if same_block(line, lines[start])]
        self._size = median(min(line.largest, line.size * 1.3) for line in opening)
        self._kept: Kept = {start: lines[start]}
        self._last = lines[start]
        self._footnote: TextBox | None = None

    def read(self) -> Kept:
        index = self._start + 1
        while index < len(self._lines) and _words(self._kept) <= _MOST_WORDS:
            line = self._lines[index]
            block = layout.rest_of_block(self._lines, index)
            if line.page > self._last.page + 1:
                break
            if self._is_outside(block):
                index += 1
            elif self._is_labelled_end(index):
                break
            elif same_block(line, self._last):
                if wording.ends_a_sentence(self._last) and self._is_closing_line(line):
                    break
                self._keep(index)
                index += 1
            elif self._is_aside(block, self._lines[index - 1]):
                index += len(block)
            elif self._is_heading(block) or self._starts_the_body(block):
                break
            else:
                self._keep(index)
                index += 1
        return self._kept

    def _keep(self, index: int) -> None:
        self._kept[index] = self._last = self._lines[index]

    def _is_outside(self, block: Sequence[TextBox]) -> bool:
        """Returns whether a block's first line is in the margin, or among the authors above."""
        line = block[0]
        if line.page != self._top.page or same_block(line, self._last):
            return False
        above = line.bottom < self._top.top + 1
        reads_on = wording.is_prose(block) and not any("@" in each.text for each in block)
        return line.right < self._lines[self._start].left or (above and not reads_on)

    def _is_labelled_end(self, index: int) -> bool:
        """Returns whether a line names what follows an abstract: keywords, or the first section."""
        line = self._lines[index]
        if same_block(line, self._last) and not wording.ends_a_sentence(self._last):
            return False
        if wording.INTRODUCTION.match(line.text) or wording.INDEX_TERMS.match(line.text):
            return True
        if not wording.FIRST_SECTION.match(line.text) or self._is_smaller([line]):
            return False
        following = self._lines[index + 1 : index + 1 + _LINES_IN_AN_ITEM]
        in_a_list = any(wording.SECOND_ITEM.match(item.text) for item in following)
        return not in_a_list or self._is_larger(line) or line.bold != self._is_bold()

    def _is_closing_line(self, line: TextBox) -> bool:
        """Returns whether a line ends the abstract, though no vertical space sets it apart."""
        heading = self._is_larger(line) and (line.bold or line.text.isupper())
        address = "@" in line.text and wording.is_address([line])
        return heading or address or bool(wording.IMPRINT.match(line.text))

    def _is_aside(self, block: Sequence[TextBox], previous: TextBox) -> bool:
        """Returns whether a block is a footnote, an address or a figure, which is skipped."""
        line = block[0]
        if self._footnote and line.page == self._footnote.page and line.top > self._footnote.top:
            return True
        self._footnote = None
        if wording.FOOTNOTE.match(line.text) or wording.IMPRINT.match(line.text):
            self._footnote = line
            return True
        ended = wording.ends_a_sentence(self._last)
        next_line = same_column(line, self._last) and self._gap(line, self._last) < 0.7
        if next_line and not ended:
            return False
        if self._is_smaller(block) or wording.CAPTION.match(line.text) or wording.is_address(block):
            return not self._is_heading(block)
        if ended or self._is_heading(block):
            return False
        if same_column(line, previous):
            return self._gap(line, previous) > 3 and not wording.is_prose(block)
        return self._is_larger(line)

    def _is_heading(self, block: Sequence[TextBox]) -> bool:
        line = block[0]
        if wording.PART.match(line.text) or self._is_smaller([line]):
            return False
        if self._is_larger(line) and (line.bold or line.text.isupper()):
            return True
        spaced = self._gap(line, self._last) > 1 and wording.has_a_word(line)
        if not (wording.ends_a_sentence(self._last) or spaced) or wording.ends_a_sentence(line):
            return False
        alone = width(line) < 0.85 * self._width()
        if line.bold and not self._is_bold():
            all_bold = all(each.bold and ". " not in each.text[5:] for each in block)
            return alone or (all_bold and not wording.ends_a_sentence(block[-1]))
        return alone and line.text.isupper() and wording.has_a_word(line)

    def _starts_the_body(self, block: Sequence[TextBox]) -> bool:
        """Returns whether a paragraph differs from the abstract in style, or is far from it."""
        line = block[0]
        if not wording.ends_a_sentence(self._last):
            return False
        if same_column(line, self._last):
            # TeX may stretch all vertical spaces in a column, including the one under the heading.
            under_heading = self._gap(self._lines[self._start], self._top)
            apart = self._gap(line, self._last) > max(_WIDE_GAP, under_heading)
        else:
            apart = self._last.bottom < self._height / 2  # The column had room for more.
        wider = median_low(map(width, block)) > self._width() + 2 * self._size
        lighter = self._is_bold() and not any(each.bold for each in block)
        several_lines = len(block) > 1 and len(self._kept) > 1
        return apart or self._is_larger(line) or (several_lines and wider) or lighter

    def _is_larger(self, line: TextBox) -> bool:
        size = line.largest if line.text.isupper() else line.size  # Small capitals mix sizes.
        return size > self._size + _LARGER

    def _is_smaller(self, lines: Sequence[TextBox]) -> bool:
        return max(line.largest for line in lines) < self._size - _SMALLER

    def _is_bold(self) -> bool:
        return sum(line.bold for line in self._kept.values()) > len(self._kept) / 2

    def _width(self) -> float:
        return max(map(width, self._kept.values()))

    def _gap(self, line: TextBox, above: TextBox) -> float:
        """Returns the vertical space between two lines, in units of the abstract's font size."""
        return (line.top - above.bottom) / self._size
