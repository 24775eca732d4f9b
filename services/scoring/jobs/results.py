"""What scoring all pairs, or patching some, gives the job to store as its run."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from peerage.shared.numerics.arrays import Floats
from peerage.shared.results import runs
from peerage.shared.results.runs import Basis, StoredScores, StoredScoresSummary
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx


@dataclass(frozen=True)
class Result:
    summary: StoredScoresSummary
    blobs: dict[str, str]
    basis: Basis
    save_fitted: Callable[[Tx], None] | None = None


def store_best_scores(blobs: Blobs, best: Floats) -> str:
    return blobs.put(best.astype("<f4").tobytes())


def best_scores_of(blobs: Blobs, run: StoredScores) -> Floats:
    """Returns each paper's best score without a conflict, in the order of the run's matrix."""
    return np.frombuffer(blobs.get(run.blobs[runs.BEST_SCORES]), "<f4")
