"""The client's methods for deciding on papers, and reading the decisions."""

from collections.abc import Iterator
from typing import Any

from peerage.client.base import BaseClient, without_none
from peerage.client.paths import path
from peerage.client.pending import Pending
from peerage.client.replies import read
from peerage.shared.api.decisions import CalibratedReview, PaperDecision, ReviewerBias
from peerage.shared.api.resources import Job
from peerage.shared.api.results import AssignmentRun, DecisionsRun


class DecisionMethods(BaseClient):
    """Decisions."""

    def decide(self, conference: str, **settings: Any) -> Pending[DecisionsRun]:
        """Starts ranking papers by their reviews, and accepting them up to the cap."""
        return self._start(DecisionsRun, path(conference, "decisions"), json=settings)

    def decide_again(self, conference: str) -> Pending[DecisionsRun]:
        """Starts deciding on today's reviews, with the settings of the latest decisions."""
        return self._start(DecisionsRun, path(conference, "decisions", "again"))

    def override(
        self,
        conference: str,
        paper: str,
        decision: str,
        *,
        note: str,
        author: str,
        tier: str | None = None,
        if_current: str | None = None,
    ) -> Pending[DecisionsRun]:
        """Records the chair's own decision on a paper, and starts a decisions run with it."""
        body = {"paper": paper, "decision": decision, "note": note, "author": author}
        body |= without_none(tier=tier, if_current=if_current)
        return self._start(DecisionsRun, path(conference, "overrides"), json=body)

    def withdraw_override(
        self, conference: str, paper: str, *, if_current: str | None = None
    ) -> Pending[DecisionsRun]:
        """Takes back the chair's own decision on a paper, and starts deciding without it."""
        params = without_none(if_current=if_current)
        job = self.session.call("DELETE", path(conference, "overrides", paper), params=params)
        return Pending(self.session, read(Job, job), DecisionsRun)

    def start_next_phase(self, run: DecisionsRun) -> Pending[AssignmentRun]:
        """Applies a run's plan for a second phase, and starts assigning the extra reviews."""
        return self._start(AssignmentRun, path(run.conference, "decisions", run.id, "next-phase"))

    def decisions(self, run: DecisionsRun) -> Iterator[PaperDecision]:
        """Yields each paper's decision, score index and chance of acceptance, by rank."""
        return self._list(PaperDecision, path(run.conference, "decisions", run.id, "papers"))

    def calibrated_reviews(self, run: DecisionsRun, **filters: str) -> Iterator[CalibratedReview]:
        """Yields each review's score, as given and without its writer's bias. It takes `paper`."""
        return self._list(
            CalibratedReview, path(run.conference, "decisions", run.id, "reviews"), **filters
        )

    def biases(self, run: DecisionsRun) -> Iterator[ReviewerBias]:
        """Yields an estimate of how harsh or lenient each reviewer and meta-reviewer is."""
        return self._list(ReviewerBias, path(run.conference, "decisions", run.id, "biases"))
