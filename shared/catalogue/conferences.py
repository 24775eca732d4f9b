"""Changing a conference's own row, and taking stock of what it holds."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from peerage.shared import schema
from peerage.shared.api.resources import Changes, Inventory
from peerage.shared.api.settings import layered, resolved
from peerage.shared.catalogue import versions, views
from peerage.shared.catalogue.kinds import PAIR_KINDS
from peerage.shared.database import Query, Tx, now
from peerage.shared.ids import new_id
from peerage.shared.jobs import lifecycle
from peerage.shared.jobs.kinds import Kind
from peerage.shared.scope import Scope

TEXT = "text"


def create(tx: Tx, organisation: str, name: str, settings: Mapping[str, Any]) -> str:
    row = {"id": new_id("conf"), "organisation_id": organisation, "name": name}
    tx.execute(schema.conferences.insert().values(**row, settings=settings, created_at=now()))
    return row["id"]


def update(tx: Tx, scope: Scope, name: str | None, settings: Mapping[str, Any]) -> None:
    versions.lock_records(tx, scope)
    stored = views.stored_settings(tx, scope)
    resolved(stored, settings)
    values = {"settings": layered(stored, settings)} | ({"name": name} if name else {})
    tx.execute(schema.conferences.update().filter_by(id=scope.conference).values(values))
    if values["settings"] != stored:
        versions.advance(tx, scope, versions.SETTINGS)


def prepare(tx: Tx, scope: Scope, changes: Mapping[str, Changes]) -> None:
    """After these changes, have the features of new documents computed while nobody waits."""
    touched = (changes.get(name) for name in ("papers", "reviewers", "archives"))
    arrived = any(change and change.added + change.changed for change in touched)
    if arrived and _any_text(tx, views.included_publications(scope)):
        lifecycle.submit_in_background(tx, scope, Kind.PREPARATION)


def inventory(tx: Tx, scope: Scope) -> Inventory:
    queries = {"papers": views.active_papers(scope), "reviewers": views.committee(scope)}
    pairs = {kind.name: views.active_pairs(scope, kind.table) for kind in PAIR_KINDS}
    counts = {
        **{name: _count(tx, query) for name, query in queries.items()},
        "archives": _count_publications(tx, scope),
        **{name: _count(tx, query) for name, query in pairs.items()},
    }
    signals = views.signals(tx, scope)
    scorable = can_score(tx, scope)
    subjects = all(_any_subjects(tx, queries[side]) for side in ("papers", "reviewers"))
    ready = {
        "scoring": scorable and TEXT not in signals,
        "matching": scorable or signals or subjects or counts["bids"],
        "decisions": counts["reviews"],
    }
    stages: list[Any] = [stage for stage, is_ready in ready.items() if is_ready]
    return Inventory(counts=counts, signals=list(signals), stages=stages)


def can_score(tx: Tx, scope: Scope) -> bool:
    """Whether there is both a paper and a publication with some text."""
    return _any_text(tx, views.active_papers(scope)) and _any_text(
        tx, views.included_publications(scope)
    )


@versions.until_changed("reviewers", "archives")
def _count_publications(tx: Tx, scope: Scope) -> int:
    return _count(tx, views.included_publications(scope))


def _count(tx: Tx, query: Query) -> int:
    return tx.execute(sa.select(sa.func.count()).select_from(query.subquery())).scalar_one()


def _any_text(tx: Tx, query: Query) -> bool:
    columns = query.selected_columns
    has_text = (columns.title != "") | (columns.abstract != "")
    return tx.execute(query.where(has_text).limit(1)).first() is not None


def _any_subjects(tx: Tx, query: Query) -> bool:
    some = query.where(sa.func.json_array_length(query.selected_columns.subjects) > 0)
    return tx.execute(some.limit(1)).first() is not None
