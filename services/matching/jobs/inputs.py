"""The inputs of a matching job: waiting for scores, and recording what the run has read."""

from collections.abc import Iterable
from dataclasses import dataclass

from peerage.shared.domain.people import PairIds
from peerage.shared.identity import keys
from peerage.shared.records import versions
from peerage.shared.records.screens import screen_of
from peerage.shared.results import run_settings, runs, scores, seating
from peerage.shared.results.matching_inputs import MatchingInputs
from peerage.shared.results.runs import Basis, StoredAssignment
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import ScoresUpdate
from peerage.shared.runtime.jobs.work import Wait, Work
from peerage.shared.storage.database import Tx


@dataclass(frozen=True)
class Provenance:
    """The stored record of what a run read, from which its staleness is judged later."""

    blobs: dict[str, str]
    basis: Basis

    @property
    def inputs(self) -> str:
        return self.blobs[runs.INPUTS]


def store(
    tx: Tx,
    work: Work,
    *,
    base: StoredAssignment | None = None,
    seated: Iterable[PairIds] = (),
    **more: object,
) -> Provenance:
    """Stores the inputs that the transaction sees, plus any `more` that the run was given.

    `seated` are the pairs that the run starts from.
    """
    today = MatchingInputs(tx, work.scope)
    if base:  # A revision keeps its base run's settings, even if the conference's have changed.
        blobs, configured = today.store_revised(work.blobs, base), base.basis.configured
    else:
        blobs = today.store(work.blobs, **more)
        configured = run_settings.configured(tx, work.scope, "matching")
    never_seated = sorted(seating.never_seated(tx, work.scope, seated))
    read = versions.current(tx, work.scope)
    return Provenance(blobs, Basis(versions=read, configured=configured, never_seated=never_seated))


def hidden_papers(tx: Tx, work: Work) -> frozenset[str]:
    """Returns the papers hidden from whoever started the job. Their panels must not change."""
    return screen_of(tx, work.scope, keys.person_behind(tx, work.id)).hidden


def wait_for_scores(tx: Tx, work: Work, *, afresh: bool = True) -> Wait | None:
    """Returns a scoring job to wait for, or None if the text scores are up to date.

    Unless `afresh` is set, that job may score only the papers and reviewers that have changed.
    """
    if (settings := scores.due(tx, work.scope, work.blobs, exactly=afresh)) is None:
        return None
    request = settings if afresh else ScoresUpdate(settings=settings)
    return Wait([specs.SCORES.job(request)], "Scoring", until=0.6)
