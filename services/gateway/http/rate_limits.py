"""Rate limits: a token bucket for each key, in each gateway process."""

import math
import time

from starlette.exceptions import HTTPException

_BURST_SECONDS = 2


class RateLimits:
    """The token buckets of all keys. Each is kept as the time at which it is full again."""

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
