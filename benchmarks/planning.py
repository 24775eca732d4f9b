"""What planned reviews buy, in conferences simulated at NeurIPS 2014's variances and IJCNN's size.

A decision is wrong if it differs from accepting the 40% of papers whose true quality is highest.
"""

import numpy as np

from benchmarks.measuring import apart, measured
from peerage.services.decisions.methods import planning
from peerage.services.decisions.methods.procedure import Reviews
from tests.services.decisions.methods.simulation import NEURIPS_2014, decide

PAPERS, REVIEWERS, SEEDS = 5526, 7877, range(5)
# The reviews that each paper gets at first, and the average that each planned round adds.
DESIGNS = [(3, []), (2, [1]), (4, []), (2, [2]), (2, [1, 1])]


class Conference:
    def __init__(self, seed, scale=1):
        self.rng = np.random.default_rng(seed)
        self.quality, self.bias = (
            self.rng.normal(0, variance**0.5, scale * size)
            for variance, size in zip(NEURIPS_2014, (PAPERS, REVIEWERS), strict=False)
        )
        self.papers, self.reviewers, self.scores = np.empty(0, int), np.empty(0, int), np.empty(0)
        self.cap = int(0.4 * len(self.quality))

    def review(self, counts):
        """Adds reviews, and decides."""
        papers = np.repeat(np.arange(len(self.quality)), counts)
        reviewers = self.rng.integers(len(self.bias), size=len(papers))
        noise = self.rng.normal(0, NEURIPS_2014[2] ** 0.5, len(papers))
        self.papers, self.reviewers = (
            np.append(self.papers, papers),
            np.append(self.reviewers, reviewers),
        )
        self.scores = np.append(self.scores, self.quality[papers] + self.bias[reviewers] + noise)
        numbered = np.unique(self.reviewers, return_inverse=True)[1]
        reviews = Reviews(
            self.papers, numbered, self.scores, np.ones(len(numbered)), len(self.quality)
        )
        self.outcome = decide(reviews, self.cap)

    def plan(self, average):
        uncertainty, noise = self.outcome.uncertainty, self.outcome.fit.variances[1:].sum()
        most = planning.MOST_REVIEWS - np.bincount(self.papers)
        chances, variances = uncertainty.accept_probability, uncertainty.quality_spread**2
        budget, owed = average * len(self.quality), np.zeros_like(most)
        return planning.plan(chances, variances, noise, most, budget, owed)

    def wrong(self):
        deserving = self.quality >= np.sort(self.quality)[-self.cap]
        return np.mean(self.outcome.rankings.deciding.accepted != deserving)


def wrong_decisions(first, rounds, seed):
    conference = Conference(seed)
    conference.review(first)
    for average in rounds:
        conference.review(conference.plan(average).extra)
    return conference.wrong()


def cost(scale):
    conference = Conference(0, scale)
    with measured() as whole:
        conference.review(2)
        with measured() as alone:
            conference.plan(1)
    return whole, alone


def main():
    for first, rounds in DESIGNS:
        wrong = [wrong_decisions(first, rounds, seed) for seed in SEEDS]
        print(f"{first} each, then {rounds}: {np.mean(wrong):.2%} wrong, ± {np.std(wrong):.2%}")
    for scale in (1, 10):
        whole, alone = apart(cost, scale)
        print(f"{scale}× the size: deciding and planning {whole}; planning alone {alone}")


if __name__ == "__main__":
    main()
