"""Sharing one database query among simultaneous requests, such as polls of the same job.

A gateway that has fallen behind then needs one query for a whole backlog of such requests.
"""

import asyncio
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from fastapi.concurrency import run_in_threadpool

from peerage.shared.storage.database import Database

Result = TypeVar("Result")

_Call = tuple[Callable[..., Any], tuple[Hashable, ...]]


class CoalescedReads:
    """Runs one query for all the requests that are waiting for the same read.

    Nothing is cached: a read is shared only by requests that came before it began.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: dict[_Call, asyncio.Task[Any]] = {}
        self._locks: WeakValueDictionary[_Call, asyncio.Lock] = WeakValueDictionary()

    async def read(self, read: Callable[..., Result], *arguments: Hashable) -> Result:
        """Returns `read(tx, *arguments)`. The result is shared, so do not modify it."""
        call = read, arguments
        if call not in self._waiting:
            self._waiting[call] = asyncio.create_task(self._read_after_previous(call))
        result: Result = await asyncio.shield(self._waiting[call])
        return result

    async def _read_after_previous(self, call: _Call) -> Any:
        """Runs a read once the previous run of the same read has ended."""
        read, arguments = call
        lock = self._locks.setdefault(call, asyncio.Lock())
        async with lock:
            del self._waiting[call]
            return await run_in_threadpool(
                self._database.read_once, lambda tx: read(tx, *arguments)
            )
