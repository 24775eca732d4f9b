"""The job that checks the submissions' texts for duplicates, placeholders and strays."""

from peerage.services.scoring.checks.submissions import Submission, Submissions
from peerage.shared.domain.scope import Scope
from peerage.shared.records import corpus, queries
from peerage.shared.results.checking import Material, run_pass
from peerage.shared.runtime.jobs.requests import CheckPassRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def run_similarity_checks(work: Work, request: CheckPassRequest) -> Done | Wait:
    return run_pass(work, request, "scoring", _load)


def _load(work: Work) -> Material:
    scope, elsewhere = work.scope, []
    with work.database.read() as tx:
        papers = _submissions(tx, scope)
        if queries.settings(tx, scope, {}).checks.other_conferences:
            ours = schema.conferences.select().filter_by(organisation_id=scope.organisation)
            for other in sorted({row.id for row in tx.execute(ours)} - {scope.conference}):
                elsewhere += _submissions(tx, Scope(scope.organisation, other), other)
    with_text = sum(bool(paper.abstract or paper.body) for paper in papers)
    return Material(Submissions(papers, elsewhere), with_text)


def _submissions(tx: Tx, scope: Scope, conference: str = "") -> list[Submission]:
    query = queries.active_papers(scope)
    columns = query.selected_columns["id", "title", "abstract", "pdf"]
    query = query.with_only_columns(*columns, corpus.START_OF_BODY, schema.extractions.c.error)
    return [
        Submission(
            row.id, row.title, row.abstract, row.pdf, None if row.error else row.body, conference
        )
        for row in queries.in_order(tx, query)
    ]
