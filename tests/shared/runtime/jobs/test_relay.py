import asyncio

import pytest

from peerage.shared.api.jobs import Kind
from peerage.shared.runtime.events import open_bus
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.relay import Relay
from peerage.shared.runtime.jobs.specs import JobRequest


@pytest.fixture
async def bus(request, database, database_url):
    """With a relay for which every queued job is always due again."""
    on_rabbitmq = database_url.startswith("postgres")
    bus = open_bus(request.getfixturevalue("rabbitmq").new_vhost() if on_rabbitmq else None)
    relay = asyncio.create_task(Relay(database, bus, announce_seconds=0).run())
    yield bus
    relay.cancel()
    await asyncio.wait([relay])
    await bus.close()


async def test_a_queued_job_is_announced_again_only_once_its_event_is_gone(
    bus, database, scope, row
):
    with database.write() as tx:
        job = lifecycle.submit(tx, scope, JobRequest(Kind.DECISIONS, {}))
    async with asyncio.timeout(30):
        while row(job).announcements < 4:
            await asyncio.sleep(0.05)
        assert await bus.backlog("decisions") == 1
        for _ in range(2):  # The first is taken by a worker that dies before it claims.
            async with bus.receive("decisions") as event:
                assert event.job_id == job
