"""The documents that expertise is scored from."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerage.shared import schema
from peerage.shared.api.records import text_key
from peerage.shared.catalogue import views
from peerage.shared.database import Tx
from peerage.shared.scope import Scope


class Document(NamedTuple):
    title: str
    abstract: str
    pdf: str | None

    @property
    def key(self) -> str:
        """Equal for equal content, wherever the document stands."""
        return text_key(self.title, self.abstract) + (self.pdf or "")[:32]


@dataclass(frozen=True)
class Corpus:
    documents: dict[str, Document]  # by key
    papers: dict[str, str]  # the key of each paper
    archives: dict[str, list[str]]  # the keys in each reviewer's archive

    @property
    def inputs(self) -> dict[str, Any]:
        """Scores are up to date as long as this stays the same."""
        return {"papers": self.papers, "archives": self.archives}


def load(tx: Tx, scope: Scope) -> Corpus:
    documents: dict[str, Document] = {}

    def add(row: Any) -> str:
        document = Document(row.title, row.abstract, row.pdf)
        key = document.key
        documents.setdefault(key, document)
        return key

    papers = {row.id: add(row) for row in views.in_order(tx, views.active_papers(scope))}
    reviewers = sa.select(schema.reviewers.c.id).filter_by(conference_id=scope.conference)
    archives: dict[str, set[str]] = {row.id: set() for row in views.in_order(tx, reviewers)}
    for row in tx.execute(views.publications(scope)):
        archives[row.reviewer].add(add(row))
    return Corpus(
        dict(sorted(documents.items())),
        papers,
        {reviewer: sorted(keys) for reviewer, keys in archives.items()},
    )


def full_text(tx: Tx, scope: Scope, document: Document) -> str:
    body = None
    if document.pdf:
        query = sa.select(schema.extractions.c.body)
        body = tx.scalar(query.filter_by(organisation_id=scope.organisation, pdf=document.pdf))
    return f"{document.title}\n{document.abstract}\n{body or ''}"
