"""Limits on requests: the size of a JSON body, each key's rate, and how many run at once."""

import asyncio
import json
import math
import time
from typing import Any, Protocol
from weakref import WeakValueDictionary

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

_BURST_SECONDS = 2
_LARGE_BYTES = 2**16
_MOST_KEYS = 100_000  # in one object


class BodyField(Protocol):
    """The part of a route's `body_field` that is used here. FastAPI keeps the class private."""

    def validate(self, value: Any, *, loc: tuple[int | str, ...]) -> tuple[Any, Any]: ...


class CheckedRequest(Request):
    """Validates a large JSON body in a thread, where FastAPI would block the event loop."""

    field: BodyField
    most_objects: int

    async def json(self) -> Any:
        body = await self.body()
        if body.count(b"{") + body.count(b"[") > self.most_objects:
            limit = f"{self.most_objects:,} objects and arrays"
            raise HTTPException(413, f"The body is over the limit of {limit}; send it in parts.")
        if len(body) < _LARGE_BYTES:
            return await super().json()
        value, errors = await run_in_threadpool(self._validated, body)
        if errors:
            raise RefusedBodyError(RequestValidationError(errors))
        return value

    def _validated(self, body: bytes) -> tuple[Any, Any]:
        # The hook runs Python for each object, which also releases the GIL to other threads.
        given = json.loads(body, object_hook=_limit_keys)
        return self.field.validate(given, loc=("body",))


class RefusedBodyError(HTTPException):
    """Carries a body's faults past FastAPI, which turns any other error here into a bare 400."""

    def __init__(self, cause: RequestValidationError) -> None:
        super().__init__(422)
        self.cause = cause


def _limit_keys(fields: dict[str, Any]) -> dict[str, Any]:
    if len(fields) > _MOST_KEYS:
        raise HTTPException(413, f"An object in the body is over the limit of {_MOST_KEYS:,} keys.")
    return fields


class RateLimits:
    """A token bucket for each key in this process, stored as the time when it is full again."""

    def __init__(self, per_second: float) -> None:
        self._interval = 1 / per_second
        self._full_at: dict[str, float] = {}

    def spend(self, key: str) -> None:
        """Takes a token from the key's bucket, or raises a 429 error if it is empty."""
        moment = time.monotonic()
        full_at = max(self._full_at.get(key, 0), moment)
        if (seconds_early := full_at - moment - _BURST_SECONDS) > 0:
            headers = {"Retry-After": str(math.ceil(seconds_early))}
            raise HTTPException(429, "This key makes too many requests; slow down.", headers)
        self._full_at[key] = full_at + self._interval


class ConcurrencyLimits:
    """Limits how many reads, writes and uploads of one organisation run at once.

    Further requests wait on the event loop, where they hold neither a thread nor a connection.
    Writes wait for each other's locks anyway, so half as many may run.
    """

    def __init__(self, at_once: int) -> None:
        self._places = {"read": at_once, "upload": at_once, "write": max(1, at_once // 2)}
        self._in_use = WeakValueDictionary[tuple[str, str], asyncio.Semaphore]()

    def of(self, organisation: str, kind: str) -> asyncio.Semaphore:
        return self._in_use.setdefault((organisation, kind), asyncio.Semaphore(self._places[kind]))
