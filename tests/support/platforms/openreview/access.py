"""What stands between a client and the endpoints: log-ins, rate limits, and a test's faults."""

import base64
import json
import math
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from tests.support.platforms.openreview.invitations import RefusedError

CHAIR = "~Chair1"
HOUR, WEEK = 3600, 7 * 24 * 3600


class Clock:
    """The site's time, which stands still until somebody sleeps.

    It can replace the `time` module of a client, whose waits then move the site's time at once:
    `monkeypatch.setattr("urllib3.util.retry.time", site.clock)` does that for openreview-py.
    """

    def __init__(self):
        self._now = float(int(time.time()))
        self.sleeps = []  # in seconds

    def time(self):
        return self._now

    monotonic = time

    def millis(self):
        return int(self._now * 1000)

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self._now += seconds


class Logins:
    def __init__(self, clock):
        self._clock = clock
        self._expiry = {}  # by token
        self.longest = WEEK  # A test can shorten it, to expire a token whatever a client asks for.

    def issue(self, seconds=None):
        """Returns a token that lasts an hour, unless the client asks for up to a week.

        api/client.py, `tokenExpiresIn`. The client reads its user from the token, which is a JWT.
        Inferred: a longer request is cut short, and the token has the usual `exp` claim.
        """
        expiry = self._clock.time() + min(seconds or HOUR, self.longest)
        claims = {"user": {"id": CHAIR, "profile": {"id": CHAIR}}, "exp": int(expiry)}
        parts = (json.dumps({"alg": "HS256"}), json.dumps(claims), f"synthetic-{len(self._expiry)}")
        token = ".".join(base64.urlsafe_b64encode(p.encode()).decode().rstrip("=") for p in parts)
        self._expiry[token] = expiry
        return token

    def expire_all(self):
        self._expiry = dict.fromkeys(self._expiry, 0)

    def check(self, token):
        if token not in self._expiry:  # Inferred, with its name.
            raise RefusedError(f"The token {token} is not valid", 401, "InvalidTokenError")
        if self._clock.time() >= self._expiry[token]:
            # Inferred from tests/test_client.py, and a reply that a user has quoted.
            raise RefusedError("The token is too old", 401, "TokenExpiredError")


@dataclass
class _Window:
    limit: int
    seconds: int
    end: float = 0
    used: int = 0


class RateLimits:
    """Limits for single endpoints. There are none until a test sets one, as the site's vary.

    Inferred from replies that users have quoted: 36 requests an hour for /attachment, in the
    tracker of mireklzicar/openreview_downloader, and 98 or 144 for other requests, in that of
    OpenReview's documentation. They show the body, and that refused requests count too. Nobody has
    quoted the headers.
    """

    def __init__(self, clock):
        self._clock = clock
        self._windows = {}
        self.sends_retry_after = True  # api/client.py obeys the header, so it may well be sent.

    def set(self, request="get_attachment", limit=36, seconds=HOUR):
        self._windows[request] = _Window(limit, seconds)

    def check(self, request):
        if not (window := self._windows.get(request)):
            return
        now = self._clock.time()
        if now >= window.end:
            window.end, window.used = now + window.seconds, 0
        window.used += 1
        if window.used <= window.limit:
            return
        wait = math.ceil(window.end - now)
        reset = datetime.fromtimestamp(window.end, UTC).isoformat(timespec="milliseconds")
        details = {"limit": window.limit, "remaining": 0, "used": window.used}
        details |= {"current": window.used, "resetTime": reset.replace("+00:00", "Z")}
        message = f"Request {window.used} is over the limit of {window.limit}: wait {wait} seconds"
        headers = {"Retry-After": str(wait)} if self.sends_retry_after else {}
        raise RefusedError(message, 429, "RateLimitError", details, headers)


@dataclass
class Fault:
    request: str | None  # None stands for every write.
    status: int | None  # None closes the connection with no reply.
    after: int  # the requests that still succeed first
    times: float
    is_applied: bool  # whether the next failing request takes effect all the same


class Faults:
    """Failures that a test orders. They model a network or an outage, and have no source."""

    def __init__(self):
        self._faults = []

    def fail(self, request, status=500, *, after=0, times=1, is_applied=False):
        """Lets `after` such requests through, and then fails `times` of them."""
        self._faults.append(Fault(request, status, after, times, is_applied))

    def interrupt(self, after_writes, *, is_applied=False):
        """Lets some writing requests through, and cuts off all later ones until `clear`.

        With `is_applied`, the first write that is cut off takes effect, and only its reply is lost.
        """
        self._faults.append(Fault(None, None, after_writes, math.inf, is_applied))

    def clear(self):
        self._faults.clear()

    def strike(self, request, is_write):
        """Returns the fault that this request meets, or None."""
        for fault in self._faults:
            if not (fault.request == request or (fault.request is None and is_write)):
                continue
            if fault.after:
                fault.after -= 1
            elif fault.times:
                struck = Fault(**vars(fault))
                fault.times, fault.is_applied = fault.times - 1, False
                return struck
        return None
