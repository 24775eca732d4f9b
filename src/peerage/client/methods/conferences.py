"""The client's methods for creating, configuring and deleting conferences."""

from collections.abc import Iterator, Mapping
from typing import Any

from peerage.client.base import BaseClient, without_none
from peerage.client.paths import path
from peerage.client.pending import Pending
from peerage.client.replies import read
from peerage.shared.api.resources import Conference, Inventory, Saved
from peerage.shared.api.results import ImportRun


class ConferenceMethods(BaseClient):
    """Conferences."""

    def create_conference(self, name: str, settings: Mapping[str, Any] | None = None) -> Conference:
        """Creates an empty conference, with settings by section. Other methods take its `id`."""
        body = {"name": name, "settings": settings or {}}
        return self._post(Conference, "/v1/conferences", json=body)

    def conferences(self) -> Iterator[Conference]:
        """Yields the conferences that the key can see."""
        return self._list(Conference, "/v1/conferences")

    def conference(self, conference: str) -> Conference:
        """Returns a conference, with its name and its settings."""
        return self._get(Conference, path(conference))

    def configure(
        self, conference: str, settings: Mapping[str, Any], *, name: str | None = None
    ) -> Conference:
        """Changes some of a conference's settings, which are given by section, or its name."""
        body = {"settings": settings, **without_none(name=name)}
        return read(Conference, self.session.call("PATCH", path(conference), json=body))

    def delete_conference(self, conference: str) -> None:
        """Erases a conference with its files, jobs and results. Members' archives are kept."""
        self.session.call("DELETE", path(conference))

    def inventory(self, conference: str) -> Inventory:
        """Returns what a conference holds, and which stages it is ready for."""
        return self._get(Inventory, path(conference, "inventory"))

    def load_sample(self) -> Pending[ImportRun]:
        """Starts creating the synthetic sample. The run's `conference` is its id."""
        return self._start(ImportRun, "/v1/conferences/sample")

    def receive_sample_reviews(self, conference: str, *, late: bool = True) -> Saved:
        """Has the sample's assigned members write their reviews. With `late`, a few stay owed."""
        return self._post(Saved, path(conference, "sample-reviews"), params={"late": late})
