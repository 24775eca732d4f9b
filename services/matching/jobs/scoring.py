"""Having the text scores brought up to date before they are matched on."""

from peerage.shared.results import scores
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import ScoresUpdate
from peerage.shared.runtime.jobs.work import Wait, Work
from peerage.shared.storage.database import Tx


def wait_for_scores(tx: Tx, work: Work, *, afresh: bool = True) -> Wait | None:
    """Returns the scoring job to wait for, or None if the scores are current.

    Unless they are wanted `afresh`, it may compute only those of what has changed.
    """
    if (settings := scores.due(tx, work.scope, work.blobs, exactly=afresh)) is None:
        return None
    request = settings if afresh else ScoresUpdate(settings=settings)
    return Wait([specs.SCORES.job(request)], "Scoring", until=0.6)
