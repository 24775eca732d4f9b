"""The client's methods for conflicts of interest, and for who is the same person."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from peerage.client.base import BaseClient, given_fields
from peerage.client.paths import path
from peerage.client.replies import read
from peerage.shared.api.conflicts import Doubts, FoundConflict, Moved
from peerage.shared.api.questions import Answered, OpenQuestion, Same


class ConflictMethods(BaseClient):
    """Conflicts and people."""

    def found_conflicts(self, conference: str, **filters: str) -> Iterator[FoundConflict]:
        """Yields the conflicts, declared or not. It takes `certainty`, `paper` and `reviewer`."""
        return self._list(FoundConflict, path(conference, "found-conflicts"), **filters)

    def questions(self, conference: str) -> Iterator[OpenQuestion]:
        """Yields a question for each cause of suspected conflicts, the most pressing first."""
        return self._list(OpenQuestion, path(conference, "questions"))

    def answer(self, conference: str, answers: Iterable[Same | Mapping[str, Any]]) -> Answered:
        """Saves answers, each with `kind`, `first`, `second` and `same`. None takes one back."""
        body = [given_fields(answer) for answer in answers]
        return self._post(Answered, path(conference, "same"), json=body)

    def answers(self, conference: str) -> list[Same]:
        """Returns the answers that were given, from the latest."""
        return [read(Same, each) for each in self.session.call("GET", path(conference, "same"))]

    def doubts(self, conference: str) -> Doubts:
        """Returns what could not be checked for conflicts, and who may be listed twice."""
        return self._get(Doubts, path(conference, "doubts"))

    def merge(
        self, conference: str, reviewer: str, same_as: str, *, dry_run: bool = False
    ) -> Moved:
        """Records that a member is the same person as `same_as`, which is an id or an address."""
        body = {"reviewer": reviewer, "same_as": same_as, "dry_run": dry_run}
        return self._post(Moved, path(conference, "merges"), json=body)

    def split(self, conference: str, reviewer: str, *, dry_run: bool = False) -> Moved:
        """Makes a member a separate person from whoever they were merged with."""
        body = {"reviewer": reviewer, "dry_run": dry_run}
        return self._post(Moved, path(conference, "splits"), json=body)
