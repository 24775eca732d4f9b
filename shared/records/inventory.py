"""Counting a conference's records, and telling which stages they are enough for."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.resources import Inventory
from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.scope import Scope
from peerage.shared.records import check_passes, queries, versions
from peerage.shared.records.kinds import APART, CLEARED, EXTENSIONS, PAIR_KINDS
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Tx, plain_rows


def load(tx: Tx, scope: Scope, hidden: Collection[str] = ()) -> Inventory:
    """Counts the records, except `hidden` papers' pairs, and lists the stages that can run."""

    def count_pairs(table: sa.Table) -> int:
        pairs = queries.active_pairs(scope, table)
        return _count(tx, pairs.where(table.c.paper.not_in(sorted(hidden))) if hidden else pairs)

    papers, committee = queries.active_papers(scope), queries.committee(scope)
    counts = {
        "papers": _count(tx, papers),
        "reviewers": _count(tx, committee),
        "archives": _count_publications(tx, scope),
        **{kind.name: count_pairs(kind.table) for kind in PAIR_KINDS},
        APART.name: _count(tx, queries.pairs(scope, APART.table)),
    }
    for kind in (CLEARED, APART, EXTENSIONS):
        if not counts[kind.name]:
            del counts[kind.name]  # Left out when zero, so the usual reply keeps its keys.
    signals = queries.signals(tx, scope)
    scorable = can_score(tx, scope)
    has_subjects = _any_subjects(tx, papers) and _any_subjects(tx, committee)
    ready = {
        "scoring": scorable and TEXT not in signals,
        "matching": scorable or signals or has_subjects or counts["bids"] or counts["expertise"],
        "decisions": counts["reviews"],
    }
    stages: list[Any] = [stage for stage, is_ready in ready.items() if is_ready]
    can_be_checked = bool(check_passes.needed(tx, scope))
    return Inventory(
        counts=counts, signals=list(signals), stages=stages, can_be_checked=can_be_checked
    )


def of_reviewer(tx: Tx, scope: Scope, reviewer: str) -> dict[str, int]:
    """Counts a reviewer's pairs of each kind, which would be deleted with them."""
    theirs = {
        k.name: queries.pairs(scope, k.table).filter_by(reviewer=reviewer) for k in PAIR_KINDS
    }
    return {name: _count(tx, query) for name, query in theirs.items()}


@versions.cached_until_changed("reviewers", "archives")
def publications_by_member(tx: Tx, scope: Scope) -> Counter[str]:
    """Counts the included publications of each member who has any."""
    owners, publications = schema.reviewers.c, schema.publications.c
    query = sa.select(owners.id, sa.func.count()).filter_by(conference_id=scope.conference)
    query = query.where(owners.person_id == publications.person_id, ~publications.excluded)
    return Counter(dict(plain_rows(tx, query.group_by(owners.id))))


def has_publications(tx: Tx, scope: Scope) -> bool:
    """Returns whether any reviewer has a publication with some text."""
    return _any_text(tx, queries.included_publications(scope))


def can_score(tx: Tx, scope: Scope) -> bool:
    """Returns whether there is both a paper and a publication with some text."""
    return _any_text(tx, queries.active_papers(scope)) and has_publications(tx, scope)


@versions.cached_until_changed("reviewers", "archives")
def _count_publications(tx: Tx, scope: Scope) -> int:
    return _count(tx, queries.included_publications(scope))


def _count(tx: Tx, query: Query) -> int:
    return tx.execute(sa.select(sa.func.count()).select_from(query.subquery())).scalar_one()


def _any_text(tx: Tx, query: Query) -> bool:
    columns = query.selected_columns
    has_text = (columns.title != "") | (columns.abstract != "")
    return tx.execute(query.where(has_text).limit(1)).first() is not None


def _any_subjects(tx: Tx, query: Query) -> bool:
    with_subjects = query.where(sa.func.json_array_length(query.selected_columns.subjects) > 0)
    return tx.execute(with_subjects.limit(1)).first() is not None
