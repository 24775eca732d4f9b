"""The client's methods for scoring the reviewers' expertise, and reading the scores."""

from collections.abc import Iterator
from typing import Any

from peerage.client.base import BaseClient
from peerage.client.paths import path
from peerage.client.pending import Pending
from peerage.shared.api.expertise import Explanation, RankedPair, ScoreTable
from peerage.shared.api.results import ElicitationRun, EvaluationRun, ScoresRun


class ExpertiseMethods(BaseClient):
    """Expertise."""

    def score(self, conference: str, **settings: Any) -> Pending[ScoresRun]:
        """Starts scoring every reviewer's expertise on every paper."""
        return self._start(ScoresRun, path(conference, "scores"), json=settings)

    def evaluate(self, conference: str, **settings: Any) -> Pending[EvaluationRun]:
        """Starts comparing models of expertise."""
        return self._start(EvaluationRun, path(conference, "evaluations"), json=settings)

    def elicit(self, conference: str, **settings: Any) -> Pending[ElicitationRun]:
        """Starts choosing the papers that each reviewer is asked to rate."""
        return self._start(ElicitationRun, path(conference, "elicitations"), json=settings)

    def reviewers_for(self, conference: str, paper: str, **filters: str) -> Iterator[RankedPair]:
        """Yields a paper's reviewers from the highest score, except any in conflict with it."""
        return self._list(RankedPair, path(conference, "papers", paper, "reviewers"), **filters)

    def papers_for(self, conference: str, reviewer: str, **filters: str) -> Iterator[RankedPair]:
        """Yields papers for a reviewer, from the highest score."""
        return self._list(RankedPair, path(conference, "reviewers", reviewer, "papers"), **filters)

    def scores_of(self, conference: str, papers: list[str], reviewers: list[str]) -> ScoreTable:
        """Returns the scores of these papers by these reviewers."""
        body = {"papers": papers, "reviewers": reviewers}
        return self._post(ScoreTable, path(conference, "score-requests"), json=body)

    def explain(self, conference: str, paper: str, reviewer: str) -> Explanation:
        """Returns the evidence behind one pair's score."""
        url = path(conference, "papers", paper, "reviewers", reviewer)
        return self._get(Explanation, url)
