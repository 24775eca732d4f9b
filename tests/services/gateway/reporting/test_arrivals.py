from datetime import UTC, datetime, timedelta

from peerage.services.gateway.reporting import arrivals

DUE = datetime(2027, 3, 10, 12, tzinfo=UTC)


def test_each_day_counts_the_reviews_so_far_and_a_late_one_is_after_the_deadline():
    times = [DUE + timedelta(hours=hours) for hours in (-50, -1, 0, 1)]
    plot = arrivals.plot(times, 6, DUE, DUE + timedelta(hours=30))
    assert [(bar.low, bar.count) for bar in plot.bars] == [(-2, 1), (-1, 1), (0, 3), (1, 4), (2, 4)]
    assert abs(plot.bars[3].x - plot.marker) < 1e-9


def test_years_of_days_make_few_bars():
    plot = arrivals.plot([DUE], 1, None, DUE + timedelta(days=3000))
    assert (len(plot.bars) <= 61, plot.bars[-1].count, plot.marker) == (True, 1, None)
