"""What an event is, and what a bus does with it."""

from contextlib import AbstractAsyncContextManager
from typing import Literal, Protocol

from pydantic import BaseModel


class Event(BaseModel):
    """A message about a job.

    It holds ids and never content. It may arrive twice, so the job's row is the truth.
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
    """What carries events between services.

    Every method but `close` raises UnavailableError while the broker is away.
    """

    async def publish(self, event: Event) -> None:
        """Sends an event, and returns once the broker has taken responsibility for it."""

    def receive(self, service: str) -> AbstractAsyncContextManager[Event]:
        """Listens until one event comes for the service. The block's end acknowledges it."""

    async def backlog(self, service: str) -> int:
        """Returns how many events the service has yet to receive."""

    async def check(self) -> None: ...

    async def close(self) -> None: ...
