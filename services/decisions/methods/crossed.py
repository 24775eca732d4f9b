"""The linear algebra of two crossed random effects, without the reviews-by-reviews covariance.

In units of the noise variance, that covariance is H = I + γa Za Zaᵀ + γb Zb Zbᵀ, where Za and Zb
say which paper and which reviewer each review has. Side b is eliminated, which leaves a system on
side a:

    h = 1 / (1 + γb db)      M = diag(da) − B diag(γb h) Bᵀ      S = I + γa M

Here B = Zaᵀ Zb, and da and db count reviews. Side a is the smaller of papers and reviewers. Every
formula also holds at γ = 0.
"""

from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from peerage.shared.numerics import conjugate_gradients
from peerage.shared.numerics.arrays import Floats, Ints

LARGEST_DENSE = 2500
_PROBES = 64


class Design:
    """The design of the model: each review's paper and reviewer, both numbered from 0.

    Attributes with two elements have the papers' first, and then the reviewers'.
    """

    def __init__(
        self, papers: Ints, reviewers: Ints, shape: tuple[int, int], seed: int = 0
    ) -> None:
        self.levels = papers, reviewers
        self.shape = shape
        self.seed = seed
        self.size = len(papers)
        self.a, self.b = (0, 1) if shape[0] <= shape[1] else (1, 0)
        self.dense = shape[self.a] <= LARGEST_DENSE
        reviews = np.arange(self.size)
        ones = np.ones(self.size)
        self.summing = [
            sparse.csr_array((ones, (levels, reviews)), shape=(count, self.size))
            for levels, count in zip(self.levels, shape, strict=True)
        ]
        self.counts = [np.diff(summing.indptr)[:, None] for summing in self.summing]
        self.joint = self.summing[self.a] @ self.summing[self.b].T  # B
        self.joint_transposed = self.joint.T.tocsr()

    @cached_property
    def probes(self) -> Floats:
        """Probe vectors for Hutchinson's trace estimator: their outer products average to I.

        They are fixed, so that the fit converges.
        """
        size = self.shape[self.a]
        if size <= _PROBES:
            return np.diag(np.full(size, size**0.5))
        return np.random.default_rng(self.seed).choice([-1.0, 1.0], (size, _PROBES))


class System:
    """The covariance H for given variance ratios γ.

    Its methods take and return matrices with a column for each right-hand side.
    """

    def __init__(self, design: Design, ratios: Floats) -> None:
        self.design = design
        self.ratios = ratios
        self._ga, self._gb = float(ratios[design.a]), float(ratios[design.b])
        self._da, self._db = design.counts[design.a], design.counts[design.b]
        self._h = 1 / (1 + self._gb * self._db)
        self._diagonal = 1 + self._ga * (self._da - design.joint @ (self._gb * self._h))

    def effects(self, values: Floats, tolerance: float = 1e-10) -> list[Floats]:
        """Returns the posterior means of the papers' effects, and of the reviewers' effects."""
        design = self.design
        shrink = self._gb * self._h
        ta, tb = (design.summing[axis] @ values for axis in (design.a, design.b))
        a = self._ga * self._solve(ta - design.joint @ (shrink * tb), tolerance)
        b = shrink * (tb - design.joint_transposed @ a)
        return [a, b] if design.a == 0 else [b, a]

    def residuals(self, values: Floats) -> Floats:
        """Returns H⁻¹ times the values."""
        papers, reviewers = self.effects(values)
        return values - papers[self.design.levels[0]] - reviewers[self.design.levels[1]]

    def traces(self) -> Floats:
        """Returns the trace of H⁻¹ Z Zᵀ, for the papers' Z and for the reviewers'."""
        through, overlap = self._links(self._h), self._links(self._h**2)
        m = sparse.diags_array(self._da[:, 0].astype(float)) - self._gb * through
        of_m, of_overlap = self._traces([m.tocsr(), overlap])
        both = np.array([of_m, (self._db * self._h).sum() - self._ga * of_overlap])
        return both[[self.design.a, self.design.b]]

    def log_determinant(self) -> float:
        """Returns log det H. The design must be dense."""
        return float(2 * np.log(np.diag(self._factor)).sum() - np.log(self._h).sum())

    def variances(self) -> list[Floats]:
        """Returns the effects' posterior variances, in units of the noise.

        The design must be dense.
        """
        shrink = (self._gb * self._h)[:, 0]
        spread = self.design.joint_transposed
        ones = np.ones(len(self._inverse))
        blocks = (spread[start : start + 1000] for start in range(0, len(shrink), 1000))
        passed_on = np.concatenate([(b * (b @ self._inverse)) @ ones for b in blocks])
        a, b = self._ga * np.diag(self._inverse), shrink + self._ga * shrink**2 * passed_on
        return [a, b] if self.design.a == 0 else [b, a]

    def _links(self, weights: Floats) -> sparse.csr_array:
        """Returns B diag(weights) Bᵀ."""
        return sparse.csr_array(self.design.joint @ (self.design.joint_transposed * weights))

    def _traces(self, matrices: list[sparse.csr_array]) -> list[float]:
        """Returns the trace of each matrix times S⁻¹.

        For a large design, probes estimate only the part that the inverse of S's diagonal misses.
        """
        if self.design.dense:
            return [float((matrix * self._inverse).sum()) for matrix in matrices]
        probes = self.design.probes
        rest = self._solve(probes, 1e-6) - probes / self._diagonal
        return [
            float(
                m.diagonal() @ (1 / self._diagonal[:, 0]) + np.vdot(m @ probes, rest) / len(rest.T)
            )
            for m in matrices
        ]

    def _solve(self, right: Floats, tolerance: float) -> Floats:
        """Returns S⁻¹ times `right`."""
        if self.design.dense:
            return np.asarray(linalg.cho_solve((self._factor, False), right, check_finite=False))
        design = self.design
        own = 1 + self._ga * self._da
        shrink = self._ga * self._gb * self._h

        def times(vectors: Floats) -> Floats:
            return np.asarray(
                own * vectors - design.joint @ (shrink * (design.joint_transposed @ vectors))
            )

        return conjugate_gradients.solve(times, right, self._diagonal, tolerance)

    @cached_property
    def _factor(self) -> Floats:
        """The upper Cholesky factor of S."""
        system = (-self._ga * self._gb * self._links(self._h)).toarray(order="F")
        np.fill_diagonal(system, self._diagonal)
        return np.asarray(linalg.cholesky(system, overwrite_a=True, check_finite=False))

    @cached_property
    def _inverse(self) -> Floats:
        upper, _ = linalg.lapack.dpotri(self._factor)
        return np.ascontiguousarray(upper + np.triu(upper, 1).T)
