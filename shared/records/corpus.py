"""What expertise is scored from: documents, known by their content, and self-assessments."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerage.shared.api.settings import ScoringSettings
from peerage.shared.domain import scales
from peerage.shared.domain.archives import text_key
from peerage.shared.domain.people import Paper
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.participants import participants_of
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Row, Tx

Rating = tuple[str, str, float]  # paper, reviewer, expertise


class Document(NamedTuple):
    key: str  # equal for equal content, wherever the document stands
    title: str
    abstract: str
    pdf: str | None

    @classmethod
    def of(cls, row: Row | Paper) -> "Document":
        """From a paper or a publication."""
        return cls(_key(row), row.title, row.abstract, row.pdf)


@dataclass(frozen=True)
class Corpus:
    papers: dict[str, str]  # the key of each paper
    archives: dict[str, list[str]]  # the keys in each reviewer's archive
    ratings: list[Rating]

    @property
    def keys(self) -> list[str]:
        return sorted(set(self.papers.values()).union(*self.archives.values()))

    @property
    def inputs(self) -> dict[str, Any]:
        """Scores are up to date as long as this stays the same."""
        return vars(self)


def load(tx: Tx, scope: Scope, settings: ScoringSettings) -> Corpus:
    """It reads no publication's text."""
    participants = participants_of(tx, scope)
    papers = {name: _key(paper) for name, paper in participants.papers.items()}
    owners, table = schema.reviewers, schema.publications
    reviewers = sa.select(owners.c.id).filter_by(conference_id=scope.conference)
    archives: dict[str, list[str]] = {name: [] for name in participants.committee}
    query = reviewers.join(table, table.c.person_id == owners.c.person_id).where(~table.c.excluded)
    for reviewer, key, pdf in tx.execute(query.add_columns(table.c.document, table.c.pdf)).all():
        archives[reviewer].append(_with_pdf(key, pdf))
    return Corpus(
        papers,
        {reviewer: sorted(keys) for reviewer, keys in archives.items()},
        ratings(tx, scope, with_bids=settings.learn_from_bids) if settings.learns else [],
    )


def take_documents(tx: Tx, query: Query, wanted: set[str]) -> Iterator[Document]:
    """Of papers or publications, a batch at a time. Each that is found is taken off `wanted`."""
    if not wanted:
        return
    columns = [c for c in query.selected_columns if c.name in (*Document._fields, "document")]
    with tx.execute(query.with_only_columns(*columns).execution_options(yield_per=5000)) as rows:
        for document in map(Document.of, rows):
            if document.key in wanted:
                wanted.remove(document.key)
                yield document
                if not wanted:
                    return


def in_use(tx: Tx, organisation: str) -> tuple[set[str], set[str]]:
    """The PDFs, and the keys of the documents, that an organisation has anywhere."""
    table, pdfs, keys = schema.publications, set(), set()
    theirs = table.c.person_id.in_(
        sa.select(schema.people.c.id).filter_by(organisation_id=organisation)
    )
    conferences = tx.scalars(
        sa.select(schema.conferences.c.id).filter_by(organisation_id=organisation)
    )
    papers = [queries.papers(Scope(organisation, conference)) for conference in conferences]
    for query in (*papers, sa.select(table.c.document, table.c.pdf).where(theirs)):
        for row in tx.execute(query):
            pdfs.add(row.pdf)
            keys.add(_key(row))
    return pdfs - {None}, keys


def full_text(tx: Tx, scope: Scope, document: Document) -> str:
    body = None
    if document.pdf:
        query = sa.select(schema.extractions.c.body)
        body = tx.scalar(query.filter_by(organisation_id=scope.organisation, pdf=document.pdf))
    return f"{document.title}\n{document.abstract}\n{body or ''}"


def has_full_text(key: str) -> bool:
    return "+" in key


def ratings(tx: Tx, scope: Scope, *, with_bids: bool) -> list[Rating]:
    """Bids are stretched over the self-assessments' range, and never replace one."""
    rows = tx.execute(queries.active_pairs(scope, schema.expertise))
    rated = {(row.paper, row.reviewer): row.expertise for row in rows}
    if with_bids:
        low, high = min(rated.values(), default=0), max(rated.values(), default=1)
        for row in tx.execute(queries.active_pairs(scope, schema.bids)):
            if row.bid not in scales.ABSENT_BIDS:
                value = low + ((high - low) or 1) * scales.BIDS.weight(row.bid)
                rated.setdefault((row.paper, row.reviewer), value)
    return sorted((*pair, value) for pair, value in rated.items())


def _key(row: Row | Paper) -> str:
    """A publication has the key of its text stored."""
    return _with_pdf(getattr(row, "document", "") or text_key(row.title, row.abstract), row.pdf)


def _with_pdf(key: str, pdf: str | None) -> str:
    return f"{key}+{pdf[:32]}" if pdf else key
