"""Events, and the bus that carries them: RabbitMQ, or queues inside one process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Literal, Protocol

from pydantic import BaseModel

from peerage.shared.api.jobs import WORKERS


class Event(BaseModel):
    """A message about a job.

    It holds only ids, never content. It may arrive twice, so the job's row is the source of truth.
    """

    version: Literal[1] = 1
    id: str
    type: str
    job_id: str
    conference_id: str


def queued(service: str) -> str:
    """Returns the type of the event that tells a service of a job to claim."""
    return f"job.queued.{service}"


class Bus(Protocol):
    """The message bus that carries events between services.

    Every method except `close` raises UnavailableError while the broker is unreachable.
    """

    async def publish(self, event: Event) -> None:
        """Sends an event, and returns once the broker has taken responsibility for it."""

    def receive(self, service: str) -> AbstractAsyncContextManager[Event]:
        """Waits for one event for the service. Leaving the `async with` block acknowledges it."""

    async def backlog(self, service: str) -> int:
        """Returns how many events the service has yet to receive."""

    async def check(self) -> None: ...

    async def close(self) -> None: ...


class MemoryBus:
    """A bus that is a queue for each service, inside one process."""

    def __init__(self) -> None:
        self._queues = {queued(service): asyncio.Queue[Event]() for service in WORKERS}

    async def publish(self, event: Event) -> None:
        if event.type in self._queues:
            self._queues[event.type].put_nowait(event)

    @asynccontextmanager
    async def receive(self, service: str) -> AsyncIterator[Event]:
        yield await self._queues[queued(service)].get()

    async def backlog(self, service: str) -> int:
        return self._queues[queued(service)].qsize()

    async def check(self) -> None:
        """Does nothing, as queues in this process are always available."""

    async def close(self) -> None:
        """Does nothing. Jobs that are still queued get announced again."""


def open_bus(amqp_url: str | None) -> Bus:
    """Returns a bus on the broker at this URL, or one inside this process if there is none."""
    if amqp_url is None:
        return MemoryBus()
    from peerage.shared.runtime.events.rabbit import RabbitBus

    return RabbitBus(amqp_url)
