"""A job that has been started."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from peerage.client.replies import read
from peerage.client.session import JobCancelledError, Session, error_for
from peerage.shared.api.resources import Job
from peerage.shared.api.results import Run

Result = TypeVar("Result", bound=Run)


class Pending(Generic[Result]):
    """A job that has been started, and whose result can be waited for."""

    def __init__(self, session: Session, job: Job, result: type[Result]) -> None:
        self._session = session
        self._result = result
        self.job = job

    def refresh(self) -> Job:
        """Fetches the job's present state, and returns it."""
        self.job = read(Job, self._session.call("GET", f"/v1/jobs/{self.job.id}"))
        return self.job

    def cancel(self) -> Job:
        self.job = read(Job, self._session.call("POST", f"/v1/jobs/{self.job.id}/cancel"))
        return self.job

    def wait(
        self, on_progress: Callable[[Job], object] | None = None, timeout: float | None = None
    ) -> Result:
        """Waits for the job to end, and returns its result.

        A TimeoutError leaves the job running.
        """
        started = time.monotonic()
        while not self.refresh().finished:
            if on_progress:
                on_progress(self.job)
            waited = time.monotonic() - started
            if timeout is not None and waited > timeout:
                raise TimeoutError(f"Job {self.job.id} is still {self.job.state}.")
            time.sleep(min(0.02 + waited / 60, 1))
        if self.job.error:
            raise error_for(self.job.error)
        if self.job.result is None:
            raise JobCancelledError(f"Job {self.job.id} was cancelled.")
        return read(self._result, self._session.call("GET", self.job.result))
