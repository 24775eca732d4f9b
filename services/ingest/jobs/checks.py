"""The check job, which has each service run its checks, and then sums up what is open."""

import sqlalchemy as sa

from peerage.shared.api.findings import CheckSummary
from peerage.shared.api.settings.checks import CheckSettings
from peerage.shared.errors import BadInputError
from peerage.shared.records import check_passes, findings, queries
from peerage.shared.results import runs
from peerage.shared.runtime.jobs import missed
from peerage.shared.runtime.jobs.requests import CheckPassRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema


def run_check(work: Work, _: CheckSettings) -> Done | Wait:
    """Checks with the conference's settings, to which the request was saved when it was made."""
    scope = work.scope
    with work.database.read() as tx:
        if not (services := check_passes.needed(tx, scope)):
            raise BadInputError(
                "There is nothing to check yet. Add the papers' PDFs, abstracts or authors, or "
                "reviews with a text."
            )
        if not tx.scalar(sa.select(schema.jobs.c.id).filter_by(parent_id=work.id).limit(1)):
            passes = [check_passes.PASSES[name].job.job(CheckPassRequest()) for name in services]
            return Wait(passes, "Checking", until=0.95)
        checked = {service: row.checked for service, row in check_passes.latest(tx, scope).items()}
        notices = [*missed.notices(tx, work.id), *check_passes.notices(tx, scope)]
        summary = CheckSummary(
            settings=queries.settings(tx, scope, {}).checks,
            pdfs=checked.get("ingest", 0),
            abstracts=checked.get("scoring", 0),
            reviews=checked.get("decisions", 0),
            open=findings.open_counts(tx, findings.select(scope)),
        )
    return Done(lambda tx: runs.CHECK.save(tx, work, summary, notices, {}))
