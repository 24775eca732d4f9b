"""The client's methods for making, changing and reading assignments."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from peerage.client.base import BaseClient, given_fields, without_none
from peerage.client.paths import collection_of, path
from peerage.client.pending import Pending
from peerage.shared.api.assignments import (
    CURRENT,
    AssignedPair,
    Candidate,
    Candidates,
    Comparison,
    Swap,
    SwapVerdict,
)
from peerage.shared.api.panels import Panel
from peerage.shared.api.progress import Progress
from peerage.shared.api.results import AssignmentRun, AuditRun, ElicitationRun, TrialRun


class AssignmentMethods(BaseClient):
    """Assignments."""

    def match(self, conference: str, **settings: Any) -> Pending[AssignmentRun]:
        """Starts assigning reviewers to papers."""
        return self._start(AssignmentRun, path(conference, "assignments"), json=settings)

    def trial(self, conference: str, **changes: Any) -> Pending[TrialRun]:
        """Starts assigning with these changes to the current run's settings. That run stays."""
        return self._start(TrialRun, path(conference, "trials"), json=changes)

    def adopt(self, trial: TrialRun) -> Pending[AssignmentRun]:
        """Starts making a trial current. Refused if the assignment has changed since the trial."""
        return self._start(AssignmentRun, path(trial.conference, "trials", trial.id, "adopt"))

    def refill(self, conference: str, **request: Any) -> Pending[AssignmentRun]:
        """Starts filling the open seats of an assignment.

        It takes `declines`, `dropouts`, `group`, `settings`, `base` and `if_current`; or in place
        of a base, `pairs`, `taken_off` and `seniors`.
        """
        return self._start(AssignmentRun, path(conference, "refills"), json=request)

    def swap(
        self, conference: str, *swaps: Swap | Mapping[str, str], **options: Any
    ) -> Pending[AssignmentRun]:
        """Starts making swaps in the current assignment.

        Each has a `paper`, and a reviewer to `remove`, to `add`, or both. The options are
        `base`, `if_current` and `raise_need`.
        """
        body = {"swaps": [given_fields(swap) for swap in swaps], **options}
        return self._start(AssignmentRun, path(conference, "swaps"), json=body)

    def check_swaps(self, conference: str, *swaps: Mapping[str, str]) -> SwapVerdict:
        """Says which rules these swaps would break, without making them."""
        return self._post(SwapVerdict, path(conference, "swap-checks"), json={"swaps": swaps})

    def restore(self, run: AssignmentRun, *, if_current: str | None = None) -> None:
        """Makes an earlier assignment the current one."""
        url = path(run.conference, "assignments", run.id, "restore")
        self.session.call("POST", url, params=without_none(if_current=if_current))

    def apply_fix(self, run: AssignmentRun, number: int = 0) -> Pending[AssignmentRun]:
        """Applies one of `run.shortage.fixes`, and starts assigning again."""
        url = path(run.conference, "assignments", run.id, "fixes", str(number))
        return self._start(AssignmentRun, url)

    def apply_swaps(self, run: AssignmentRun) -> Pending[AssignmentRun]:
        """Starts making the swaps in `run.shortage.swaps`."""
        return self._start(AssignmentRun, path(run.conference, "assignments", run.id, "swaps"))

    def audit(self, conference: str, **request: Any) -> Pending[AuditRun]:
        """Starts checking an assignment made elsewhere. It takes `pairs` and `settings`."""
        return self._start(AuditRun, path(conference, "audits"), json=request)

    def assignment(self, conference: str, run: str = CURRENT) -> AssignmentRun:
        """Returns the summary of the current assignment, or of the run with this id."""
        return self._get(AssignmentRun, path(conference, "assignments", run))

    def compare(
        self, before: AssignmentRun | TrialRun, after: AssignmentRun | TrialRun
    ) -> Comparison:
        """Returns what changed from one assignment or trial to another."""
        url = path(after.conference, "assignments", after.id, "changes")
        return self._get(Comparison, url, since=before.id)

    def progress(
        self, conference: str, pairs: Iterable[Mapping[str, str]] | None = None
    ) -> Progress:
        """Returns who owes reviews and which papers need attention: now, or under these pairs."""
        url = path(conference, "progress")
        if pairs is None:
            return self._get(Progress, url)
        return self._post(Progress, url, json={"pairs": list(pairs)})

    def panels(self, run: AssignmentRun, **filters: Any) -> Iterator[Panel]:
        """Yields each paper's panel, the worst first. It takes `paper` and `with_concerns`."""
        return self._list(Panel, path(run.conference, "assignments", run.id, "panels"), **filters)

    def candidates(self, run: AssignmentRun, paper: str, **options: str | int) -> list[Candidate]:
        """Returns who else could review a paper. It takes `replacing` and `limit`."""
        url = path(run.conference, "assignments", run.id, "papers", paper, "candidates")
        return self._get(Candidates, url, **options).items

    def pairs(
        self, run: AssignmentRun | TrialRun | ElicitationRun, **filters: str
    ) -> Iterator[AssignedPair]:
        """Yields a run's pairs of a paper and a reviewer. It takes `paper` and `reviewer`."""
        kind = collection_of(type(run))
        return self._list(AssignedPair, path(run.conference, kind, run.id, "pairs"), **filters)
