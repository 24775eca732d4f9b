"""Each organisation's share of a gateway's threads and connections."""

import asyncio
from weakref import WeakValueDictionary


class Shares:
    """Lets an organisation have only so many requests of a kind under way.

    Its others wait their turn on the event loop, where they hold neither a thread nor a connection.
    Writes wait for each other's locks anyway, so they get half as many places.
    """

    def __init__(self, at_once: int) -> None:
        self._places = {"read": at_once, "upload": at_once, "write": max(1, at_once // 2)}
        self._in_use = WeakValueDictionary[tuple[str, str], asyncio.Semaphore]()

    def of(self, organisation: str, kind: str) -> asyncio.Semaphore:
        return self._in_use.setdefault((organisation, kind), asyncio.Semaphore(self._places[kind]))
