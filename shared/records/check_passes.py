"""The passes in which the services run their checks: when one is due, and what the last one read.

A pass runs all of one service's checks on the whole conference, as most checks compare a paper or
a review with the others.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from pydantic import TypeAdapter

from peerage.shared.api.jobs import Kind
from peerage.shared.domain.scope import Scope
from peerage.shared.notices import Notice
from peerage.shared.records import queries, versions
from peerage.shared.runtime.jobs import lifecycle, specs
from peerage.shared.runtime.jobs.requests import CheckPassRequest
from peerage.shared.runtime.jobs.specs import JobSpec
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Row, Tx

NOTICES = TypeAdapter(list[Notice])

# A background pass waits this many times as long as the last one took, so that a stream of reviews
# keeps a worker busy for at most a tenth of the time.
_PAUSE_FACTOR = 9
_LEAST_PAUSE_SECONDS = 2


class CheckPass(NamedTuple):
    job: JobSpec[CheckPassRequest]
    reads: tuple[str, ...]  # the kinds of record whose change makes it due
    material: Callable[[Scope], Query]  # selects what there is for it to check


def _papers_with_pdf_or_authors(scope: Scope) -> Query:
    papers = schema.papers.c
    author_count = sa.func.json_array_length
    has_authors = (author_count(papers.authors) > 0) | (author_count(papers.author_names) > 0)
    return queries.active_papers(scope).where(papers.pdf.is_not(None) | has_authors)


def _papers_with_text(scope: Scope) -> Query:
    papers = schema.papers.c
    return queries.active_papers(scope).where(papers.pdf.is_not(None) | (papers.abstract != ""))


def _reviews_with_text(scope: Scope) -> Query:
    return queries.active_pairs(scope, schema.reviews).where(schema.reviews.c.text != "")


PASSES = {
    each.job.service: each
    for each in (
        CheckPass(specs.PDF_CHECKS, ("papers", versions.CHECKS), _papers_with_pdf_or_authors),
        CheckPass(specs.SIMILARITY_CHECKS, ("papers", versions.CHECKS), _papers_with_text),
        CheckPass(specs.REVIEW_CHECKS, ("papers", "reviews"), _reviews_with_text),
    )
}


def latest(tx: Tx, scope: Scope) -> dict[str, Row]:
    """Returns each service's last pass, without its memo."""
    columns = [column for column in schema.check_passes.c if column.name != "memo"]
    query = sa.select(*columns).filter_by(conference_id=scope.conference)
    return {row.service: row for row in tx.execute(query)}


def memo(tx: Tx, scope: Scope, service: str) -> dict[str, Any]:
    """Returns what a service's last pass kept for the next."""
    query = sa.select(schema.check_passes.c.memo)
    return tx.scalar(query.filter_by(conference_id=scope.conference, service=service)) or {}


def versions_read(tx: Tx, scope: Scope, service: str) -> Mapping[str, str | None]:
    """Returns today's versions of the records that a service's checks read."""
    today = versions.current(tx, scope)
    return {kind: today.get(kind) for kind in PASSES[service].reads}


def needed(tx: Tx, scope: Scope) -> list[str]:
    """Returns the services that have something to check, or earlier findings to take back."""
    earlier = latest(tx, scope)
    return [
        service
        for service, each in PASSES.items()
        if service in earlier or tx.scalar(sa.select(each.material(scope).exists()))
    ]


def due(tx: Tx, scope: Scope) -> list[str]:
    """Returns the services whose checks have not seen today's records."""
    read = {service: row.versions for service, row in latest(tx, scope).items()}
    return [s for s in needed(tx, scope) if read.get(s) != versions_read(tx, scope, s)]


def state(tx: Tx, scope: Scope) -> Literal["current", "catching_up", "behind"]:
    """Returns whether the checks have seen today's records, or else whether they are about to."""
    kinds = [PASSES[service].job.kind for service in due(tx, scope)]
    if not kinds:
        return "current"
    is_coming = all(lifecycle.unfinished(tx, scope.conference, k, Kind.CHECK) for k in kinds)
    return "catching_up" if is_coming else "behind"


def notices(tx: Tx, scope: Scope) -> list[Notice]:
    """Returns what the last passes had to say beside their findings."""
    passes = sorted(latest(tx, scope).items())
    return [notice for _, row in passes for notice in NOTICES.validate_python(row.notices)]


def start_soon(tx: Tx, scope: Scope, changed: Collection[str]) -> None:
    """Queues in the background the passes that a change to these kinds of record has made due."""
    touched = {s for s, each in PASSES.items() if any(kind in changed for kind in each.reads)}
    if not touched:
        return
    seconds = {service: row.seconds for service, row in latest(tx, scope).items()}
    for service in filter(touched.__contains__, needed(tx, scope)):
        pause = max(_LEAST_PAUSE_SECONDS, _PAUSE_FACTOR * seconds.get(service, 0))
        request = PASSES[service].job.job(CheckPassRequest(only_if_due=True))
        lifecycle.submit_later(tx, scope, request, pause)
