"""The plot of how many reviews were in by each day, against the deadline."""

import math
from bisect import bisect_right
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from peerage.services.gateway.reporting.plots import Axis, Bar, Plot
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.records import calendar, pairs
from peerage.shared.records.participants import participants_of
from peerage.shared.storage.database import Tx

CAPTION = "The reviews that peerage had by each day, against all that are expected"

_DAY = timedelta(days=1)
_MOST_BARS = 60


def of_papers(
    tx: Tx, viewer: Viewer, owed: int, only: Collection[str] | None = None
) -> Plot | None:
    """Returns the plot for these papers or all, or None if they have no review yet."""
    scope = viewer.scope
    shown = set(participants_of(tx, scope).papers if only is None else only) - viewer.screen.hidden
    written, came = pairs.reviewed_and_kept(tx, scope), calendar.arrivals(tx, scope).items()
    times = [moment for pair, moment in came if pair[0] in shown and pair in written]
    due = calendar.calendar_of(tx, scope).by_role.get("reviewer")
    return plot(times, len(times) + owed, due, datetime.now(UTC)) if times else None


def plot(times: Collection[datetime], expected: int, due: datetime | None, now: datetime) -> Plot:
    """Lays out a bar for each day up to today, and a line at the number that is `expected`."""
    origin = due or now
    arrived = sorted(math.ceil((min(moment, now) - origin) / _DAY) for moment in times)
    today = math.ceil((now - origin) / _DAY)
    step = 1 + (today - arrived[0]) // _MOST_BARS
    days = range(today, arrived[0] - 1, -step)[::-1]
    title = "Days from the deadline" if due else "Days from today"
    across = Axis.around(title, [min(days[0] - step, today - 7), today, 0], whole=True)
    up = Axis.around("Reviews", [0, expected, len(arrived)], whole=True)
    width = step / (across.high - across.low)
    counts = {day: bisect_right(arrived, day) for day in days}
    bars = [Bar(across.place(d - step), width, up.place(n), d, d, n) for d, n in counts.items()]
    goal = [(0.0, up.place(expected)), (1.0, up.place(expected))]
    return Plot(across, up, bars, lines=[goal], marker=across.place(0) if due else None)
