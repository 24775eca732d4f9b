"""Claims a service's jobs, keeps their leases alive, and recovers those of dead workers."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Concatenate, NoReturn

from sqlalchemy.exc import SQLAlchemyError

from peerage.shared.api.problems import ProblemType
from peerage.shared.runtime import logs
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.events import Bus
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.lifecycle import Claim, LostClaimError
from peerage.shared.runtime.jobs.relay import Relay
from peerage.shared.runtime.jobs.slots import ProcessSlot, Slot, ThreadSlot
from peerage.shared.runtime.loops import P, forever, transact
from peerage.shared.storage.database import Database, Tx, is_disk_full

log = logging.getLogger(__name__)


class Worker:
    """The loop that claims one service's jobs and runs each in a free slot."""

    def __init__(
        self,
        service: str,
        handlers_module: str,
        config: Config,
        database: Database,
        bus: Bus,
        relay: Relay,
    ) -> None:
        self._service = service
        self._config = config
        self._database = database
        self._bus = bus
        self._relay = relay
        self._slots: list[Slot] = [
            ThreadSlot(handlers_module, config, database)
            if service in config.in_threads
            else ProcessSlot(handlers_module, config)
            for _ in range(config.slots)
        ]
        # Last in, first out: the most recently used slot has a child that is already running.
        self._free_slots = asyncio.LifoQueue[Slot]()
        for slot in self._slots:
            self._free_slots.put_nowait(slot)
        self._running: list[Claim] = []
        self._heartbeat_seconds = min(0.5, config.lease_seconds / 4)

    async def run(self) -> NoReturn:
        """Works until it is cancelled, and then hands the running jobs back."""
        try:
            if self._service in self._config.warm:
                await self._slots[-1].start()
            if self._config.amqp_url is None:  # An in-process bus lost its events at shutdown.
                await self._change(lifecycle.announce_again, self._service)
                self._relay.nudge()
            async with asyncio.TaskGroup() as self._tasks:
                self._tasks.create_task(forever(self._recover))
                await forever(self._take_one)
        finally:
            await asyncio.gather(*(slot.close() for slot in self._slots))

    async def _take_one(self) -> None:
        """Waits for a free slot and an event, and starts a job if one can be claimed."""
        # Listen only while a slot is free.
        self._free_slots.put_nowait(await self._free_slots.get())
        # The event is acknowledged before the work starts. Unacknowledged, it would time out and
        # restart a long job for ever.
        async with self._bus.receive(self._service) as event:
            lease = self._config.lease_seconds
            claim = await transact(self._database, lifecycle.claim, self._service, lease)
        if claim is not None:
            with logs.bound(job_id=claim.id):
                self._tasks.create_task(self._supervise(claim, self._free_slots.get_nowait()))
            if not claim.was_announced:
                # This job took the event of another, which would wait for its next announcement.
                await self._bus.publish(event)

    async def _supervise(self, claim: Claim, slot: Slot) -> None:
        """Runs a job in a slot. It is retried after a crash, and handed back at shutdown."""
        log.info("Working on job %s (%s)", claim.id, claim.job.kind)
        self._running.append(claim)
        work = asyncio.create_task(slot.run(claim))
        try:
            await self._renew_while_held(claim, slot, work)
            if work.done() and not work.cancelled() and (crash := _crash_of(work)):
                log.warning("Job %s: %s", claim.id, crash)
                await self._change(lifecycle.retry, claim, crash, self._config)
        except asyncio.CancelledError:
            work.cancel()
            await self._change(lifecycle.hand_back, claim)
            raise
        finally:
            work.cancel()
            await asyncio.wait([work])
            self._running.remove(claim)
            self._free_slots.put_nowait(slot)
            self._relay.nudge()

    async def _renew_while_held(
        self, claim: Claim, slot: Slot, work: asyncio.Task[str | None]
    ) -> None:
        """Renews a job's lease until its work ends or is overdue, or the claim is lost."""
        lease = self._config.lease_seconds
        deadline = time.monotonic() + self._config.job_seconds
        still_claimed = True
        while still_claimed:
            await asyncio.wait([work], timeout=self._heartbeat_seconds)
            if work.done():
                return
            if time.monotonic() > deadline:
                await self._end_overdue(claim, work)
                return
            message = slot.message
            still_claimed = await self._change(
                lifecycle.renew, claim, lease, message.progress, message.step
            )
        # The child may just have committed its result. Give it time to say so, and to stay alive.
        await asyncio.wait([work], timeout=0.2)

    async def _end_overdue(self, claim: Claim, work: asyncio.Task[str | None]) -> None:
        """Fails a job for good. Its child is killed first, as it may hold the locks that takes."""
        work.cancel()
        await asyncio.wait([work])
        problem = ProblemType.JOB_FAILED(
            f"The job was stopped after {self._config.job_seconds:,g} seconds, which is the limit "
            "for a job (PEERAGE_JOB_SECONDS)."
        )
        await self._change(lifecycle.fail, claim, problem)

    async def _recover(self) -> None:
        """Retries the jobs of other workers whose leases have expired, and then sleeps."""

        def expired() -> list[Claim]:
            with self._database.read() as tx:
                return lifecycle.expired(tx, self._service, own_jobs)

        # Our own leases can run out while a long import holds SQLite's one write lock.
        own_jobs = [claim.id for claim in self._running]
        for claim in await asyncio.to_thread(expired):
            log.warning("Job %s: its lease expired", claim.id)
            await self._change(lifecycle.retry, claim, "its worker stopped answering", self._config)
        await asyncio.sleep(min(5, self._config.lease_seconds / 2))

    async def _change(
        self, change: Callable[Concatenate[Tx, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> bool:
        """Applies a change of a job's state, and returns False if the claim is lost.

        If the database is unreachable, the change is dropped, and the lease will expire instead.
        """
        try:
            await transact(self._database, change, *args, **kwargs)
        except LostClaimError:
            return False
        except SQLAlchemyError as error:
            cause = "the disk is full" if is_disk_full(error) else type(error).__name__
            log.warning("A job could not be updated: %s", cause)
        return True


def _crash_of(work: asyncio.Task[str | None]) -> str | None:
    """Returns why a finished task's job crashed, or None if it did not."""
    error = work.exception()
    return work.result() if error is None else f"the worker process could not be run ({error})"
