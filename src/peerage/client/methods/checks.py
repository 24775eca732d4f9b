"""The client's methods for checking submissions and reviews, and settling the findings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peerage.client.base import BaseClient
from peerage.client.paths import path
from peerage.client.pending import Pending
from peerage.shared.api.edits import Settled
from peerage.shared.api.findings import Finding, Outcome
from peerage.shared.api.results import CheckRun


class CheckMethods(BaseClient):
    """Checks."""

    def check(self, conference: str, **settings: Any) -> Pending[CheckRun]:
        """Starts checking the submissions and reviews. The settings become the conference's."""
        return self._start(CheckRun, path(conference, "checks"), json=settings)

    def findings(self, conference: str, **filters: str) -> Iterator[Finding]:
        """Yields the findings, strongest first. It takes `state`, `check`, `strength`, `paper`."""
        return self._list(Finding, path(conference, "findings"), **filters)

    def settle(
        self, conference: str, state: Outcome, *findings: str, **options: str | None
    ) -> Settled:
        """Gives findings a state: those with these ids, or all open ones of a `check`.

        It also takes `strength` and `note`. The reply's `undo` takes that back.
        """
        body = {"state": state, **options, **({"findings": findings} if findings else {})}
        return self._post(Settled, path(conference, "settlements"), json=body)

    def download_picture(self, conference: str, finding: str, target: Path | str) -> None:
        """Saves a PNG of a finding's page, with the place marked."""
        self.session.download(path(conference, "findings", finding, "picture.png"), Path(target))
