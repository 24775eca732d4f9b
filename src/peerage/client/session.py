"""HTTP requests with a key and retries, and the errors that their failures become."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import httpx
from pydantic import ValidationError

from peerage.shared.api.problems import Problem, ProblemType
from peerage.shared.errors import BadInputError, PeerageError, UnavailableError

Result = TypeVar("Result")
Upload = tuple[str, Callable[[], Iterable[bytes]]]  # a media type, and a way to start the body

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
        self.link_token = ""  # for `packed`

    def call(
        self,
        method: str,
        path: str,
        *,
        upload: Upload | None = None,
        **options: Any,
    ) -> Any:
        """Makes a request, and returns the JSON of its reply."""

        def parse(response: httpx.Response) -> Any:
            return response.json() if response.read() else None

        return self._exchange(method, path, parse, upload, options)

    def items(self, path: str, **filters: str) -> Iterator[Any]:
        """Yields every item of a list, page after page."""
        params = filters | {"limit": "5000"}
        while True:
            page = self.call("GET", path, params=params)
            yield from page["items"]
            if page["next_cursor"] is None:
                return
            params["cursor"] = page["next_cursor"]

    def download(self, path: str, target: Path) -> None:
        """Saves a file. The target is replaced only once the whole of it has come."""
        partial = target.with_name(f".{target.name}.partial")

        def save(response: httpx.Response) -> None:
            with partial.open("wb") as file:
                file.writelines(response.iter_bytes())
            partial.replace(target)

        try:
            self._exchange("GET", path, save, None, {})
        finally:
            partial.unlink(missing_ok=True)

    def _exchange(
        self,
        method: str,
        path: str,
        consume: Callable[[httpx.Response], Result],
        upload: Upload | None,
        options: dict[str, Any],
    ) -> Result:
        """Sends a request and consumes its reply, and repeats both if the connection breaks."""
        # All attempts share one key, so that a POST whose reply was lost is not carried out twice.
        headers = {"Idempotency-Key": str(uuid.uuid4())} if method == "POST" else {}
        retry_after = ""
        for attempt in range(self._retries + 1):
            time.sleep(_pause(attempt, retry_after))
            if upload:
                media_type, open_body = upload
                headers["Content-Type"] = media_type
                options["content"] = open_body()
            try:
                with self.http.stream(method, path, headers=headers, **options) as response:
                    if response.is_success:
                        return consume(response)
                    problem = _problem(response)
            except httpx.TransportError as error:
                cause, retry_after = str(error) or type(error).__name__, ""
                continue
            if problem.status not in _TRANSIENT:
                raise error_for(problem)
            cause = problem.detail
            retry_after = response.headers.get("retry-after", "")
        raise UnavailableError(f"The server at {self.http.base_url} cannot be reached: {cause}")


def _pause(attempt: int, retry_after: str) -> float:
    """Returns the seconds to wait before an attempt: as the server asked, or more each time."""
    if retry_after.isdecimal():
        return min(int(retry_after), 60)
    return min(0.25 * (2.0**attempt - 1), 8)


def _problem(response: httpx.Response) -> Problem:
    """Returns the problem document of a failed response, or makes one up from its status."""
    try:
        return Problem.model_validate_json(response.read())
    except ValidationError:  # It came from a proxy, or from some other server.
        status, title = response.status_code, response.reason_phrase
        detail = f"{response.url} answered {status} {title}."
        return Problem(type="about:blank", title=title, status=status, detail=detail)


class ApiError(PeerageError):
    """The server refused a request, or failed at it."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.detail)
        self.problem = problem


class JobFailedError(ApiError):
    """A job crashed on every attempt that it was allowed."""


class JobCancelledError(PeerageError):
    """The job that was being waited for was cancelled."""


def error_for(problem: Problem) -> PeerageError:
    """Returns the error to raise for a problem document, whether a request or a job failed."""
    if problem.type == ProblemType.BAD_INPUT.uri or problem.status == 413:
        return BadInputError(problem.detail, problem.errors)
    if problem.type == ProblemType.JOB_FAILED.uri:
        return JobFailedError(problem)
    return ApiError(problem)
