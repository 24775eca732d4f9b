"""HTTP with a key, retries, and problem documents turned into errors."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import httpx
from pydantic import ValidationError

from peerage.client.errors import error_for
from peerage.shared.api.problems import Problem
from peerage.shared.errors import BadInputError, UnavailableError

_TRANSIENT = (429, 502, 503, 504)


class Session:
    def __init__(self, url: str, key: str, retries: int, **options: Any) -> None:
        if not url.startswith(("http://", "https://")):
            raise BadInputError(f"The server's URL should start with https:// or http://: {url}")
        options.setdefault("timeout", httpx.Timeout(300, connect=10))
        self.http = httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {key}"}, **options
        )
        self._retries = retries

    def call(
        self,
        method: str,
        path: str,
        *,
        upload: tuple[str, Callable[[], Iterable[bytes]]] | None = None,
        **options: Any,
    ) -> Any:
        """The JSON of the answer. `upload` is a media type, and a way to start the body afresh."""
        with closing(self._send(method, path, upload, options)) as response:
            return response.json() if response.read() else None

    def items(self, path: str, **filters: str) -> Iterator[Any]:
        """Every item of a list, page after page."""
        params = filters | {"limit": "1000"}
        while True:
            page = self.call("GET", path, params=params)
            yield from page["items"]
            if page["next_cursor"] is None:
                return
            params["cursor"] = page["next_cursor"]

    def download(self, path: str, target: Path) -> None:
        """The target is replaced only by a whole file."""
        partial = target.with_name(f".{target.name}.partial")
        try:
            with closing(self._send("GET", path, None, {})) as response, partial.open("wb") as file:
                file.writelines(response.iter_bytes())
            partial.replace(target)
        except httpx.TransportError as error:
            raise UnavailableError(f"The download of {target.name} broke off: {error}") from error
        finally:
            partial.unlink(missing_ok=True)

    def _send(
        self,
        method: str,
        path: str,
        upload: tuple[str, Callable[[], Iterable[bytes]]] | None,
        options: dict[str, Any],
    ) -> httpx.Response:
        # One key for all attempts: a POST whose answer was lost is not carried out twice.
        headers = {"Idempotency-Key": str(uuid.uuid4())} if method == "POST" else {}
        asked = ""
        for attempt in range(self._retries + 1):
            time.sleep(
                min(int(asked), 60) if asked.isdecimal() else min(0.25 * (2**attempt - 1), 8)
            )
            if upload:
                headers["Content-Type"], options["content"] = upload[0], upload[1]()
            request = self.http.build_request(method, path, headers=headers, **options)
            try:
                response = self.http.send(request, stream=True)
                if response.is_success:
                    return response
                problem = _problem(response)
            except httpx.TransportError as error:
                cause = str(error) or type(error).__name__
                continue
            if problem.status not in _TRANSIENT:
                raise error_for(problem)
            cause, asked = problem.detail, response.headers.get("retry-after", "")
        raise UnavailableError(f"The server at {self.http.base_url} cannot be reached: {cause}")


def _problem(response: httpx.Response) -> Problem:
    try:
        return Problem.model_validate_json(response.read())
    except ValidationError:  # It came from a proxy, or from some other server.
        status, title = response.status_code, response.reason_phrase
        detail = f"{response.url} answered {status} {title}."
        return Problem(type="about:blank", title=title, status=status, detail=detail)
