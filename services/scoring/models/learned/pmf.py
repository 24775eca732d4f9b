"""Probabilistic matrix factorisation, s = θ_r · ω_p, by alternating least squares."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from peerage.services.scoring.models.learned.training import Choice, Method
from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.numerics.arrays import Bools, Floats

_SWEEPS = 12


@dataclass(frozen=True)
class Factorisation:
    study: Study
    ratings: Ratings

    @property
    def options(self) -> dict[str, tuple[float, ...]]:
        return {"penalty": (0.5, 1, 2, 3, 5, 8, 15), "rank": (1, 2, 3, 5, 8)}

    def fit_each(self, targets: Floats, known: Bools, choice: Choice) -> Floats:
        fitted = []
        for values, chosen in zip(targets.T, known.T, strict=True):
            papers, reviewers = self._factors(values, chosen, choice)
            fitted.append((papers[self.ratings.papers] * reviewers[self.ratings.reviewers]).sum(1))
        return np.column_stack(fitted)

    def predict(self, targets: Floats, choice: Choice) -> Floats:
        papers, reviewers = self._factors(targets, np.ones(len(targets), bool), choice)
        return papers.astype(np.float32) @ reviewers.T.astype(np.float32)

    def _factors(self, targets: Floats, known: Bools, choice: Choice) -> tuple[Floats, Floats]:
        """Returns the factors of the papers and of the reviewers, fitted to the known targets."""
        shape = self.study.shape
        rank = int(choice["rank"])
        places = self.ratings.papers[known], self.ratings.reviewers[known]
        values = sparse.csr_array((targets[known], places), shape=shape)
        observed = sparse.csr_array((np.ones(known.sum()), places), shape=shape)
        by_paper = values, observed
        by_reviewer = values.T.tocsr(), observed.T.tocsr()
        rng = np.random.default_rng(self.study.settings.seed)
        reviewers: Floats = rng.normal(0, 0.5, (shape[1], rank))
        for _ in range(_SWEEPS):
            papers = _best_factors(*by_paper, reviewers, choice["penalty"])
            reviewers = _best_factors(*by_reviewer, papers, choice["penalty"])
        return papers, reviewers


def _best_factors(
    values: sparse.csr_array, observed: sparse.csr_array, others: Floats, penalty: float
) -> Floats:
    """Returns each row's factors, (rows, rank), by ridge regression on the columns' factors."""
    rank = others.shape[1]
    products = (others[:, :, None] * others[:, None, :]).reshape(len(others), -1)
    normal = (observed @ products).reshape(-1, rank, rank) + penalty * np.eye(rank)
    return np.asarray(np.linalg.solve(normal, (values @ others)[:, :, None])[:, :, 0])


METHOD = Method(Factorisation, initial="lm", reads_papers=False)
