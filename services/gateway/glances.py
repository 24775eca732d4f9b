"""The reads that every poll makes, shared among requests that want the same at the same time.

So a gateway that has fallen behind catches up at one query a backlog, not one a request.
"""

import asyncio
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from fastapi.concurrency import run_in_threadpool

from peerage.shared.database import Database

Seen = TypeVar("Seen")

_Look = tuple[Callable[..., Any], tuple[Hashable, ...]]


class Glances:
    """Nothing is cached: a read is shared only by requests that came before it began."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._next: dict[_Look, asyncio.Task[Any]] = {}
        self._turns: WeakValueDictionary[_Look, asyncio.Lock] = WeakValueDictionary()

    async def take(self, read: Callable[..., Seen], *arguments: Hashable) -> Seen:
        """`read(tx, *arguments)`. Nobody may change the result."""
        look = read, arguments
        if look not in self._next:
            self._next[look] = asyncio.create_task(self._in_turn(look))
        seen: Seen = await asyncio.shield(self._next[look])
        return seen

    async def _in_turn(self, look: _Look) -> Any:
        read, arguments = look
        turn = self._turns.setdefault(look, asyncio.Lock())
        async with turn:
            del self._next[look]
            return await run_in_threadpool(self._database.glance, lambda tx: read(tx, *arguments))
