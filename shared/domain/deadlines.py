"""Due dates: reading them as chairs write them, and which one holds for a seat."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from time import strptime
from typing import Annotated, Any, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

from peerage.shared.domain.people import PairIds
from peerage.shared.errors import shown

ANYWHERE_ON_EARTH = timezone(timedelta(hours=-12))

_END_OF_DAY = time(23, 59)
_DAYS = "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"
_DEADLINE = re.compile(
    r"(?P<day>\d{4}[-/]\d\d?[-/]\d\d?|\d\d?\.\d\d?\.\d{4}|\d\d? [a-z]+ \d{4}|[a-z]+ \d\d? \d{4})"
    r"(?:[ t](?P<time>\d\d?:\d\d)(?::[\d.]+)?)? ?(?P<zone>.*)",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"(?:utc|gmt)? ?([-+])(\d\d?):?(\d\d)?", re.IGNORECASE)
_YEARS = range(1970, 2200)


def parse(given: str | date) -> datetime:
    """Returns a deadline as a moment. Without a time it ends its day, and without a zone it is AoE.

    It raises ValueError for a text such as 01/03/2027, which means different days to different
    people.
    """
    text = given if isinstance(given, str) else given.isoformat()
    if parts := _DEADLINE.fullmatch(" ".join(text.replace(",", " ").split())):
        for pattern in _DAYS:
            with suppress(ValueError, LookupError, OSError):
                day = date(*strptime(parts["day"], pattern)[:3])
                hour = time.fromisoformat(parts["time"].zfill(5)) if parts["time"] else _END_OF_DAY
                if day.year in _YEARS:
                    return datetime.combine(day, hour, _zone(parts["zone"]))
    raise ValueError(
        f"got {shown(text)}: should be a date such as 2027-03-01, which ends anywhere on earth, "
        "or one with a time and a zone, such as 2027-03-01 17:00 Europe/Berlin"
    )


def _zone(name: str) -> tzinfo:
    name = name.strip("()")
    if name.lower() in ("", "aoe", "anywhere on earth"):
        return ANYWHERE_ON_EARTH
    if name.lower() in ("z", "utc", "gmt"):
        return UTC
    if offset := _OFFSET.fullmatch(name):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    return ZoneInfo(name)


def in_words(moment: datetime) -> str:
    """Writes a deadline in the zone in which it was given. `parse` reads that back."""
    is_anywhere = moment.utcoffset() == ANYWHERE_ON_EARTH.utcoffset(None)
    zone = "anywhere on earth" if is_anywhere else timezone(moment.utcoffset() or timedelta())
    return f"{moment.day} {moment:%B %Y, %H:%M} {zone}"


def _standardised(given: Any) -> Any:
    if given is None or (isinstance(given, str) and not given.strip()):
        return ""
    return parse(given if isinstance(given, date) else str(given)).isoformat()


Deadline = Annotated[str, BeforeValidator(_standardised)]  # in ISO 8601; empty for none


class Owed(NamedTuple):
    """A review or a meta-review that has not come."""

    paper: str
    reviewer: str
    due: datetime | None
    is_late: bool


@dataclass(frozen=True)
class Calendar:
    """A conference's due dates. The latest of those that apply to a seat holds."""

    by_role: Mapping[str, datetime]
    by_member: Mapping[str, datetime]
    by_seat: Mapping[PairIds, datetime]
    rebuttal_starts: datetime | None = None

    @property
    def dates(self) -> set[datetime]:
        """Every date on which anything may be due."""
        return {*self.by_role.values(), *self.by_member.values(), *self.by_seat.values()}

    def due(self, seat: PairIds, role: str = "reviewer") -> datetime | None:
        if seat not in self.by_seat and seat[1] not in self.by_member:
            return self.by_role.get(role)
        dates = self.by_role.get(role), self.by_member.get(seat[1]), self.by_seat.get(seat)
        return max(filter(None, dates), default=None)

    def is_late(self, seat: PairIds, now: datetime, role: str = "reviewer") -> bool:
        due = self.due(seat, role)
        return due is not None and due < now

    def owed(self, seats: Iterable[PairIds], role: str, now: datetime) -> list[Owed]:
        """Returns what these seats of one role owe, the earliest due first and the undated last."""
        found = [Owed(*seat, self.due(seat, role), self.is_late(seat, now, role)) for seat in seats]
        return sorted(found, key=lambda each: (each.due is None, each.due or now))

    def for_a_new_seat(self, role: str, now: datetime, days: int) -> datetime | None:
        """Returns the own date of a seat that is given now, or None if the usual one will do.

        It has `days` whole days, but a review ends when a coming rebuttal starts.
        """
        if (usual := self.by_role.get(role)) is None:
            return None
        last_day = now.astimezone(usual.tzinfo).date() + timedelta(days)
        own = datetime.combine(last_day, usual.timetz())
        if role == "reviewer" and self.rebuttal_starts and now < self.rebuttal_starts:
            own = min(own, self.rebuttal_starts)
        return own if own > usual else None
