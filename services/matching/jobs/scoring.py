"""Having the text scores brought up to date before they are matched on."""

from peerage.shared.domain.scope import Scope
from peerage.shared.results import scores
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.work import Wait
from peerage.shared.storage.database import Tx


def wait_for_scores(tx: Tx, scope: Scope) -> Wait | None:
    """Returns the scoring job to wait for, or None if the scores are current."""
    settings = scores.due(tx, scope)
    return None if settings is None else Wait([specs.SCORES.job(settings)], "Scoring", until=0.6)
