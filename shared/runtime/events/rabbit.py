"""The bus on RabbitMQ: a topic exchange, a quorum queue per service, and a dead-letter queue."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aio_pika
from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractIncomingMessage
from aio_pika.exceptions import CONNECTION_EXCEPTIONS
from pydantic import ValidationError

from peerage.shared.api.jobs import WORKERS
from peerage.shared.errors import UnavailableError
from peerage.shared.runtime.events import Event, queued

log = logging.getLogger(__name__)

EXCHANGE = "peerage.events"
DEAD_LETTERS = "peerage.dead-letters"
_TIMEOUT_SECONDS = 10
_JOB_EVENTS = {queued(service) for service in WORKERS}


def queue_name(service: str) -> str:
    return f"peerage.{service}"


class RabbitBus:
    """A bus on RabbitMQ.

    It connects on first use, and reconnects after any failure. Retrying is left to its callers.
    """

    def __init__(self, url: str) -> None:
        self._url = url
        self._connection: AbstractConnection | None = None
        self._channel: AbstractChannel | None = None
        self._connecting = asyncio.Lock()

    async def publish(self, event: Event) -> None:
        message = aio_pika.Message(
            event.model_dump_json().encode(),
            content_type="application/json",
            delivery_mode=aio_pika.DeliveryMode.PERSISTENT,
        )
        async with self._connected() as channel:
            exchange = await channel.get_exchange(EXCHANGE, ensure=False)
            # A job's announcement must reach a queue, but its end may have no listener.
            await exchange.publish(
                message, event.type, mandatory=event.type in _JOB_EVENTS, timeout=_TIMEOUT_SECONDS
            )

    @asynccontextmanager
    async def receive(self, service: str) -> AsyncIterator[Event]:
        while True:
            async with self._connected() as channel:
                message = await _next_message(channel, queue_name(service))
                try:
                    event = Event.model_validate_json(message.body)
                    break
                except ValidationError:
                    log.warning("An unreadable message went to %s", DEAD_LETTERS)
                    await message.reject()
        try:
            yield event
        finally:
            # A lost acknowledgement is harmless: a claimed job has a lease, and an unclaimed job is
            # announced again.
            with suppress(*CONNECTION_EXCEPTIONS):
                await message.ack()

    async def backlog(self, service: str) -> int:
        async with self._connected() as channel, asyncio.timeout(_TIMEOUT_SECONDS):
            queue = await channel.get_queue(queue_name(service))
            return queue.declaration_result.message_count or 0

    async def dead_letters(self, *, replay: bool) -> list[tuple[str, bytes]]:
        """Returns the routing key and the body of each dead letter.

        They stay in their queue, unless they are replayed.
        """
        async with self._connected() as channel:
            queue = await channel.get_queue(DEAD_LETTERS)
            messages = []
            for _ in range(queue.declaration_result.message_count or 0):
                if message := await queue.get(fail=False):
                    messages.append(message)
            exchange = await channel.get_exchange(EXCHANGE)
            for message in messages:
                copy = aio_pika.Message(
                    message.body, delivery_mode=aio_pika.DeliveryMode.PERSISTENT
                )
                # Republish a copy, as requeueing would count toward the queue's delivery limit.
                target = exchange if replay else await channel.get_exchange(DEAD_LETTERS)
                await target.publish(copy, message.routing_key or "", mandatory=False)
                await message.ack()
            return [(message.routing_key or "", message.body) for message in messages]

    async def check(self) -> None:
        async with self._connected() as channel, asyncio.timeout(_TIMEOUT_SECONDS):
            await channel.get_exchange(EXCHANGE)

    async def close(self) -> None:
        connection = self._connection
        self._connection = None
        self._channel = None
        if connection is not None:
            with suppress(*CONNECTION_EXCEPTIONS):
                await asyncio.wait_for(connection.close(), _TIMEOUT_SECONDS)

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[AbstractChannel]:
        """Yields an open channel, and turns a lost connection into UnavailableError."""
        channel = None
        try:
            async with self._connecting:
                if self._channel is None or self._channel.is_closed:
                    await self.close()
                    self._channel = await asyncio.wait_for(self._connect(), _TIMEOUT_SECONDS)
                channel = self._channel
            yield channel
        except (*CONNECTION_EXCEPTIONS, asyncio.CancelledError) as error:
            # aio-pika cancels the calls in flight when a connection drops.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            if channel is not None and channel is self._channel:
                await self.close()
            raise UnavailableError(f"RabbitMQ cannot be reached: {error!r}") from error

    async def _connect(self) -> AbstractChannel:
        self._connection = await aio_pika.connect(self._url)
        channel = await self._connection.channel(on_return_raises=True)
        await channel.set_qos(prefetch_count=1)
        await _declare(channel)
        return channel


async def _declare(channel: AbstractChannel) -> None:
    """Declares the exchanges and the queues.

    Every process declares every queue, so a job can be announced before its service starts.
    """
    events = await channel.declare_exchange(EXCHANGE, "topic", durable=True)
    dead_letter_exchange = await channel.declare_exchange(DEAD_LETTERS, "fanout", durable=True)
    dead_letter_queue = await channel.declare_queue(
        DEAD_LETTERS, durable=True, arguments={"x-queue-type": "quorum"}
    )
    await dead_letter_queue.bind(dead_letter_exchange)
    for service in WORKERS:
        queue = await channel.declare_queue(
            queue_name(service),
            durable=True,
            arguments={
                "x-queue-type": "quorum",
                "x-dead-letter-exchange": DEAD_LETTERS,
                "x-delivery-limit": 20,  # RabbitMQ 3 has no default.
            },
        )
        await queue.bind(events, queued(service))


async def _next_message(channel: AbstractChannel, name: str) -> AbstractIncomingMessage:
    """Consumes exactly one message, so that a busy worker withholds none from other workers."""
    inbox: asyncio.Queue[AbstractIncomingMessage | None] = asyncio.Queue()

    def on_close(*_: object) -> None:
        inbox.put_nowait(None)

    channel.close_callbacks.add(on_close)
    try:
        queue = await channel.get_queue(name, ensure=False)
        tag = await queue.consume(inbox.put, timeout=_TIMEOUT_SECONDS)
        message = await inbox.get()
        if message is None:
            raise ConnectionError("the channel closed")
        await queue.cancel(tag, timeout=_TIMEOUT_SECONDS)
        return message
    finally:
        channel.close_callbacks.discard(on_close)
