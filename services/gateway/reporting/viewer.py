"""Who is looking at a conference's results."""

from dataclasses import dataclass

from peerage.shared.api.results import Staleness
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.seats import PairProblem
from peerage.shared.records.screens import Screen
from peerage.shared.results import freshness
from peerage.shared.results.runs import AnyRun
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx


@dataclass(frozen=True)
class Viewer:
    """A conference, what is hidden of it, and the blobs in which its runs keep their inputs."""

    scope: Scope
    screen: Screen
    blobs: Blobs

    def stale(self, tx: Tx, run: AnyRun | None) -> list[Staleness]:
        return freshness.stale(tx, self.scope, self.blobs, run, self.screen.hidden) if run else []

    def problems(self, tx: Tx, run: AnyRun | None) -> dict[PairIds, PairProblem]:
        return freshness.problems(tx, self.scope, self.blobs, run.id) if run else {}
