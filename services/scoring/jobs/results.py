"""What scoring all pairs, or patching some, gives the job to store as its run."""

from collections.abc import Callable
from dataclasses import dataclass

from peerage.shared.results.runs import Basis, StoredScoresSummary
from peerage.shared.storage.database import Tx


@dataclass(frozen=True)
class Result:
    summary: StoredScoresSummary
    blobs: dict[str, str]
    basis: Basis
    save_fitted: Callable[[Tx], None] | None = None
