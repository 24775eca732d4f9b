"""What an event is, and what a bus does with it."""

from contextlib import AbstractAsyncContextManager
from typing import Literal, Protocol

from pydantic import BaseModel


class Event(BaseModel):
    """A message holds ids and never content. It may arrive twice, so the row is the truth."""

    version: Literal[1] = 1
    id: str
    type: str
    job_id: str
    conference_id: str


def queued(service: str) -> str:
    """The type of the event that tells a service of a job to claim."""
    return f"job.queued.{service}"


class Bus(Protocol):
    """Every method but `close` raises UnavailableError while the broker is away."""

    async def publish(self, event: Event) -> None:
        """Return once the broker has taken responsibility for the event."""

    def receive(self, service: str) -> AbstractAsyncContextManager[Event]:
        """Listen until one event comes for the service. The end of the block acknowledges it."""

    async def backlog(self, service: str) -> int:
        """How many events the service has yet to receive."""

    async def check(self) -> None: ...

    async def close(self) -> None: ...
