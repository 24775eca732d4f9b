"""Makes openreview-py's requests: logs in, waits out rate limits and outages, and words errors.

The library's own retries are turned off. They wait in silence, skip profile searches and edges,
and post a note twice if only the reply to it was lost.
"""

import io
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import urlsplit

from peerage.live.site import OPENREVIEW_URL
from peerage.shared.errors import BadInputError, DeploymentError, UnavailableError, counted

try:
    import openreview
    import requests
except ImportError as error:
    raise DeploymentError(
        "OpenReview support is not installed. Run: pip install 'peerage[openreview]'"
    ) from error

_FIRST_API = {OPENREVIEW_URL: "https://api.openreview.net"}  # API 1 has the older publications.
_TRIES = 8  # The pauses between them double from a second, and add up to about two minutes.
_LONGEST_WAIT = 6 * 3600  # seconds
_LONGEST_LOGIN = 7 * 24 * 3600  # A login lasts an hour unless more is asked for.
_SHORTEST_LOGIN = 60  # A login that is rejected sooner has not expired, and another is no help.
_TIMEOUTS = 20, 600  # seconds to connect, and seconds of silence within a reply
_NO_TOKEN = "none"  # With no token at all, a client would log in before its retries are off.

Result = TypeVar("Result")
Edge, NoteToPost = openreview.api.Edge, openreview.api.Note


class MissingError(BadInputError):
    """OpenReview has no such group, invitation or file."""


