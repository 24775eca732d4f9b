"""What a run of matching read, and for whom."""

from collections.abc import Iterable
from dataclasses import dataclass

from peerage.shared.domain.people import PairIds
from peerage.shared.identity import keys
from peerage.shared.records import queries, versions
from peerage.shared.records.screens import screen_of
from peerage.shared.results import runs, scores, seating
from peerage.shared.results.matching_inputs import MatchingInputs
from peerage.shared.results.runs import Basis
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import ScoresUpdate
from peerage.shared.runtime.jobs.work import Wait, Work
from peerage.shared.storage.database import Row, Tx


@dataclass(frozen=True)
class Provenance:
    blobs: dict[str, str]
    basis: Basis

    @property
    def inputs(self) -> str:
        return self.blobs[runs.INPUTS]


def store(
    tx: Tx,
    work: Work,
    *,
    base: Row | None = None,
    seated: Iterable[PairIds] = (),
    **more: object,
) -> Provenance:
    """Stores what the transaction sees, with any `more` that the run was given.

    `seated` has the pairs that the run starts from.
    """
    today = MatchingInputs(tx, work.scope)
    if base:  # A revision has its base's settings, whatever the conference's have become.
        blobs, configured = today.store_revised(work.blobs, base), Basis.of(base).configured
    else:
        blobs = today.store(work.blobs, **more)
        configured = queries.stored_settings(tx, work.scope).get("matching", {})
    never_seated = sorted(seating.never_seated(tx, work.scope, seated))
    read = versions.current(tx, work.scope)
    return Provenance(blobs, Basis(versions=read, configured=configured, never_seated=never_seated))


def hidden_papers(tx: Tx, work: Work) -> frozenset[str]:
    """Returns the papers whose panels the job's starter may not change, as they are in conflict."""
    return screen_of(tx, work.scope, keys.person_behind(tx, work.id)).hidden


def wait_for_scores(tx: Tx, work: Work, *, afresh: bool = True) -> Wait | None:
    """Returns the scoring job to wait for, or None if the scores are current.

    Unless they are wanted `afresh`, it may compute only those of what has changed.
    """
    if (settings := scores.due(tx, work.scope, work.blobs, exactly=afresh)) is None:
        return None
    request = settings if afresh else ScoresUpdate(settings=settings)
    return Wait([specs.SCORES.job(request)], "Scoring", until=0.6)
