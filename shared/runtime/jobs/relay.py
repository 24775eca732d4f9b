"""Publishes committed rows to the bus: queued jobs, and the events of jobs that have ended.

Every service runs a relay. A relay takes a row by moving its `announce_at` into the future, so a
row whose message was lost, or whose relay died, becomes due again.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import sqlalchemy as sa

from peerage.shared.runtime.events import Bus, Event, queued
from peerage.shared.runtime.jobs import State
from peerage.shared.runtime.loops import forever, transact
from peerage.shared.storage.database import Database, Row, Tx, now
from peerage.shared.storage.schema import jobs, outbox

_POLL_SECONDS = 0.5


class Relay:
    """The loop that moves due jobs and events from the database to the bus."""

    def __init__(self, database: Database, bus: Bus, announce_seconds: float) -> None:
        self._database = database
        self._bus = bus
        self._announce_seconds = announce_seconds
        self._loop = asyncio.get_running_loop()
        self._nudged = asyncio.Event()

    def nudge(self) -> None:
        """Makes the relay poll now. Call it from any thread, after a commit."""
        self._loop.call_soon_threadsafe(self._nudged.set)

    async def run(self) -> NoReturn:
        await forever(self._publish_due)

    async def _publish_due(self) -> None:
        """Publishes whatever is due, and then waits for a nudge or for the next poll."""
        self._nudged.clear()
        if await asyncio.to_thread(self._anything_due):
            await self._bus.check()  # Do not postpone rows while nothing can be published.
            due_jobs, end_events = await transact(self._database, self._take_due)
            for event in await self._announcements(due_jobs) + end_events:
                await self._bus.publish(event)
            if end_events:
                await transact(self._database, _delete_published, end_events)
        with suppress(TimeoutError):
            async with asyncio.timeout(_POLL_SECONDS):
                await self._nudged.wait()

    async def _announcements(self, due_jobs: Sequence[Row]) -> list[Event]:
        """Returns the events that announce these jobs, without needless repeats.

        Any event lets a worker claim any job, so no announcement is repeated while the service has
        unread events. Otherwise a queue that takes hours would receive all its jobs again every few
        seconds.
        """
        repeating = {job.service for job in due_jobs if job.announcements > 1}
        behind = {service for service in repeating if await self._bus.backlog(service)}
        return [
            Event(
                id=job.id, type=queued(job.service), job_id=job.id, conference_id=job.conference_id
            )
            for job in due_jobs
            if job.announcements == 1 or job.service not in behind
        ]

    def _anything_due(self) -> bool:
        return bool(self._database.read_once(lambda tx: tx.scalar(_ANYTHING_DUE)))

    def _take_due(self, tx: Tx) -> tuple[Sequence[Row], list[Event]]:
        """Postpones the jobs and the events that are due, and returns them for publishing."""

        def postpone(table: sa.Table) -> sa.Update:
            due = _due(table).with_for_update(skip_locked=True, key_share=True)
            later = now(self._announce_seconds)
            return table.update().where(table.c.id.in_(due)).values(announce_at=later)

        counting = postpone(jobs).values(announcements=jobs.c.announcements + 1)
        columns = jobs.c["id", "service", "conference_id", "announcements"]
        due_jobs = tx.execute(counting.returning(*columns)).all()
        end_events = tx.execute(postpone(outbox).returning(outbox)).mappings()
        return due_jobs, [Event.model_validate(row) for row in end_events]


def _due(table: sa.Table) -> sa.Select[str]:
    due = sa.select(table.c.id).where(table.c.announce_at <= now())
    return due.filter_by(state=State.QUEUED) if table is jobs else due


# Every idle process runs this query twice a second, so it is built once and takes one round trip.
_ANYTHING_DUE = sa.select(_due(jobs).exists() | _due(outbox).exists())


def _delete_published(tx: Tx, events: Sequence[Event]) -> None:
    tx.execute(outbox.delete().where(outbox.c.id.in_([event.id for event in events])))
