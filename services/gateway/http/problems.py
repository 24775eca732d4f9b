"""Converting every failure of a request to an RFC 9457 problem document."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from peerage.services.gateway.http.limits import RefusedBodyError
from peerage.shared.api.problems import Problem, ProblemType
from peerage.shared.errors import (
    BadInputError,
    ForbiddenError,
    MissingBlobError,
    NotCurrentError,
    NotFoundError,
    Place,
    UnavailableError,
    ValidationReport,
    explain,
)
from peerage.shared.runtime.service import problem_response
from peerage.shared.storage.database import is_disk_full

log = logging.getLogger(__name__)

_DOCUMENT = {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request is wrong.", "content": _DOCUMENT},
    "5XX": {"description": "The server failed; the request can be repeated.", "content": _DOCUMENT},
}


class KeyReusedError(Exception):
    """An Idempotency-Key was sent again with a different request."""


# By error: the problem's type, and a fixed detail where the error's own text is not for users.
_SIMPLE: dict[type[Exception], tuple[ProblemType, str | None]] = {
    NotFoundError: (ProblemType.NOT_FOUND, None),
    NotCurrentError: (ProblemType.NOT_CURRENT, None),
    MissingBlobError: (ProblemType.MISSING_FILE, None),
    UnavailableError: (ProblemType.UNAVAILABLE, None),
    ClientDisconnect: (ProblemType.BAD_INPUT, "The upload was cut short."),
    KeyReusedError: (ProblemType.KEY_REUSED, "This Idempotency-Key was used for another request."),
    OperationalError: (ProblemType.UNAVAILABLE, "The database cannot be reached; try again."),
    PoolTimeoutError: (ProblemType.UNAVAILABLE, "The database is too busy; try again."),
    OSError: (ProblemType.UNAVAILABLE, "The storage cannot be used; try again."),
}


def install(app: FastAPI) -> None:
    """Makes the app answer every error of a route with a problem document."""
    # Starlette logs a traceback for any error that only the handler for Exception catches.
    expected = HTTPException, RequestValidationError, BadInputError, ForbiddenError, *_SIMPLE
    for kind in (*expected, Exception):
        app.add_exception_handler(kind, respond)


async def respond(_: Request, error: Exception) -> Response:
    if isinstance(error, OSError | OperationalError):
        log.error("The storage cannot be used: %s", str(error).partition("\n")[0])
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else None
    return problem_response(problem_of(error), headers)


def problem_of(error: Exception) -> Problem:
    """Returns the problem document for an error, with no details if the error is unexpected."""
    match error:
        case RefusedBodyError():
            return problem_of(error.cause)
        case _ if is_disk_full(error):
            return ProblemType.STORAGE_FULL("The server's disk is full; nothing was changed.")
        case HTTPException(status_code=status, detail=detail):
            title = HTTPStatus(status).phrase
            return Problem(type="about:blank", title=title, status=status, detail=detail)
        case ForbiddenError():
            return problem_of(HTTPException(403, str(error)))
        case RequestValidationError():
            report = ValidationReport()
            for item in error.errors():
                report.fault(*_fault(item))
            return Problem.of(report.error())
        case BadInputError():
            return Problem.of(error)
    for kind, (problem_type, fixed_detail) in _SIMPLE.items():
        if isinstance(error, kind):
            return problem_type(fixed_detail or str(error))
    return ProblemType.INTERNAL("The gateway failed; its log has the details.")


def _fault(item: Mapping[str, Any]) -> tuple[Place, str | None, str]:
    """Returns the place, the field and the message of one of FastAPI's validation errors."""
    _, *path = item["loc"]
    if item["type"] == "json_invalid":
        return Place(), None, f"the body is not valid JSON: {item['ctx']['error']}"
    if isinstance(item.get("input"), bytes):
        return Place(), None, "send the body with `Content-Type: application/json`"
    row = path.pop(0) + 1 if path and isinstance(path[0], int) else None
    return Place(row=row), ".".join(map(str, path)) or None, explain(item)
