"""The client's methods for jobs, and for the runs and files that they leave."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, overload

from peerage.client.base import BaseClient
from peerage.client.paths import api_path, collection_of, model_of, path
from peerage.client.pending import Pending, Result
from peerage.client.replies import read
from peerage.shared.api.assignments import CURRENT
from peerage.shared.api.resources import Job, Platform
from peerage.shared.api.results import ExportRun, Run


class RunMethods(BaseClient):
    """Jobs, runs and files."""

    def jobs(self, conference: str) -> Iterator[Job]:
        """Yields a conference's background jobs, the oldest first."""
        return self._list(Job, path(conference, "jobs"))

    def job(self, job: str) -> Job:
        """Returns a job by its id, with its state and its progress."""
        return self._get(Job, api_path("jobs", job))

    def rename(self, job: str, name: str) -> Job:
        """Names a job and its run, which have the same id."""
        return read(Job, self.session.call("PATCH", api_path("jobs", job), json={"name": name}))

    def cancel(self, job: str) -> Job:
        """Stops a job and the jobs that it started. A job that has ended stays as it is."""
        return self._post(Job, api_path("jobs", job, "cancel"))

    def retry(self, job: str) -> Pending[Run]:
        """Starts a failed or cancelled job again."""
        return self._start(Run, api_path("jobs", job, "retry"))

    @overload
    def current(self, conference: str, kind: type[Result]) -> Result: ...
    @overload
    def current(self, conference: str, kind: str) -> Run: ...
    def current(self, conference: str, kind: type[Run] | str) -> Run:
        """Returns the current run of a kind, such as `DecisionsRun` or "decisions"."""
        return self._run(conference, model_of(kind) if isinstance(kind, str) else kind, CURRENT)

    def reread(self, run: Result) -> Result:
        """Returns a run again, with today's `stale`."""
        return self._run(run.conference, type(run), run.id)

    def acknowledge(self, conference: str, notice: str, *, undo: bool = False) -> None:
        """Keeps a group of notices out of `warnings` until it changes. `notice` is its id."""
        self.session.call("DELETE" if undo else "PUT", path(conference, "acknowledgements", notice))

    def export(self, conference: str, platform: Platform, **options: Any) -> Pending[ExportRun]:
        """Starts writing the files that a platform imports."""
        body = {"platform": platform, **options}
        return self._start(ExportRun, path(conference, "exports"), json=body)

    def download(self, run: Run, name: str, folder: Path | str) -> Path:
        """Saves one of the run's `files` in the folder, and returns its path."""
        target = Path(folder, Path(name).name)
        self.session.download(run.files[name], target)
        return target

    def download_current(self, conference: str, name: str, folder: Path | str) -> Path:
        """Saves report.html, or a table of records such as papers.csv, and returns its path."""
        target = Path(folder, name)
        self.session.download(path(conference, name), target)
        return target

    def _run(self, conference: str, kind: type[Result], run: str) -> Result:
        return self._get(kind, path(conference, collection_of(kind), run))
