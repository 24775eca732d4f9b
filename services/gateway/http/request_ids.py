"""An id for each request, which appears in the response's headers and in the log."""

import logging
import re
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from peerage.shared.domain.ids import new_id
from peerage.shared.runtime import logs

log = logging.getLogger(__name__)

_HEADER = "X-Request-Id"
_USABLE = re.compile(r"[A-Za-z0-9_-]{1,64}")


class RequestIds:
    """Middleware that gives each request an id, and logs those that write or fail."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.monotonic()
        given = Headers(scope=scope).get(_HEADER, "")
        request_id = given if _USABLE.fullmatch(given) else new_id("req")
        scope.setdefault("state", {})["request_id"] = request_id

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)[_HEADER] = request_id
                if scope["method"] != "GET" or message["status"] >= 400:
                    # The route, not the path: paths hold users' ids, which are often addresses.
                    route = getattr(scope.get("route"), "path", "?")
                    seconds = time.monotonic() - started
                    log.info(
                        "%s %s: %d in %.3f s", scope["method"], route, message["status"], seconds
                    )
            await send(message)

        with logs.bound(request_id=request_id):
            return await self._app(scope, receive, send_with_id)
