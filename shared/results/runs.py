"""Storing and finding runs."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import ArrayLike
from pydantic import BaseModel, TypeAdapter

from peerage.shared.api.assignments import CURRENT
from peerage.shared.api.base import Histogram
from peerage.shared.api.jobs import Kind
from peerage.shared.domain.people import PairIds
from peerage.shared.errors import NotFoundError
from peerage.shared.notices import (
    Notice,
    grouped,
)
from peerage.shared.results import layers
from peerage.shared.results.findings import Finding
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.database import Query, Row, Tx, now
from peerage.shared.storage.schema import (
    current_assignments,
    runs,
)

INPUTS = "inputs.json"
# Blobs whose names have no suffix are not offered as files.
MATRIX = "matrix"
VOCABULARY = "vocabulary"
WHOLE_INPUTS = "whole inputs"  # those that a revision lists its differences from
SENT = "sent"  # the seats that a platform has once it has taken an export
DECIDED = "decided"  # and the decisions
REVIEW_REASONS = "review reasons"  # by paper: why its reviews call for a discussion
_NOTICES = TypeAdapter(list[Notice])


class Basis(BaseModel):
    """What a run keeps, besides its inputs, for telling later whether it is stale.

    A run of the first release has none of it.
    """

    versions: dict[str, str] | None = None  # of the records that it read
    configured: dict[str, Any] | None = None  # the conference's own settings for its stage
    known: list[Finding] | None = None  # the faults that it was made with, and told of
    is_sound: bool = False  # It had no others.
    freed: list[PairIds] = []  # of an assignment: the platform's seats that it gave up
    never_seated: list[PairIds] = []  # the reviews that it knew to be by people without a seat
    sources: dict[str, str | None] = {}  # of an export: its runs, by kind
    pinned: list[str] = []  # the kinds of those that were asked for by name

    @classmethod
    def of(cls, run: Row) -> "Basis":
        return cls.model_validate(run.basis)

    def has_read(self, versions: Mapping[str, str], kinds: Iterable[str]) -> bool:
        """Returns whether it read these very versions of some kinds of record."""
        read = self.versions
        return read is not None and all(read.get(kind) == versions.get(kind) for kind in kinds)


def save(
    tx: Tx,
    work: Work,
    kind: Kind,
    summary: BaseModel,
    notices: Iterable[Notice],
    blobs: Mapping[str, str],
    basis: Basis | None = None,
    base: str | None = None,
) -> None:
    """Stores a job's run under the job's id. `blobs` has the digest of each blob, by its name.

    With a `base`, the run has that one's rows wherever it stores none of its own.
    """
    kept = [notice for group in grouped(notices) for notice in group]
    tx.execute(
        runs.insert().values(
            id=work.id,
            conference_id=work.scope.conference,
            kind=kind,
            summary=summary.model_dump(mode="json"),
            notices=_NOTICES.dump_python(kept, mode="json", exclude_defaults=True),
            blobs=blobs,
            created_at=now(),
            basis=basis.model_dump(mode="json", exclude_defaults=True) if basis else {},
            base_id=base,
        )
    )


def notices(run: Row) -> list[Notice]:
    return _NOTICES.validate_python(run.notices)


def find(tx: Tx, conference: str, kind: Kind, run: str) -> Row:
    """Returns a run, or raises NotFoundError. `run` is an id, or "current"."""
    if run == CURRENT:
        row = current(tx, conference, kind)
        missing = f"{kind} yet"
    else:
        row = tx.execute(of_kind(conference, kind).filter_by(id=run)).first()
        missing = f"{kind} run {run!r}"
    if row is None:
        raise NotFoundError(f"The conference has no {missing}.")
    return row


def current(tx: Tx, conference: str, kind: Kind) -> Row | None:
    """Returns the latest run of a kind; but of assignments, the one that was last made current."""
    if kind != Kind.ASSIGNMENT:
        return latest(tx, conference, kind)
    chosen = sa.select(current_assignments.c.run_id).filter_by(conference_id=conference)
    return tx.execute(runs.select().where(runs.c.id.in_(chosen))).first()


def latest(tx: Tx, conference: str, kind: Kind) -> Row | None:
    return tx.execute(of_kind(conference, kind).limit(1)).first()


def of_kind(conference: str, kind: Kind) -> Query:
    """Selects a conference's runs of one kind, the newest first."""
    return runs.select().filter_by(conference_id=conference, kind=kind).order_by(runs.c.id.desc())


def rows(kind: Kind, run: str) -> Query:
    """Selects a run's decisions by rank, or the pairs of an assignment or an elicitation."""
    return layers.decisions(run) if kind == Kind.DECISIONS else layers.pairs(run)


def histogram(values: ArrayLike, bins: int = 20) -> Histogram:
    """Counts the finite values in bins of equal width."""
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    if finite.size == 0:
        return Histogram(edges=[], counts=[])
    edges = np.unique(np.linspace(finite.min(), finite.max(), bins + 1))
    if edges.size == 1:
        return Histogram(edges=[edges[0], edges[0]], counts=[finite.size])
    return Histogram(edges=edges.tolist(), counts=np.histogram(finite, edges)[0].tolist())
