"""Every queued job wakes a worker, without waiting to be announced a second time."""

import asyncio
from unittest import mock

from peerage.shared.api.jobs import Kind
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.events import Event, MemoryBus, queued
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.slots import ProcessSlot
from peerage.shared.runtime.jobs.specs import JobRequest
from peerage.shared.runtime.jobs.worker import Worker
from peerage.shared.storage import schema


async def test_a_job_that_is_claimed_before_its_announcement_delays_no_other(
    database, scope, monkeypatch
):
    with database.write() as tx:
        lifecycle.submit_in_background(tx, scope, JobRequest(Kind.PREPARATION, {}))
        announced = tx.scalar(schema.jobs.update().values(announcements=1).returning(schema.jobs))
        urgent = lifecycle.submit(tx, scope, JobRequest(Kind.SCORES, {}))
    bus, started = MemoryBus(), asyncio.Queue()
    await bus.publish(Event(id="e", type=queued("scoring"), job_id=announced, conference_id="c"))
    monkeypatch.setattr(ProcessSlot, "run", lambda _, claim: started.put(claim.id))
    config = Config(database_url="", blob_url="")
    worker = asyncio.create_task(Worker("scoring", "", config, database, bus, mock.Mock()).run())
    try:
        async with asyncio.timeout(10):
            assert [await started.get(), await started.get()] == [urgent, announced]
    finally:
        worker.cancel()
        await asyncio.wait([worker])
