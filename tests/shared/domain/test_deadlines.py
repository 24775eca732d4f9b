from datetime import UTC, datetime

import pytest

from peerage.shared.domain import deadlines
from peerage.shared.domain.deadlines import Calendar, parse


@pytest.mark.parametrize(
    ("given", "in_utc"),
    [
        ("2027-03-01", "2027-03-02 11:59"),
        ("2027/03/01", "2027-03-02 11:59"),
        ("01.03.2027", "2027-03-02 11:59"),
        ("1 March 2027 AoE", "2027-03-02 11:59"),
        ("Mar 1, 2027, 9:30 UTC", "2027-03-01 09:30"),
        ("2027-03-01T17:00:00+05:30", "2027-03-01 11:30"),
        ("2027-03-01 17:00 Europe/Berlin", "2027-03-01 16:00"),
        ("2027-07-01 17:00 Europe/Berlin", "2027-07-01 15:00"),
        ("2027-03-01 17:00 UTC-5", "2027-03-01 22:00"),
    ],
)
def test_a_deadline_is_read_as_chairs_write_it_and_as_it_is_shown(given, in_utc):
    assert f"{parse(given).astimezone(UTC):%Y-%m-%d %H:%M}" == in_utc
    assert parse(deadlines.in_words(parse(given))) == parse(given)


@pytest.mark.parametrize(
    "given", ["01/03/2027", "2027-02-30", "0227-03-01", "2027-03-01 25:00", "2027-03-01 Berlin"]
)
def test_a_doubtful_date_is_refused(given):
    with pytest.raises(ValueError, match="such as 2027-03-01"):
        parse(given)


def test_the_latest_date_holds_so_a_moved_deadline_overtakes_an_extension():
    march, april, may = (parse(f"2027-0{month}-01") for month in (3, 4, 5))
    calendar = Calendar({"reviewer": april}, {"early": march, "slow": may}, {("p", "one"): may})
    seats = [("p", "early"), ("p", "slow"), ("p", "one"), ("q", "one")]
    assert [calendar.due(seat) for seat in seats] == [april, may, may, april]
    assert calendar.due(("p", "chair"), "area_chair") is None


@pytest.mark.parametrize(
    ("today", "due"),
    [(1, None), (3, None), (6, "2027-03-13"), (12, "2027-03-15"), (16, "2027-03-23")],
)
def test_a_late_seat_gets_a_week_but_ends_before_the_rebuttal(today, due):
    calendar = Calendar({"reviewer": parse("2027-03-10")}, {}, {}, parse("2027-03-15"))
    now = datetime(2027, 3, today, 18, tzinfo=UTC)
    assert calendar.for_a_new_seat("reviewer", now, 7) == (due and parse(due))
