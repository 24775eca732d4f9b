"""What a scores run has fitted, kept for late papers and reviewers and for explanations.

It is derived from the documents' texts, so it is stored as a pack of features of all of them. It
is thereby deleted when any of them is erased, and with its conference. Only the latest is kept.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields

import numpy as np
import sqlalchemy as sa
from scipy import sparse

from peerage.services.scoring.features.packs import narrow
from peerage.services.scoring.features.student import Student, Training
from peerage.services.scoring.models.study import Archives, Background, Papers, Sides
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.texts.words import Counts
from peerage.shared.records import corpus
from peerage.shared.results.runs import StoredScores
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.array_files import Array, bundle_chunks, map_bundle
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx
from peerage.shared.storage.schema import feature_packs

_TRAINING_ARRAYS = [field.name for field in fields(Training) if field.name != "x"]


@dataclass(frozen=True)
class Fitted:
    """A stored pack, memory-mapped, so that only what is used is read."""

    _arrays: Mapping[str, Array]

    @classmethod
    def find(cls, tx: Tx, scope: Scope, blobs: Blobs, run: StoredScores) -> "Fitted | None":
        """Returns what a run's scores come from, or None if that is not kept."""
        query = sa.select(feature_packs.c.blob).filter_by(**_owner(scope), id=run.summary.whole_run)
        if (blob := tx.scalar(query)) is None:
            return None
        with blobs.local(blob) as path:
            return cls(map_bundle(path))

    @property
    def student(self) -> Student | None:
        return Student.of(self._arrays) if "tokenizer" in self._arrays else None

    @property
    def training(self) -> Training | None:
        if "x data" not in self._arrays:
            return None
        others = {name: self._arrays[f"training {name}"] for name in _TRAINING_ARRAYS}
        return Training(self._matrix("x", len(self._arrays["wordpieces"])), **others)

    @property
    def stems(self) -> list[str]:
        return list(json.loads(self._arrays["stems"].tobytes()))

    def sides(self, settings: ScoringSettings, width: int) -> Sides:
        """Returns the run's papers and archives, with columns of zeros up to `width` stems."""
        arrays = self._arrays
        full_text, figures = json.loads(arrays["background"].tobytes())
        totals = np.pad(arrays["totals"], (0, width - len(arrays["totals"])))
        vectors = arrays["document vectors"]
        return Sides(
            Papers(self._matrix("papers", width).astype(np.float32), arrays["paper vectors"]),
            Archives(self._matrix("archives", width), self._matrix("owned", len(vectors)), vectors),
            Background(settings, full_text, totals, figures),
        )

    def _matrix(self, name: str, width: int) -> Counts:
        data, indices, starts = (self._arrays[f"{name} {p}"] for p in ("data", "indices", "starts"))
        return sparse.csr_array((data, indices, starts), shape=(len(starts) - 1, width))


def store(
    work: Work,
    keys: list[str],
    student: Student | None,
    training: Training | None,
    sides: Sides | None,
    stems: Iterable[str],
) -> Callable[[Tx], None]:
    """Writes the pack of this job's run. Returns the function that puts it in the last's place."""
    arrays = {} if student is None else dict(vars(student))
    if sides:
        arrays |= _arrays_of(sides) | {"stems": _json(list(stems))}
    if sides and training:
        arrays |= {f"training {name}": getattr(training, name) for name in _TRAINING_ARRAYS}
        arrays |= _arrays_of_matrix("x", training.x)
    blob = work.blobs.put_chunks(bundle_chunks(arrays)) if arrays else None

    def save(tx: Tx) -> None:
        owner = _owner(work.scope)
        tx.execute(feature_packs.delete().filter_by(**owner))
        if blob:
            tx.execute(feature_packs.insert().values(**owner, id=work.id, blob=blob, keys=keys))

    return save


def _arrays_of(sides: Sides) -> dict[str, Array]:
    papers, archives, background = sides
    arrays: dict[str, Array] = {
        "background": _json([background.full_text, background.figures]),
        "totals": background.totals,
        "paper vectors": papers.vectors,
        "document vectors": archives.vectors.astype(np.float16),  # Cosines move by about 1e-5.
    }
    matrices = {"papers": papers.counts, "archives": archives.counts, "owned": archives.owned}
    for name, matrix in matrices.items():
        arrays |= _arrays_of_matrix(name, matrix)
    return arrays


def _arrays_of_matrix(name: str, matrix: Counts) -> dict[str, Array]:
    parts = {"data": narrow(matrix.data), "indices": matrix.indices, "starts": matrix.indptr}
    return {f"{name} {part}": array for part, array in parts.items()}


def _json(value: object) -> Array:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _owner(scope: Scope) -> dict[str, str]:
    return {"organisation_id": scope.organisation, "extractor": corpus.fitted_packs(scope)}
