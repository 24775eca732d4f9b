"""The embedded bus."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from peerage.shared.runtime.config import WORKERS
from peerage.shared.runtime.events.bus import Event, queued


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
