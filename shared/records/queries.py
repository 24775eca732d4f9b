"""Queries for a conference's records. A blank title or abstract is filled in from the PDF."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.settings import Settings, resolved
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.statuses import TAKING_PART
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Row, Tx
from peerage.shared.storage.schema import extractions


def papers(scope: Scope) -> Query:
    """Selects all of a conference's papers, active or not, with the page count of each PDF."""
    table = schema.papers
    query = sa.select(*_columns_with_text(table), *extractions.c["pages", "hidden_text"])
    query = query.select_from(_with_extraction(table, scope))
    return query.where(table.c.conference_id == scope.conference)


def active_papers(scope: Scope) -> Query:
    return papers(scope).where(schema.papers.c.status.in_(TAKING_PART))


def committee(scope: Scope) -> Query:
    """Selects the reviewers and area chairs, without counting their publications."""
    return sa.select(schema.reviewers).filter_by(conference_id=scope.conference)


def reviewers(scope: Scope) -> Query:
    """Selects the reviewers and area chairs, each with a count of their included publications."""
    table = schema.reviewers
    in_archive = schema.publications.c.person_id == table.c.person_id
    count = sa.select(sa.func.count()).where(in_archive, ~schema.publications.c.excluded)
    query = sa.select(table, count.scalar_subquery().label("publications"))
    return query.where(table.c.conference_id == scope.conference)


def publications(scope: Scope) -> Query:
    """Selects the publications in the committee's archives, excluded ones too."""
    table, owners = schema.publications, schema.reviewers
    joined = _with_extraction(table, scope).join(owners, owners.c.person_id == table.c.person_id)
    query = sa.select(owners.c.id.label("reviewer"), *_columns_with_text(table))
    return query.select_from(joined).where(owners.c.conference_id == scope.conference)


def included_publications(scope: Scope) -> Query:
    return publications(scope).where(~schema.publications.c.excluded)


def publications_in(scope: Scope, table: sa.Table) -> Query:
    """Selects from a table of publications, whoever owns them. The caller narrows it down."""
    return sa.select(*_columns_with_text(table)).select_from(_with_extraction(table, scope))


def pairs(scope: Scope, table: sa.Table) -> Query:
    """Selects a conference's rows from a table of pairs, such as the bids."""
    return sa.select(table).where(table.c.conference_id == scope.conference)


def active_pairs(scope: Scope, table: sa.Table) -> Query:
    """Selects a table's pairs, without the pairs of withdrawn or desk-rejected papers."""
    left_out = sa.select(schema.papers.c.id).filter_by(conference_id=scope.conference)
    left_out = left_out.where(schema.papers.c.status.not_in(TAKING_PART))
    return pairs(scope, table).where(table.c.paper.not_in(left_out))


def pair_set(tx: Tx, scope: Scope, table: sa.Table) -> set[tuple[str, str]]:
    """Returns the paper and the reviewer of each of a table's active pairs."""
    query = active_pairs(scope, table).with_only_columns(table.c.paper, table.c.reviewer)
    return {(paper, reviewer) for paper, reviewer in tx.execute(query).all()}


def in_order(tx: Tx, query: Query) -> list[Row]:
    """Returns papers or reviewers sorted by id, so that no result depends on insertion order."""
    return sorted(tx.execute(query).all(), key=lambda row: natural_key(row.id))


def signals(tx: Tx, scope: Scope) -> dict[str, str]:
    """Returns the matrix blob of each source of scores that was uploaded, by its name."""
    query = schema.signals.select().filter_by(conference_id=scope.conference)
    return {row.name: row.matrix for row in tx.execute(query.order_by(schema.signals.c.name))}


def stored_settings(tx: Tx, scope: Scope) -> dict[str, Any]:
    query = sa.select(schema.conferences.c.settings).filter_by(id=scope.conference)
    return dict(tx.execute(query).scalar_one())


def settings(tx: Tx, scope: Scope, request: Mapping[str, Any]) -> Settings:
    """Returns the settings in force: the request's, else the stored values, else the defaults."""
    return resolved(stored_settings(tx, scope), request)


def _with_extraction(table: sa.Table, scope: Scope) -> sa.Join:
    in_organisation = extractions.c.organisation_id == scope.organisation
    return table.outerjoin(extractions, in_organisation & (extractions.c.pdf == table.c.pdf))


def _columns_with_text(table: sa.Table) -> list[sa.ColumnElement[Any]]:
    """Returns a table's columns, with a blank title or abstract taken from the PDF."""

    def given_or_extracted(name: str) -> sa.Label[str]:
        given = sa.func.nullif(table.c[name], "")
        return sa.func.coalesce(given, extractions.c[name], "").label(name)

    return [given_or_extracted(c.name) if c.name in ("title", "abstract") else c for c in table.c]
