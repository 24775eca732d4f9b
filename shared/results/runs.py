"""Storing and finding runs."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import ArrayLike
from pydantic import BaseModel

from peerage.shared.api.assignments import CURRENT
from peerage.shared.api.histograms import Histogram
from peerage.shared.api.jobs import Kind
from peerage.shared.errors import NotFoundError
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.blobs import digest_of
from peerage.shared.storage.database import Query, Row, Tx, now
from peerage.shared.storage.schema import (
    assignment_pairs,
    current_assignments,
    paper_decisions,
    runs,
)

INPUTS = "inputs.json"
# Blobs whose names have no suffix are not offered as files.
MATRIX = "matrix"
VOCABULARY = "vocabulary"


def save(tx: Tx, work: Work, kind: Kind, summary: BaseModel, blobs: Mapping[str, str]) -> None:
    """Stores a job's run under the job's id. `blobs` has the digest of each blob, by its name."""
    tx.execute(
        runs.insert().values(
            id=work.id,
            conference_id=work.scope.conference,
            kind=kind,
            summary=summary.model_dump(mode="json"),
            blobs=blobs,
            created_at=now(),
        )
    )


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
    table = paper_decisions if kind == Kind.DECISIONS else assignment_pairs
    return table.select().filter_by(run_id=run).order_by(*table.primary_key)


def manifest(inputs: Mapping[str, Any]) -> bytes:
    """Returns a run's record of what it read, as JSON. Equal inputs give equal bytes."""
    return json.dumps(inputs, sort_keys=True, separators=(",", ":")).encode()


def fingerprint(inputs: Mapping[str, Any]) -> str:
    """Returns the digest of the manifest of a run's inputs."""
    return digest_of(manifest(inputs))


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
