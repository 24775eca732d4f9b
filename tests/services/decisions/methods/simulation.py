"""Reviews drawn from the model itself, and the paper's dense formulas for them."""

import numpy as np

from peerage.services.decisions.methods import procedure
from peerage.services.decisions.methods.procedure import Reviews
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.numerics.acceptance import Rule

NEURIPS_2014 = (1.278, 0.240, 1.268)


def simulate(papers, reviewers, reviews, variances=NEURIPS_2014, seed=0):
    """The reviews, and the true quality."""
    rng = np.random.default_rng(seed)
    pairs = np.unique(
        np.arange(reviews) % papers * reviewers + rng.integers(reviewers, size=reviews)
    )
    rows, columns = np.divmod(pairs, reviewers)
    sizes = papers, reviewers, len(rows)
    quality, bias, noise = (rng.normal(0, v**0.5, n) for v, n in zip(variances, sizes, strict=True))
    numbered = np.unique(columns, return_inverse=True)[1]
    scores = 5 + quality[rows] + bias[columns] + noise
    return Reviews(rows, numbered, scores, np.ones(len(rows)), papers), quality


def decide(reviews, cap, step=None, **settings):
    none, zeros = np.empty(0, int), np.zeros(reviews.paper_count, int)
    metas = Reviews(none, none, np.empty(0), np.empty(0), reviews.paper_count)
    rule = Rule(zeros, np.array([cap]), zeros)
    return procedure.decide(reviews, metas, rule, step, DecisionSettings(**settings))


def calibration_error(probabilities, happened):
    """The mean gap between stated and observed, over ten bins."""
    bins = np.minimum(10 * probabilities, 9).astype(int)
    return np.abs(np.bincount(bins, probabilities - happened)).sum() / len(bins)


class Dense:
    """Equations 11 to 18."""

    def __init__(self, reviews, variances):
        paper, reviewer, noise = variances
        same = [np.equal.outer(side, side) for side in (reviews.papers, reviews.reviewers)]
        self.k_y = paper * same[0] + noise * np.eye(len(same[0]))
        self.k = self.k_y + reviewer * same[1]
        self.mean, self.centred = reviews.scores.mean(), reviews.scores - reviews.scores.mean()
        self.cross = paper * np.equal.outer(np.arange(reviews.paper_count), reviews.papers)
        self.paper_variance = paper

    def negative_log_likelihood(self):
        fit = self.centred @ np.linalg.solve(self.k, self.centred)
        return (np.linalg.slogdet(2 * np.pi * self.k)[1] + fit) / 2

    def calibrated(self):
        gain = np.linalg.solve(self.k, self.k_y).T
        return self.mean + gain @ self.centred, self.k_y - gain @ self.k_y

    def quality(self):
        gain = np.linalg.solve(self.k, self.cross.T).T
        return self.mean + gain @ self.centred, self.paper_variance - (gain * self.cross).sum(
            axis=1
        )
