"""The routers under /v1, and the OpenAPI document that describes their routes."""

import json
import re
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Query

from peerage.services.gateway.http.access import GuardedRoute, bearer
from peerage.services.gateway.http.problems import PROBLEMS
from peerage.shared.errors import BadInputError, shown
from peerage.shared.runtime.lazy_routes import LazyRouter

CONFERENCE = "/v1/conferences/{conference}"

_OF_PAGING = {"limit", "cursor"}  # A reply without pages is its own only page.
_REFERENCE = re.compile(r"#/components/schemas/([\w-]+)")


def api_router(prefix: str, tag: str) -> LazyRouter:
    """Returns a router whose routes need an API key, and fail with problem documents."""
    return LazyRouter(
        prefix=prefix,
        tags=[tag],
        route_class=GuardedRoute,
        dependencies=[Depends(bearer), Depends(_require_known_parameters)],
        responses=PROBLEMS,
    )


async def _require_known_parameters(request: Request) -> None:
    """Refuses a parameter that a GET would ignore, such as a filter that it does not have."""
    if request.method != "GET" or not request.query_params:
        return
    fields = get_flat_params(request.scope["route"].dependant)
    known = {field.alias for field in fields if isinstance(field.field_info, Query)}
    if unknown := request.query_params.keys() - known - _OF_PAGING:
        takes = ", ".join(sorted(known)) or "none"
        raise BadInputError(f"There is no parameter {shown(min(unknown))} here; it takes {takes}.")


def install_openapi(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or _without_request_defaults(generate())

    app.openapi = openapi  # type: ignore[method-assign]


def _without_request_defaults(document: dict[str, Any]) -> dict[str, Any]:
    """Moves the defaults of requests' fields into their descriptions, in place.

    A request changes only the fields that it names. A generated client would name every field
    that has a default, and so erase titles and undo settings.
    """
    schemas = document["components"]["schemas"]
    operations = [each for methods in document["paths"].values() for each in methods.values()]
    unread, seen = [operation.get("requestBody") for operation in operations], set[str]()
    while unread:
        for name in set(_REFERENCE.findall(json.dumps(unread.pop()))) - seen:
            seen.add(name)
            unread.append(schemas[name])
            for field in schemas[name].get("properties", {}).values():
                _describe_default(field)
    return document


def _describe_default(field: dict[str, Any]) -> None:
    default = field.pop("default", None)
    if default not in (None, "", [], {}) and "$ref" not in field:
        sentence = f"Until it is set, it is `{json.dumps(default)}`."
        field["description"] = f"{field.get('description', '')} {sentence}".strip()
