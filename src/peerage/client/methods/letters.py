"""The client's methods for drafting and sending letters."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peerage.client.base import BaseClient
from peerage.client.paths import path
from peerage.client.pending import Pending
from peerage.shared.api.letters import Letter, MailingStatus
from peerage.shared.api.results import Mailing


class LetterMethods(BaseClient):
    """Letters."""

    def draft_letters(self, conference: str, kind: str, **options: Any) -> Pending[Mailing]:
        """Starts drafting a letter to each person who has news of this kind. It takes `only`."""
        return self._start(Mailing, path(conference, "mailings"), json={"kind": kind, **options})

    def letters(self, mailing: Mailing, **filters: str) -> Iterator[Letter]:
        """Yields a mailing's letters, each with its state. It takes `state`."""
        return self._list(Letter, _of_mailing(mailing, "letters"), **filters)

    def download_letters(self, mailing: Mailing, name: str, folder: Path | str) -> Path:
        """Saves letters.csv or letters.zip. Without a mail server, they have the personal links."""
        self.session.download(_of_mailing(mailing, name), target := Path(folder, name))
        return target

    def send_test_copy(self, mailing: Mailing, letter: str) -> None:
        """Sends a copy of one letter to the organizer who made the key."""
        self.session.call("POST", _of_mailing(mailing, "letters", letter, "test-copy"))

    def send_letters(self, mailing: Mailing, *letters: str, by_hand: bool = False) -> MailingStatus:
        """Puts all drafts, or these letters, in the outbox. `by_hand` only records them as sent."""
        body = {"letters": letters, "by_hand": by_hand}
        return self._post(MailingStatus, _of_mailing(mailing, "send"), json=body)

    def stop_letters(self, mailing: Mailing) -> MailingStatus:
        """Stops sending a mailing. The letters that have not gone yet become drafts again."""
        return self._post(MailingStatus, _of_mailing(mailing, "stop"))

    def mailing_status(self, mailing: Mailing) -> MailingStatus:
        """Returns how many of a mailing's letters are in each state, such as `sent`."""
        return self._get(MailingStatus, _of_mailing(mailing, "status"))


def _of_mailing(mailing: Mailing, *segments: str) -> str:
    return path(mailing.conference, "mailings", mailing.id, *segments)
