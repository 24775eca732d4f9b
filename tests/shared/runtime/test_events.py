import asyncio

import aio_pika
import pytest

from peerage.shared.errors import UnavailableError
from peerage.shared.runtime.events import Event, open_bus, queued
from peerage.shared.runtime.events.rabbit import DEAD_LETTERS, EXCHANGE
from tests.support.processes import free_port


@pytest.fixture(scope="module")
def vhost(rabbitmq):
    return rabbitmq.new_vhost()


@pytest.fixture(params=["memory", "rabbitmq"])
async def bus(request):
    bus = open_bus(request.getfixturevalue("vhost") if request.param == "rabbitmq" else None)
    yield bus
    await bus.close()


def announcement(service, job):
    return Event(id=job, type=queued(service), job_id=job, conference_id="c")


async def take(bus, service):
    async with asyncio.timeout(20), bus.receive(service) as event:
        return event.job_id


async def test_each_service_gets_its_own_events_in_order(bus):
    for service, job in [("scoring", "a"), ("matching", "b"), ("scoring", "c")]:
        await bus.publish(announcement(service, job))
    assert [await take(bus, s) for s in ("matching", "scoring", "scoring")] == ["b", "a", "c"]


async def test_a_busy_worker_holds_no_event_back_from_another(vhost):
    busy, idle = open_bus(vhost), open_bus(vhost)
    for job in "ab":
        await busy.publish(announcement("ingest", job))
    assert [await take(busy, "ingest"), await take(idle, "ingest")] == ["a", "b"]
    await asyncio.gather(busy.close(), idle.close())


async def test_a_message_that_cannot_be_read_becomes_a_dead_letter(vhost):
    bus = open_bus(vhost)
    await bus.check()
    async with await aio_pika.connect(vhost) as connection:
        channel = await connection.channel()
        exchange = await channel.get_exchange(EXCHANGE)
        await exchange.publish(aio_pika.Message(b'{"version": 99}'), queued("decisions"))
        await bus.publish(announcement("decisions", "a"))
        assert await take(bus, "decisions") == "a"
        async with (await channel.get_queue(DEAD_LETTERS)).iterator(timeout=20) as letters:
            assert (await anext(letters)).body == b'{"version": 99}'
    await bus.close()


async def test_a_broker_that_is_away_is_unavailable():
    bus = open_bus(f"amqp://127.0.0.1:{free_port()}/")
    with pytest.raises(UnavailableError):
        await bus.publish(announcement("ingest", "a"))
