"""The geometry of plots, with coordinates from 0 to 1. Templates draw them as inline SVG."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from peerage.shared.api.base import Histogram

Point = tuple[float, float]

_MOST_POINTS = 1200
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


@dataclass(frozen=True)
class Plot:
    across: Axis
    up: Axis
    bars: list[Bar] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    lines: list[list[Point]] = field(default_factory=list)
    marker: float | None = None  # where a vertical line stands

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
    return Plot(across, Axis.around("Score", [0, 1]), points=lines[0] if lines else [], lines=lines)


def against_equality(points: Sequence[Point], across: str, up: str) -> Plot:
    """Lays out points on two axes that are alike, with the line on which both are equal."""
    values = [value for point in points for value in point]
    axes = Axis.around(across, values), Axis.around(up, values)
    return Plot(*axes, points=_placed(points, *axes), lines=[[(0, 0), (1, 1)]])


def chances(points: Sequence[Point], threshold: float | None) -> Plot:
    """Lays out each paper's chance of acceptance against its score index."""
    across, up = Axis.around("Score index", [0, 100]), Axis.around("Chance of acceptance", [0, 1])
    marker = None if threshold is None else across.place(threshold)
    return Plot(across, up, points=_placed(points, across, up), marker=marker)


def _placed(points: Sequence[Point], across: Axis, up: Axis) -> list[Point]:
    return [(across.place(x), up.place(y)) for x, y in points[:: 1 + len(points) // _MOST_POINTS]]
