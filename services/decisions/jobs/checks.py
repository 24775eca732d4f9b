"""The job that checks the reviews' texts."""

from collections import defaultdict

import sqlalchemy as sa

from peerage.services.decisions.checks.written import PaperText, Review, WrittenReviews
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.records import corpus, queries, reviews
from peerage.shared.results.checking import Material, run_pass
from peerage.shared.runtime.jobs.requests import CheckPassRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def run_review_checks(work: Work, request: CheckPassRequest) -> Done | Wait:
    return run_pass(work, request, "decisions", _load)


def _load(work: Work) -> Material:
    with work.database.read() as tx:
        written = _reviews(tx, work.scope)
        subject = WrittenReviews(_papers(tx, work.scope), written, _titles(tx, work.scope))
    return Material(subject, len(written))


def _papers(tx: Tx, scope: Scope) -> list[PaperText]:
    query = queries.active_papers(scope)
    body = sa.func.coalesce(corpus.START_OF_BODY, "")
    query = query.with_only_columns(*query.selected_columns["id", "title", "abstract"], body)
    return [PaperText(*row) for row in queries.in_order(tx, query)]


def _reviews(tx: Tx, scope: Scope) -> list[Review]:
    scores, query = _scores(tx, scope), queries.active_pairs(scope, schema.reviews)
    rows = tx.execute(query.with_only_columns(*schema.reviews.c["paper", "reviewer", "text"]))
    written = [
        Review(paper, reviewer, text, scores.get((paper, reviewer)))
        for paper, reviewer, text in rows
        if text.strip()
    ]
    return sorted(written, key=lambda review: (natural_key(review.paper), review.reviewer))


def _scores(tx: Tx, scope: Scope) -> dict[PairIds, float]:
    """Returns each review's score, or none if they cannot be scored, which deciding reports."""
    settings = queries.settings(tx, scope, {}).decisions
    try:
        scored = reviews.load(tx, scope, settings)
        scored.require_no_outliers()
    except BadInputError:
        return {}
    sign = -1 if settings.lower_is_better else 1
    return {(review.paper, review.reviewer): sign * review.score for review in scored.reviews}


def _titles(tx: Tx, scope: Scope) -> dict[str, list[str]]:
    """Returns the titles in each member's archive. A publication that is excluded is theirs too."""
    query, titles = queries.publications(scope), defaultdict(list)
    query = query.with_only_columns(*query.selected_columns["reviewer", "title"])
    for reviewer, title in tx.execute(query):
        titles[reviewer].append(title)
    return titles
