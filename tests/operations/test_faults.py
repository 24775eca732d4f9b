import asyncio
import json
import signal

import aio_pika
import httpx
import psutil
import pytest

from peerage.client import JobFailedError
from peerage.shared import synthetic
from peerage.shared.runtime.events import queued
from peerage.shared.runtime.events.rabbit import EXCHANGE
from tests.operations import faults
from tests.support import commands, servers, stacks
from tests.support.processes import until

SLOW = {"draws": 300_000}


@pytest.mark.timeout(900)  # Its faults come by the clock, so a slow machine meets many more.
def test_every_job_ends_with_the_one_undisturbed_result(tmp_path, rabbitmq):
    with (
        servers.postgres() as postgres,
        stacks.distributed(tmp_path, postgres, rabbitmq, **faults.SETTINGS) as stack,
    ):
        both = {"postgres": postgres, "rabbitmq": rabbitmq}
        assert faults.run(stack, both, tmp_path, conferences=6, seed=0, restarts_broker=False) > 2
        postgres.daemon.stop()
        assert httpx.get(f"{stack.url}/readyz", trust_env=False).status_code == 503


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    with (
        stacks.embedded(folder, lease_seconds=3600, backoff_seconds=0) as stack,
        stack.client() as client,
    ):
        conference = client.create_conference("Synthetic").id
        client.save(conference, "reviews", synthetic.generate(40).reviews())
        yield stack, client, conference, folder


@pytest.mark.parametrize(("blow", "failures"), [("SIGKILL", 1), ("SIGTERM", 0), ("the child's", 1)])
def test_a_job_survives_the_end_of_its_process(alone, blow, failures):
    """Its lease lasts an hour. A server that is alone on its store does not wait for that."""
    stack, client, conference, _ = alone
    server, pending = stack.daemons["gateway"], client.decide(conference, **SLOW)
    until(lambda: pending.refresh().step == "Calibrating")
    if blow.startswith("SIG"):
        server.send(getattr(signal, blow))
        server.process.wait()
        stacks.wait_until_ready(server.start())
    else:  # As the kernel ends a process that is out of memory.
        for child in psutil.Process(server.process.pid).children():
            child.kill()
    assert pending.wait().accepted == 16
    assert pending.job.failures == failures


def test_a_blob_that_cannot_be_written_fails_the_job_with_its_cause(alone):
    _, client, conference, folder = alone
    client.decide(conference).wait()
    [blobs] = (folder / "store/blobs").glob("org*")
    blobs.rename(folder / "aside")
    blobs.touch()
    with pytest.raises(JobFailedError, match="Attempt 3 of 3 failed: File exists"):
        client.decide(conference).wait()
    blobs.unlink()
    (folder / "aside").rename(blobs)
    assert client.decide(conference).wait().accepted == 16


def test_dead_letters_are_listed_and_replayed(distributed):
    url = distributed.settings["amqp_url"]

    async def publish():
        async with await aio_pika.connect(url) as connection:
            exchange = await (await connection.channel()).get_exchange(EXCHANGE)
            await exchange.publish(aio_pika.Message(b"from a newer version"), queued("decisions"))

    def letters(*options):
        return [
            json.loads(line)
            for line in commands.peerage("dead-letters", *options, amqp_url=url).stdout.splitlines()
        ]

    asyncio.run(publish())
    expected = [{"routing_key": queued("decisions"), "body": "from a newer version"}]
    assert until(letters) == letters("--replay") == expected
    until(lambda: distributed.daemons["decisions"].log.read_text().count("unreadable message") == 2)
