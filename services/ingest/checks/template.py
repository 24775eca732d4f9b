"""Learns a conference's template: the layout that most of its papers have."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from peerage.services.ingest.pdfs.inspection import Layout, PageLayout

FEWEST_PAPERS = 5  # that must agree, for a learned template to be trusted

_ALIKE = 0.025  # Two papers agree if their line lengths, type sizes and leadings are this close.
_MOST_CANDIDATES = 30
_SECOND_TEMPLATE = 0.25  # A layout that this share of the papers have may be allowed too.


class Measures(NamedTuple):
    """A paper's usual measures, in points."""

    columns: int
    line_length: float
    type_size: float
    leading: float
    height: float

    @classmethod
    def of(cls, layout: Layout) -> "Measures":
        """Figures shorten a page's text and its lines, so those two are of the fuller pages."""
        pages = layout.pages
        return cls(
            layout.columns,
            _upper_quartile([page.line_length for page in pages]),
            statistics.median(page.type_size for page in pages),
            statistics.median(page.leading for page in pages),
            _block_height(pages),
        )


def _block_height(pages: Sequence[PageLayout]) -> float:
    by_height = sorted(pages, key=lambda page: page.height)
    if len(pages) > 4:
        return by_height[-2].height  # One page may be overfull.
    # A short paper may have no full page: its first shows the bottom, and its last the top.
    _, top, _, bottom = by_height[-1].box
    above = top - min(page.box[1] for page in pages)
    below = max(page.box[3] for page in pages) - bottom
    return by_height[-1].height + above + below


class Template(NamedTuple):
    measures: Measures
    page_size: tuple[float, float]
    heading_space: float | None
    is_from_word_processor: bool
    paper_count: int  # how many papers have it
    is_named: bool  # The chair has named a paper that has it.
    is_trusted: bool  # It was named, or a clear majority of enough papers has it.
    second_layout: frozenset[str]  # the papers that share another common layout


def of(layouts: Mapping[str, Layout], named: str | None) -> Template | None:
    """Returns the named paper's template if it has a layout, or else the commonest."""
    if not layouts:
        return None
    papers = np.array(sorted(layouts))
    table = np.array([Measures.of(layouts[paper]) for paper in papers])  # papers by measures
    is_named = named in layouts
    if is_named:
        own = papers == named
        agrees = _agree(table, table[own][0])
    else:
        own = agrees = _largest_group(table)
    columns, _, size, leading, _ = np.median(table[own], axis=0)
    # A short or ragged paper does not fill its text block, but others with its layout do.
    length, height = (max(_upper_quartile(table[m, i]) for m in (own, agrees)) for i in (1, 4))
    if is_named:
        # Others may fill the block by a line or two more; a taller block is another layout.
        pages = layouts[str(named)].pages
        tallest = max(_block_height(pages), *(page.height for page in pages))
        height = min(max(height, tallest), tallest + 2 * leading)
    typical = [layouts[paper] for paper in papers[own]]
    spaces = [layout.heading_space for layout in typical if layout.heading_space]
    second = papers[~agrees][_largest_group(table[~agrees])] if not agrees.all() else papers[:0]
    is_common = len(second) >= max(FEWEST_PAPERS, _SECOND_TEMPLATE * len(papers))
    count = int(agrees.sum())
    return Template(
        Measures(int(columns), float(length), float(size), float(leading), float(height)),
        Counter((each.page_width, each.page_height) for each in typical).most_common(1)[0][0],
        statistics.median(spaces) if spaces else None,
        2 * sum(layout.is_from_word_processor for layout in typical) > len(typical),
        count,
        is_named,
        is_named or (count >= FEWEST_PAPERS and 2 * count > len(papers)),
        frozenset(map(str, second)) if is_common and not is_named else frozenset(),
    )


def _largest_group(table: np.ndarray) -> np.ndarray:
    """Returns which rows agree with the row that the most rows agree with."""
    rounded = Counter(map(tuple, np.round(table[:, :4] * (1, 0.5, 5, 5)) / (1, 0.5, 5, 5)))
    groups = (_agree(table, np.array(row)) for row, _ in rounded.most_common(_MOST_CANDIDATES))
    return max(groups, key=lambda group: int(group.sum()))


def _agree(table: np.ndarray, row: np.ndarray) -> np.ndarray:
    return np.asarray((np.abs(table[:, :4] - row[:4]) <= _ALIKE * row[:4]).all(axis=1))


def _upper_quartile(values: Sequence[float] | np.ndarray) -> float:
    return float(sorted(values)[3 * len(values) // 4])
