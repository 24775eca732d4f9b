"""The client's methods for forecasting the committee and inviting prospects."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from pydantic import BaseModel

from peerage.client.base import BaseClient, given_fields
from peerage.client.paths import path
from peerage.client.pending import Pending
from peerage.shared.api.recruiting import Forecast, StoredProspect
from peerage.shared.api.resources import Invited, Saved
from peerage.shared.api.results import Mailing, RecruitingRun


class RecruitingMethods(BaseClient):
    """Recruiting."""

    def save_prospects(
        self, conference: str, records: Iterable[BaseModel | Mapping[str, Any]]
    ) -> Saved:
        """Adds or updates prospects. Each has a reviewer's fields, and perhaps an `archive`."""
        body = [given_fields(record) for record in records]
        return self._post(Saved, path(conference, "prospects"), json=body)

    def prospects(self, conference: str) -> Iterator[StoredProspect]:
        """Yields the people on the chair's list of prospects, and anybody else who was invited."""
        return self._list(StoredProspect, path(conference, "prospects"))

    def delete_prospect(self, conference: str, prospect: str) -> None:
        """Erases a prospect with their answer, so that they can be proposed again."""
        self.session.call("DELETE", path(conference, "prospects", prospect))

    def forecast(self, conference: str) -> Forecast:
        """Returns whether today's committee is large enough, and how many to invite."""
        return self._get(Forecast, path(conference, "forecast"))

    def recruit(self, conference: str, **settings: Any) -> Pending[RecruitingRun]:
        """Starts finding the gaps, the prospects who would help most, and the unmet duties."""
        return self._start(RecruitingRun, path(conference, "recruitments"), json=settings)

    def invite_prospects(
        self, conference: str, *prospects: str, by: str = "link", draft: bool = True
    ) -> Invited:
        """Marks prospects as invited, and starts drafting their letters. Nothing is sent.

        With `draft=False`, the letters are left to a later `draft_letters`.
        """
        body = {"prospects": prospects, "by": by, "draft": draft}
        return self._post(Invited, path(conference, "prospect-invitations"), json=body)

    def invitations_drafted(self, invited: Invited) -> Mailing | None:
        """Waits for the letters of `invite_prospects`. Returns None if it drafted no mailing."""
        return Pending(self.session, invited.job, Mailing).wait() if invited.job else None

    def record_answers(self, conference: str, state: str, *prospects: str) -> Saved:
        """Records that prospects have `accepted` or `declined`, or makes them `listed` again."""
        body = {"prospects": prospects, "state": state}
        return self._post(Saved, path(conference, "prospect-answers"), json=body)

    def download_invitees(
        self, conference: str, platform: str, file: Path | str, *, role: str = "reviewer"
    ) -> None:
        """Saves the list of those whom the platform is to invite, in its format."""
        query = urlencode({"platform": platform, "role": role})
        self.session.download(f"{path(conference, 'invitees')}?{query}", Path(file))
