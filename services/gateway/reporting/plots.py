"""The geometry of plots. Templates draw them as inline SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from peerage.shared.api.histograms import Histogram

Point = tuple[float, float]

_MOST_POINTS = 1200


@dataclass(frozen=True)
class Bar:
    x: float  # all three from 0 to 1
    width: float
    height: float
    label: str


@dataclass(frozen=True)
class BarPlot:
    bars: list[Bar]
    ticks: list[tuple[float, str]]
    tallest: int
    marker: float | None = None


def histogram(data: Histogram, marker: float | None = None) -> BarPlot:
    """Lays out a histogram as bars, with a line at the value `marker`."""
    if not data.counts:
        return BarPlot([], [], 0)
    low, high = data.edges[0], data.edges[-1]
    labels = [f"{start:.3g} to {end:.3g}" for start, end in pairwise(data.edges)]
    shares = (0, 0.25, 0.5, 0.75, 1) if high > low else (0.5,)
    ticks = [(float(share), f"{low + share * (high - low):.3g}") for share in shares]
    position = (marker - low) / (high - low) if marker is not None and high > low else None
    return BarPlot(_bars(data.counts, labels), ticks, max(data.counts), position)


def tally(counts: Mapping[int, int]) -> BarPlot:
    """Lays out a bar for each whole number, as high as the number is frequent."""
    values = range(min(counts, default=0), max(counts, default=0) + 1)
    heights = [counts.get(value, 0) for value in values]
    ticks = [((index + 0.5) / len(values), str(value)) for index, value in enumerate(values)]
    bars = _bars(heights, [str(value) for value in values])
    return BarPlot(bars, ticks[:: 1 + len(ticks) // 15], max(heights))


@dataclass(frozen=True)
class PointPlot:
    """Points and lines, with coordinates from 0 to 1."""

    points: list[Point]
    lines: list[list[Point]]
    ticks: list[tuple[float, str]]
    range: tuple[str, str]
    marker: float | None = None


def top_scores(papers: Sequence[Sequence[float]]) -> PointPlot:
    """Lays out papers side by side, with a line through their best scores, the next, and so on."""
    ordered = sorted(papers, key=lambda scores: -scores[0])
    lines = [
        [((index + 0.5) / len(ordered), score) for index, score in enumerate(scores)]
        for scores in zip(*ordered, strict=False)
    ]
    return PointPlot(lines[0] if lines else [], lines, [], ("0", "1"))


def scatter(
    points: Sequence[Point], marker: float | None = None, *, diagonal: bool = False
) -> PointPlot:
    """Lays out a scatter plot.

    With `diagonal`, both axes are alike and the line of equality is drawn.
    """
    xs = [x for x, _ in points]
    ys = [y for _, y in points]
    left, width = _span(xs + ys if diagonal else xs)
    bottom, height = _span(xs + ys if diagonal else ys)
    shown = points[:: 1 + len(points) // _MOST_POINTS]
    return PointPlot(
        [((x - left) / width, (y - bottom) / height) for x, y in shown],
        [[(0, 0), (1, 1)]] if diagonal else [],
        [(share, f"{left + share * width:.3g}") for share in (0, 0.25, 0.5, 0.75, 1)],
        (f"{bottom:.3g}", f"{bottom + height:.3g}"),
        None if marker is None else (marker - left) / width,
    )


def _span(values: Sequence[float]) -> tuple[float, float]:
    """Returns the lowest value and the width of the range, which is 1 if it would be 0."""
    low = min(values, default=0)
    width = max(values, default=0) - low
    return low, width or 1


def _bars(counts: Sequence[int], labels: Sequence[str]) -> list[Bar]:
    width = 1 / len(counts)
    tallest = max(counts) or 1
    return [
        Bar(index * width, width, count / tallest, f"{label}: {count:,}")
        for index, (count, label) in enumerate(zip(counts, labels, strict=True))
    ]
