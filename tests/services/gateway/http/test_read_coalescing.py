import asyncio
import threading

import pytest

from peerage.services.gateway.http.read_coalescing import CoalescedReads
from peerage.shared.errors import NotFoundError


class Held:
    """A read that ends only when it is let go, and tells how many have begun."""

    def __init__(self):
        self.names, self.begun, self.go = [], threading.Event(), threading.Event()

    def __call__(self, _tx, name):
        self.names.append(name)
        number = self.names.count(name)
        self.begun.set()
        assert self.go.wait(30)
        if name == "missing":
            raise NotFoundError(name)
        return name, number


async def behind_a_first(database, read, *names):
    """Requests that come while a read of the first name is under way."""
    reads = CoalescedReads(database)
    first = asyncio.create_task(reads.read(read, names[0]))
    assert await asyncio.to_thread(read.begun.wait, 30)
    later = [asyncio.create_task(reads.read(read, name)) for name in names]
    await asyncio.sleep(0)
    return first, later


async def test_a_backlog_shares_one_read_that_began_after_it_came(database):
    read = Held()
    first, later = await behind_a_first(database, read, "a", "a", "b", "a")
    read.go.set()
    assert await first == ("a", 1)
    assert await asyncio.gather(*later) == [("a", 2), ("a", 2), ("b", 1), ("a", 2)]


async def test_a_request_that_gives_up_leaves_the_read_to_the_others(database):
    read = Held()
    first, (leaving, staying) = await behind_a_first(database, read, "a", "a")
    leaving.cancel()
    read.go.set()
    assert await asyncio.gather(first, staying) == [("a", 1), ("a", 2)]


async def test_a_failure_reaches_all_who_shared_the_read(database):
    read = Held()
    first, later = await behind_a_first(database, read, "missing", "missing")
    read.go.set()
    for request in (first, *later):
        with pytest.raises(NotFoundError):
            await request
    assert len(read.names) == 2