class RefusedError(BadInputError):
    """A request breaks one of the venue's rules."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"OpenReview refused the request: {reason}")
        self.reason = reason


class _LoginError(BadInputError):
    """OpenReview does not accept the token."""


class _TemporaryError(Exception):
    """A failure that may pass. `wait` is how many seconds OpenReview has asked for, if it has."""

    def __init__(self, reason: str, wait: float | None = None) -> None:
        super().__init__(reason)
        self.wait = wait


@dataclass(frozen=True)
class Login:
    token: str = field(default="", repr=False)
    username: str = ""
    password: str = field(default="", repr=False)


class _Adapter(requests.adapters.HTTPAdapter):  # type: ignore[misc]
    """Sends each request once and with a time limit. Keeps the last reply for its headers."""

    reply: Any = None

    def send(self, request: Any, **options: Any) -> Any:
        self.reply = super().send(request, **options | {"timeout": _TIMEOUTS})
        return self.reply


class Connection:
    def __init__(self, url: str, login: Login, announce_wait: Callable[[str], None]) -> None:
        self._url, self._login, self._announce_wait = url, login, announce_wait
        self._secrets = [login.token, login.password]
        self._adapter = _Adapter()
        self._logged_in_at = 0.0
        self._has_answered = False
        self.client = self._once(lambda: openreview.api.OpenReviewClient(url, token=_NO_TOKEN))
        for prefix in list(self.client.session.adapters):
            self.client.session.mount(prefix, self._adapter)
        self.clients = [self.client]  # one for each version of the API
        if url in _FIRST_API:
            older = openreview.Client(_FIRST_API[url], token=_NO_TOKEN)
            older.session, older.headers = self.client.session, self.client.headers  # one login
            self.clients.append(older)
        if login.token:
            self.client.headers["Authorization"] = f"Bearer {login.token}"
        else:
            self._log_in()

    def close(self) -> None:
        self.client.session.close()

    def now(self) -> int:
        """Returns the time in milliseconds, which is how OpenReview writes it."""
        return int(time.time() * 1000)

    def call(
        self, request: Callable[[], Result], outcome: Callable[[], Result | None] = lambda: None
    ) -> Result:
        """Makes a request, and repeats it after a rate limit, an outage or an expired login.

        A write may have taken effect although it failed. So `outcome` is asked before a repeat,
        and what it finds on the site is returned instead.
        """
        attempt = 0
        while True:
            try:
                result = self._once(request)
            except _TemporaryError as failure:
                self._wait(failure, attempt)
            except _LoginError:
                if not self._login.password or time.time() - self._logged_in_at < _SHORTEST_LOGIN:
                    raise
                self._log_in()
            else:
                self._has_answered = True
                return result
            if found := outcome():
                return found
            attempt += 1

    def wait_until(self, is_done: Callable[[], bool]) -> bool:
        """Checks at growing intervals for about two minutes. Returns whether it is done."""
        for attempt in range(_TRIES - 1):
            if is_done():
                return True
            time.sleep(2**attempt)
        return is_done()

    def _log_in(self) -> None:
        def log_in() -> None:
            self._logged_in_at = time.time()
            with redirect_stdout(sys.stderr):  # The library may ask for a second factor.
                self.client.login_user(self._login.username, self._login.password, _LONGEST_LOGIN)

        self.client.headers.pop("Authorization", None)
        self.call(log_in)
        self._secrets.append(self.client.token)

    def _once(self, request: Callable[[], Result]) -> Result:
        """Converts openreview-py's errors to peerage's, and mutes its printing of whole replies."""
        try:
            with redirect_stdout(io.StringIO()):
                return request()
        except requests.RequestException as error:
            failure = f"{self._url} does not answer as OpenReview does ({type(error).__name__})"
            if not self._has_answered:
                raise UnavailableError(f"{failure}. Check --site and your network.") from None
            raise _TemporaryError(failure) from None
        except openreview.OpenReviewException as error:
            raise self._explained(error.args[0] if error.args else "") from None

    def _wait(self, failure: _TemporaryError, attempt: int) -> None:
        seconds = 2**attempt if failure.wait is None else max(failure.wait, 0) + 1
        if attempt + 1 >= _TRIES or seconds > _LONGEST_WAIT:
            raise UnavailableError(f"{failure}. Try again later.") from None
        is_long = seconds >= 120
        length = counted(round(seconds / 60), "minute") if is_long else f"{seconds:.0f} s"
        end = datetime.fromtimestamp(time.time() + seconds).astimezone()
        advice = ". You can also stop now, and run the command again later" if is_long else ""
        self._announce_wait(f"{length}, until {end:%H:%M}, as {failure}{advice}")
        time.sleep(seconds)

    def _explained(self, error: object) -> Exception:
        body: dict[str, Any] = error if isinstance(error, dict) else {"message": error}
        message, reply = str(body.get("message")), self._adapter.reply
        for secret in filter(None, self._secrets):
            message = message.replace(secret, "…")
        message, status = message[:300], HTTPStatus.OK if reply is None else reply.status_code
        if status == HTTPStatus.UNAUTHORIZED or "Token" in str(body.get("name")):
            remedy = (
                "Check OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD."
                if self._login.password
                else "Set a new OPENREVIEW_TOKEN. With OPENREVIEW_USERNAME and "
                "OPENREVIEW_PASSWORD, peerage logs in again by itself."
            )
            return _LoginError(f"OpenReview rejected the login ({message}). {remedy}")
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            return _rate_limit(reply, body.get("details") or {})
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return _TemporaryError(f"OpenReview answered with status {status}")
        if status == HTTPStatus.NOT_FOUND:
            return MissingError(f"Not found on OpenReview: {message}")
        if status == HTTPStatus.BAD_REQUEST:
            return RefusedError(message)
        return BadInputError(f"OpenReview refused the request: {message}")


def _rate_limit(reply: Any, details: dict[str, Any]) -> _TemporaryError:
    """Reads which limit was reached and when it ends, by the site's own clock."""
    endpoint = urlsplit(reply.url).path.strip("/")
    number = details.get("limit", "a limited number of")
    reason = f"OpenReview allows only {number} requests for {endpoint} at a time"
    if (asked := reply.headers.get("Retry-After", "")).isdecimal():
        return _TemporaryError(reason, int(asked))
    try:
        end = datetime.fromisoformat(details["resetTime"])
        wait = end - parsedate_to_datetime(reply.headers["Date"])
    except (KeyError, TypeError, ValueError):
        return _TemporaryError(reason)
    return _TemporaryError(reason, wait.total_seconds())
