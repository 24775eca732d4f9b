"""Whom a scheduled reminder is due to, by `letters.reminder_days`."""

from datetime import UTC, datetime, timedelta

from peerage.shared.api.letters import LettersRequest
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.records import outbox, queries
from peerage.shared.records.calendar import calendar_of
from peerage.shared.results.letters.contents import Occasion
from peerage.shared.results.letters.to_committee import BETWEEN_REMINDERS, REMINDER
from peerage.shared.runtime import mail
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

# A reminder that was missed for longer is dropped, so a schedule never wakes an old conference.
_MOST_DELAY = timedelta(days=1)


def occasion(tx: Tx, scope: Scope, blobs: Blobs) -> Occasion:
    return Occasion(tx, scope, blobs, LettersRequest(kind="reminder"), frozenset())


def due_now(tx: Tx, scope: Scope, blobs: Blobs) -> set[str]:
    """Returns the addresses that owe a report whose day for a reminder has come, and lack it."""
    now, days = datetime.now(UTC), queries.settings(tx, scope, {}).letters.reminder_days

    def has_come(due: datetime) -> datetime | None:
        moments = (due + timedelta(day) for day in days)
        return max((m for m in moments if now - _MOST_DELAY < m <= now), default=None)

    if not any(map(has_come, calendar_of(tx, scope).dates)):
        return set()
    try:
        recipients = REMINDER.audience(occasion(tx, scope, blobs)).recipients
    except BadInputError:  # There is no assignment.
        return set()
    tried, due_to = outbox.last_tried(tx, scope, "reminder"), set()
    for address, recipient in recipients.items():
        dates = (datetime.fromisoformat(p["due"]) for p in recipient.papers.values() if p["due"])
        if (moment := max(filter(None, map(has_come, dates)), default=None)) is None:
            continue
        is_served = address in tried and tried[address] > moment - BETWEEN_REMINDERS
        if not is_served and mail.deliverable(address):
            due_to.add(address)
    return due_to
