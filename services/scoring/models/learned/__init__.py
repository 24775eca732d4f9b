"""Models that learn from self-assessments."""

from peerage.services.scoring.models.learned import pmf, regressions
from peerage.services.scoring.models.learned.learner import Method

LEARNED: dict[str, Method] = {
    "supervised": Method(regressions.supervised, initial="hybrid", corrects=True),
    "shared-regression": Method(regressions.shared, initial="lm"),
    "regression": Method(regressions.separate, initial="lm"),
    "pmf": Method(pmf.Factorisation, initial="lm", reads_papers=False),
}
