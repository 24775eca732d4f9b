"""Sending the outbox's letters, and starting the reminders that are due by a schedule."""

import asyncio
from typing import NoReturn

import sqlalchemy as sa

from peerage.services.gateway.reporting import letter_links
from peerage.shared.api.jobs import Kind
from peerage.shared.api.letters import Letter
from peerage.shared.domain.scope import Scope
from peerage.shared.records import outbox
from peerage.shared.results import letters
from peerage.shared.results.letters import schedule
from peerage.shared.runtime.jobs import State, lifecycle, specs
from peerage.shared.runtime.jobs.requests import RemindersRequest
from peerage.shared.runtime.loops import forever, transact
from peerage.shared.runtime.mail import Mailer
from peerage.shared.runtime.service import Backend
from peerage.shared.storage.database import Row, Tx, now
from peerage.shared.storage.schema import conferences, jobs

_IDLE_SECONDS = 0.5
_SECONDS_AFTER_A_FAILURE = 3600  # before the schedule tries again, as its template may be at fault


async def send(backend: Backend) -> NoReturn:
    """Sends the queued letters one by one, at the configured pace, until cancelled."""
    config, database, mailer = backend.config, backend.database, Mailer(backend.config)
    pause = 1 / config.mails_per_second
    if config.amqp_url is None:  # An embedded store has one process, which must have crashed.
        await transact(database, outbox.give_up_in_flight)

    def is_anything_due() -> bool:
        if (due := database.read_once(outbox.next_due)) and due.run_id:
            with database.read() as tx:
                _bases(tx, backend, due)  # It is cached, so the claim then holds its lock briefly.
        return due is not None

    async def step() -> None:
        if not await asyncio.to_thread(is_anything_due):
            mailer.close()
            await asyncio.sleep(_IDLE_SECONDS)
            return
        claimed = await transact(database, _claim, backend)
        if isinstance(claimed, tuple):
            row, letter = claimed
            delivery = await mailer.send(letter)
            await transact(database, outbox.record, row, delivery, pause, config.mail_retry_seconds)
        await asyncio.sleep(0 if claimed == "withheld" else min(pause, _IDLE_SECONDS))

    try:
        await forever(step)
    finally:
        mailer.close()


def _claim(tx: Tx, backend: Backend) -> tuple[Row, Letter] | str:
    """Claims the next letter, and returns it as it is to be sent, or else why there is none."""
    if (row := outbox.claim(tx)) is None:
        return "wait"
    bases = _bases(tx, backend, row) if row.run_id else {row.email: row.basis}
    if bases is None:
        outbox.interrupt(tx, row)
        return "withheld"
    if bases.get(row.email) == row.basis and (letter := letter_links.with_link(tx, row)):
        return row, letter
    outbox.withhold(tx, row)
    return "withheld"


def _bases(tx: Tx, backend: Backend, letter: Row) -> dict[str, str] | None:
    scope = Scope(letter.organisation_id, letter.conference_id)
    return letters.bases_today(tx, scope, backend.blobs(scope.organisation), letter.run_id)


async def remind(backend: Backend) -> NoReturn:
    """Starts a job for each conference that has a scheduled reminder due, until cancelled."""

    def start_due() -> None:
        with backend.database.read() as tx:
            due = [
                scope
                for scope in _with_schedule(tx)
                if schedule.due_now(tx, scope, backend.blobs(scope.organisation))
            ]
        for scope in due:
            with backend.database.write() as tx:
                if not lifecycle.under_way(tx, scope.conference, Kind.REMINDERS):
                    lifecycle.submit(tx, scope, specs.REMINDERS.job(RemindersRequest()))

    async def step() -> None:
        await asyncio.sleep(backend.config.mail_retry_seconds)
        await asyncio.to_thread(start_due)

    await forever(step)


def _with_schedule(tx: Tx) -> list[Scope]:
    has_failed = sa.exists().where(
        jobs.c.conference_id == conferences.c.id,
        jobs.c.kind == Kind.REMINDERS,
        jobs.c.state.in_((State.FAILED, State.CANCELLED)),
        jobs.c.created_at > now(-_SECONDS_AFTER_A_FAILURE),
    )
    days = conferences.c.settings["letters", "reminder_days"]
    query = sa.select(*conferences.c["organisation_id", "id"], days.label("days"))
    rows = tx.execute(query.where(~has_failed))
    return [Scope(row.organisation_id, row.id) for row in rows if row.days]
