"""Reading a large JSON body off the event loop, where FastAPI would read it on it."""

import json
from typing import Any, Protocol

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

_LARGE_BYTES = 2**16
_MOST_KEYS = 100_000  # in one object


class BodyField(Protocol):
    """What is used here of a route's `body_field`, whose class FastAPI keeps private."""

    def validate(self, value: Any, *, loc: tuple[int | str, ...]) -> tuple[Any, Any]: ...


class CheckedRequest(Request):
    """A request whose large body comes validated already, which leaves FastAPI little to do."""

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
        # Calling back into Python for each object also lets the other threads have their turn.
        given = json.loads(body, object_hook=_of_modest_size)
        return self.field.validate(given, loc=("body",))


class RefusedBodyError(HTTPException):
    """Carries a body's faults past FastAPI, which turns any other error here into a bare 400."""

    def __init__(self, cause: RequestValidationError) -> None:
        super().__init__(422)
        self.cause = cause


def _of_modest_size(fields: dict[str, Any]) -> dict[str, Any]:
    if len(fields) > _MOST_KEYS:
        raise HTTPException(413, f"An object in the body is over the limit of {_MOST_KEYS:,} keys.")
    return fields
