"""Calibration (equations 10 to 18): score = quality + reviewer's bias + noise.

The overall mean is the scores' plain mean. The variances are fitted by maximum likelihood, with the
noise variance profiled out, by Newton steps on the average information matrix.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peerage.services.decisions.methods.crossed import Design, System
from peerage.shared.numerics.arrays import Bools, Floats

_MOST_STEPS = 100
_LARGEST_RATIO = 1e6  # A variance ratio this large stands for a noise of 0.


@dataclass(frozen=True)
class Calibration:
    """The calibration model, fitted to a set of review scores."""

    system: System
    scores: Floats  # (reviews,)
    noise: float  # the noise variance

    @property
    def variances(self) -> Floats:
        """The variances of quality, of bias and of noise."""
        return np.asarray(self.noise * np.append(self.system.ratios, 1))

    @cached_property
    def effects(self) -> list[Floats]:
        """The posterior means of the papers' effects, and of the reviewers' effects."""
        return [e[:, 0] for e in self.system.effects((self.scores - self.scores.mean())[:, None])]

    @property
    def quality(self) -> Floats:
        return np.asarray(self.scores.mean() + self.effects[0])

    @property
    def bias(self) -> Floats:
        return self.effects[1]

    @property
    def calibrated(self) -> Floats:
        """The scores less their reviewers' bias, (reviews,): y of equation 17."""
        return self.scores - self.bias[self.system.design.levels[1]]

    def deviations(self, count: int, rng: np.random.Generator) -> list[Floats]:
        """Returns `count` posterior draws of the papers' and reviewers' effects, less their means.

        Each is a draw from the prior, less the effects that would be inferred from reviews
        simulated with that draw.
        """
        design = self.system.design
        *effects, values = (
            spread * rng.standard_normal((size, count), np.float32)
            for spread, size in zip(
                np.sqrt(self.variances), (*design.shape, design.size), strict=True
            )
        )
        for effect, levels in zip(effects, design.levels, strict=True):
            values += effect[levels]
        inferred = self.system.effects(values, tolerance=3e-3)
        return [effect - guess for effect, guess in zip(effects, inferred, strict=True)]


def calibrate(design: Design, scores: Floats) -> Calibration:
    """Fits the model to the scores.

    If no reviewer has two reviews, bias cannot be told from noise, and is taken to be 0. If no
    paper has two reviews, quality is taken to vary as much as the noise.
    """
    centred = (scores - scores.mean())[:, None]
    if np.ptp(scores) == 0:
        return Calibration(System(design, np.zeros(2)), scores, 0)
    estimable = repeats(design)
    ratios = _fit(design, centred, estimable)
    system = System(design, ratios if estimable[0] else np.array([1, 2 * ratios[1]]))
    return Calibration(system, scores, _noise(centred, system.residuals(centred)))


def repeats(design: Design) -> Bools:
    """Returns whether any paper has two reviews, and whether any reviewer has."""
    return np.array([counts.max() > 1 for counts in design.counts])


def negative_log_likelihood(system: System, centred: Floats, noise: float | None = None) -> float:
    """Returns the negative log likelihood (equation 15), by default at equation 16's noise."""
    best = _noise(centred, system.residuals(centred))
    noise = noise or best
    twice = len(centred) * (np.log(2 * np.pi * noise) + best / noise) + system.log_determinant()
    return float(twice) / 2


def _noise(centred: Floats, residuals: Floats) -> float:
    return float(np.vdot(centred, residuals)) / len(centred)


def _fit(design: Design, centred: Floats, estimable: Bools) -> Floats:
    """Returns the maximum-likelihood variances of quality and bias, as ratios to the noise's."""
    tolerance = 1e-6 if design.dense else 1e-3
    system = System(design, np.where(estimable, [0.7, 0.2], 0.0))
    for _ in range(_MOST_STEPS):
        ratios = system.ratios
        target = (ratios + _step(system, centred, estimable)).clip(0, _LARGEST_RATIO)
        if np.allclose(target, ratios, rtol=tolerance, atol=tolerance / 100):
            return target
        if design.dense:
            system = _downhill(system, target, centred)
            if system.ratios is ratios:
                break
        else:
            system = System(design, target)
    return system.ratios


def _step(system: System, centred: Floats, estimable: Bools) -> Floats:
    """Returns a Newton step on the two variance ratios, using the average information matrix."""
    design = system.design
    residuals = system.residuals(centred)
    noise = _noise(centred, residuals)
    factors = zip(design.summing, design.levels, strict=True)
    working = np.hstack([(summing @ residuals)[levels] for summing, levels in factors])
    explained = (working.T @ residuals)[:, 0]
    slope = explained / noise - system.traces()
    information = working.T @ system.residuals(working)
    information = (information - np.outer(explained, explained) / (noise * design.size)) / noise

    free = estimable & np.where(slope > 0, system.ratios < _LARGEST_RATIO, system.ratios > 0)
    scale = system.ratios + 0.1  # Relative steps, so that a huge ratio does not look singular.
    scaled = information * np.outer(scale, scale) + 1e-9 * np.eye(2)
    step = np.zeros(2)
    step[free] = np.linalg.solve(scaled[np.ix_(free, free)], (slope * scale)[free])
    if (blocked := (system.ratios == 0) & (step < 0)).any():
        step = np.where(free & ~blocked, slope * scale / np.diag(scaled), 0)
    return np.asarray(scale * step / max(1, np.abs(step).max() / 4))


def _downhill(system: System, target: Floats, centred: Floats) -> System:
    """Backtracks from the target ratios, and returns the first system with a higher likelihood."""
    start = negative_log_likelihood(system, centred)
    for share in 0.5 ** np.arange(20):
        trial = System(system.design, system.ratios + share * (target - system.ratios))
        if negative_log_likelihood(trial, centred) < start:
            return trial
    return system
