"""The geometry of plots, which templates draw as inline SVG. Bars and lines run from 0 to 1."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from peerage.shared.api.base import Histogram
from peerage.shared.api.decisions import DecisionsSummary
from peerage.shared.domain.names import fold
from peerage.shared.storage.database import Row

_MOST_POINTS = 1200
_ALWAYS_DRAWN = 600  # how many of the first points are drawn, however many follow
_MOST_LISTED = 200  # in the table under a plot
_MOST_STEPS = 6  # between an axis's ticks


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    marks: Sequence[float]

    @classmethod
    def around(cls, title: str, values: Sequence[float], *, whole: bool = False) -> "Axis":
        """Returns an axis that holds the values, with ticks and ends at round numbers."""
        low, high = min(values, default=0), max(values, default=1)
        reach = max(high - low, 1e-9 * max(abs(low), abs(high))) or 1
        power = 10.0 ** math.floor(math.log10(reach / _MOST_STEPS))
        step = next(n * power for n in (1, 2, 5, 10) if n * power * _MOST_STEPS >= reach)
        step = max(step, 1) if whole else step
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        return cls(title, first * step, last * step, [n * step for n in range(first, last + 1)])

    def place(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        return [(self.place(mark), f"{mark:,.12g}") for mark in self.marks]


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    height: float
    low: float  # the values that it counts
    high: float
    count: int
    link: str = ""  # the page that lists what it counts

    @property
    def span(self) -> str:
        return f"{self.low:.3g}" if self.low == self.high else f"{self.low:.3g} to {self.high:.3g}"


class Point(NamedTuple):
    """A point in the units of its axes, with the paper or the review that it stands for."""

    x: float
    y: float
    paper: str = ""
    reviewer: str = ""


@dataclass(frozen=True)
class Plot:
    across: Axis
    up: Axis
    bars: list[Bar] = field(default_factory=list)
    points: Sequence[Point] = ()  # the most important first
    lines: list[list[tuple[float, float]]] = field(default_factory=list)
    marker: float | None = None  # where a vertical line stands
    page_of_paper: Callable[[str], str] | None = None  # Without it, points are not links.

    @property
    def drawn_points(self) -> list[Point]:
        """All of the first points, and an even sample of the rest if there are too many."""
        first, rest = self.points[:_ALWAYS_DRAWN], self.points[_ALWAYS_DRAWN:]
        step = math.ceil(len(rest) / (_MOST_POINTS - _ALWAYS_DRAWN)) or 1
        return [*first, *rest[::step]]

    @property
    def listed_points(self) -> list[Point]:
        """The first points, from left to right, for the table under the plot."""
        return sorted(self.points[:_MOST_LISTED])

    def linked(self, page_of: Callable[[Bar], str]) -> "Plot":
        """Returns the plot with each bar leading to a page."""
        return replace(self, bars=[replace(bar, link=page_of(bar)) for bar in self.bars])


def histogram(data: Histogram, of: str, counted: str, marker: float | None = None) -> Plot:
    """Lays out a histogram as bars, with a line at the value `marker`."""
    ends = [*data.edges] if marker is None else [*data.edges, marker]
    is_one_value = len(set(ends)) == 1
    across = Axis.around(of, [ends[0] - 1, ends[0] + 1] if is_one_value else ends)
    up = Axis.around(counted, [0, *data.counts], whole=True)
    bars = [
        Bar(
            across.place(start),
            max(across.place(end) - across.place(start), 0.01),
            up.place(count),
            start,
            end,
            count,
        )
        for (start, end), count in zip(pairwise(data.edges), data.counts, strict=True)
    ]
    return Plot(across, up, bars, marker=None if marker is None else across.place(marker))


def tally(counts: Mapping[int, int], of: str, counted: str) -> Plot:
    """Lays out a bar for each whole number, as high as the number is frequent."""
    low, high = min(counts, default=0), max(counts, default=0)
    marks = [mark for mark in Axis.around(of, [low, high], whole=True).marks if low <= mark <= high]
    across = Axis(of, low - 0.5, high + 0.5, marks)
    up = Axis.around(counted, [0, *counts.values()], whole=True)
    width = 1 / (high - low + 1)
    bars = [
        Bar(across.place(value - 0.5), width, up.place(count), value, value, count)
        for value, count in counts.items()
    ]
    return Plot(across, up, bars)


def top_scores(papers: Sequence[Sequence[float]]) -> Plot:
    """Lays out papers side by side, with a line through their best scores, the next, and so on."""
    across = Axis.around("Papers, from the best served", [0, len(papers)], whole=True)
    ordered = sorted(papers, key=lambda scores: -scores[0])
    lines = [
        [(across.place(number), score) for number, score in enumerate(scores, 1)]
        for scores in zip(*ordered, strict=False)
    ]
    best = [Point(number, scores[0]) for number, scores in enumerate(ordered, 1)]
    return Plot(across, Axis.around("Score", [0, 1]), points=best, lines=lines)


def against_equality(points: Sequence[Point], across: str, up: str) -> Plot:
    """Lays out points on two axes that are alike, with the line on which both are equal."""
    values = [value for point in points for value in (point.x, point.y)]
    axes = Axis.around(across, values), Axis.around(up, values)
    return Plot(*axes, points=points, lines=[[(0, 0), (1, 1)]])


def chances(points: Sequence[Point], threshold: float | None) -> Plot:
    """Lays out each paper's chance of acceptance against its score index."""
    across, up = Axis.around("Score index", [0, 100]), Axis.around("Chance of acceptance", [0, 1])
    marker = None if threshold is None else across.place(threshold)
    return Plot(across, up, points=points, marker=marker)


def points_of_papers(papers: Iterable[Row], run: DecisionsSummary) -> list[Point]:
    """Returns each paper's score index and chance, starting nearest to its track's cut-off."""
    cut_offs = {pool.track and fold(pool.track): pool.threshold for pool in run.pools}
    common = cut_offs.get(None, run.threshold)

    def distance(paper: Row) -> float:
        cut_off = cut_offs.get(fold(paper.track), common)
        # If nothing is accepted, the cut-off lies above the highest index.
        return float(abs(paper.score_index - (100 if cut_off is None else cut_off)))

    nearest_first = sorted(papers, key=distance)
    return [Point(row.score_index, row.accept_probability, row.paper) for row in nearest_first]


def in_order_of(reviews: Iterable[Point], papers: Sequence[Point]) -> list[Point]:
    """Returns the reviews' points in the order of their papers' points."""
    places = {point.paper: place for place, point in enumerate(papers)}
    return sorted(reviews, key=lambda point: places.get(point.paper, len(places)))
