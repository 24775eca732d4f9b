"""Events, and the bus that carries them: RabbitMQ, or queues inside one process."""

from peerage.shared.runtime.events.bus import Bus, Event, queued
from peerage.shared.runtime.events.memory import MemoryBus

__all__ = ["Bus", "Event", "open_bus", "queued"]


def open_bus(amqp_url: str | None) -> Bus:
    """Returns a bus on the broker at this URL, or one inside this process if there is none."""
    if amqp_url is None:
        return MemoryBus()
    from peerage.shared.runtime.events.rabbit import RabbitBus

    return RabbitBus(amqp_url)
