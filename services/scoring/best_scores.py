"""Each paper's best score without a conflict, which a run keeps beside its matrix."""

import numpy as np

from peerage.shared.numerics.arrays import Floats
from peerage.shared.results import runs
from peerage.shared.results.runs import StoredScores
from peerage.shared.storage.blobs import Blobs


def store_best_scores(blobs: Blobs, best: Floats) -> str:
    return blobs.put(best.astype("<f4").tobytes())


def best_scores_of(blobs: Blobs, run: StoredScores) -> Floats:
    """Returns each paper's best score without a conflict, in the order of the run's matrix."""
    return np.frombuffer(blobs.get(run.blobs[runs.BEST_SCORES]), "<f4")
