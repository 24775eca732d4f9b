"""Claims a service's jobs, keeps their leases alive, and recovers those of dead workers."""

import asyncio
import logging
from collections.abc import Callable
from typing import Concatenate, NoReturn

from sqlalchemy.exc import SQLAlchemyError

from peerage.shared.runtime import logs
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.events import Bus
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.lifecycle import Claim, LostClaimError
from peerage.shared.runtime.jobs.relay import Relay
from peerage.shared.runtime.jobs.slot import Slot
from peerage.shared.runtime.loops import P, forever, transact
from peerage.shared.storage.database import Database, Tx

log = logging.getLogger(__name__)


class Worker:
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
        self._slots = [Slot(handlers_module, config) for _ in range(config.slots)]
        # Last in, first out: the slot that worked most recently has a warm child.
        self._free = asyncio.LifoQueue[Slot]()
        for slot in self._slots:
            self._free.put_nowait(slot)
        self._running: list[Claim] = []
        self._beat_seconds = min(0.5, config.lease_seconds / 4)

    async def run(self) -> NoReturn:
        """Work until cancelled, then hand the running jobs back."""
        try:
            if self._service in self._config.warm:
                await self._slots[-1].start()
            async with asyncio.TaskGroup() as self._tasks:
                self._tasks.create_task(forever(self._recover))
                await forever(self._take_one)
        finally:
            await asyncio.gather(*(slot.close() for slot in self._slots))

    async def _take_one(self) -> None:
        self._free.put_nowait(await self._free.get())  # Listen only while a slot is free.
        # The event is acknowledged before the work starts. Left open, it would time out and
        # restart a long job for ever.
        async with self._bus.receive(self._service):
            lease = self._config.lease_seconds
            claim = await transact(self._database, lifecycle.claim, self._service, lease)
        if claim is not None:
            with logs.bound(job_id=claim.id):
                self._tasks.create_task(self._supervise(claim, self._free.get_nowait()))

    async def _supervise(self, claim: Claim, slot: Slot) -> None:
        log.info("Working on job %s (%s)", claim.id, claim.job.kind)
        self._running.append(claim)
        work = asyncio.create_task(slot.run(claim))
        try:
            await self._renew_while_held(claim, slot, work)
            if work.done() and (crash := _crash_of(work)):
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
            self._free.put_nowait(slot)
            self._relay.nudge()

    async def _renew_while_held(
        self, claim: Claim, slot: Slot, work: asyncio.Task[str | None]
    ) -> None:
        lease, held = self._config.lease_seconds, True
        while held:
            await asyncio.wait([work], timeout=self._beat_seconds)
            if work.done():
                return
            report = slot.message
            held = await self._change(lifecycle.renew, claim, lease, report.progress, report.step)
        # The child may just have committed its result. If so it is about to say so, and lives on.
        await asyncio.wait([work], timeout=0.2)

    async def _recover(self) -> None:
        def expired() -> list[Claim]:
            with self._database.read() as tx:
                return lifecycle.expired(tx, self._service, ours)

        # Our own leases can run out while a long import holds SQLite's one write lock.
        ours = [claim.id for claim in self._running]
        for claim in await asyncio.to_thread(expired):
            log.warning("Job %s: its lease expired", claim.id)
            await self._change(lifecycle.retry, claim, "its worker stopped answering", self._config)
        await asyncio.sleep(min(5, self._config.lease_seconds / 2))

    async def _change(
        self, change: Callable[Concatenate[Tx, P], None], *args: P.args, **kwargs: P.kwargs
    ) -> bool:
        """False if the claim is lost. If the database is away, the lease settles the matter."""
        try:
            await transact(self._database, change, *args, **kwargs)
        except LostClaimError:
            return False
        except SQLAlchemyError as error:
            log.warning("A job could not be updated: %s", type(error).__name__)
        return True


def _crash_of(work: asyncio.Task[str | None]) -> str | None:
    error = work.exception()
    return work.result() if error is None else f"the worker process could not be run ({error})"
