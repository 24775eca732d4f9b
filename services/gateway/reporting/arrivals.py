"""The plot of how many reviews were in on each day, against the deadline."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import datetime, timedelta

from peerage.services.gateway.reporting.plots import Axis, Plot

_DAY = timedelta(days=1)
_MOST_STEPS = 200


def by_day(times: Iterable[datetime], now: datetime) -> list[tuple[datetime, int]]:
    """Returns how many reviews were in at the same time of each day, from before the first."""
    if not (ordered := sorted(times)):
        return []
    days = (now - ordered[0]).days + 1
    moments = (now - back * _DAY for back in reversed(range(0, days + 1, 1 + days // _MOST_STEPS)))
    return [(moment, bisect_right(ordered, moment)) for moment in moments]


def plot(counts: list[tuple[datetime, int]], expected: int, due: datetime | None) -> Plot:
    """Lays out the counts as a line that rises towards the number that is `expected`."""
    origin = due or counts[-1][0]
    days = [(moment - origin) / _DAY for moment, _ in counts]
    title = "Days from the deadline" if due else "Days from today"
    across = Axis.around(title, [*days, 0], whole=True)
    up = Axis.around("Reviews", [0, expected, counts[-1][1]], whole=True)
    line = [(across.place(day), up.place(n)) for day, (_, n) in zip(days, counts, strict=True)]
    goal = [(0.0, up.place(expected)), (1.0, up.place(expected))]
    marker = across.place(0) if due else None
    return Plot(across, up, points=line, lines=[line, goal], marker=marker)
