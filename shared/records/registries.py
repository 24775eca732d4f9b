"""Registries of institutions: a conference's own, and the operator's, which serves them all."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from peerage.shared.api.resources import Changes
from peerage.shared.domain.ids import new_id
from peerage.shared.domain.index import Index
from peerage.shared.domain.institutions.directory import Directory, Listed, postings
from peerage.shared.domain.scope import Scope
from peerage.shared.records import stored_index
from peerage.shared.storage.database import Tx
from peerage.shared.storage.schema import registries, registry_index


@dataclass(frozen=True)
class Registry:
    """A registry that is ready to be stored. Indexing a large one is slow, so it comes first."""

    digest: str  # of its file
    entries: Sequence[Listed]
    index: Index

    @classmethod
    def of(cls, digest: str, entries: Sequence[Listed]) -> "Registry":
        return cls(digest, entries, Index.of(postings(entries)))


def replace(tx: Tx, conference: str | None, registry: Registry | None) -> Changes:
    """Stores or removes a conference's registry, or without a conference the operator's."""
    removed = tx.execute(registries.delete().filter_by(conference_id=conference)).rowcount
    if registry is None:
        return Changes(removed=removed)
    name = new_id("reg")
    row = {"id": name, "conference_id": conference, "digest": registry.digest}
    tx.execute(registries.insert().values(**row, entries=registry.entries))
    stored_index.save(tx, registry_index, registry.index, registry_id=name)
    return Changes(changed=1) if removed else Changes(added=1)


def digest_of(tx: Tx, scope: Scope) -> str | None:
    query = sa.select(registries.c.digest).filter_by(conference_id=scope.conference)
    digest: str | None = tx.scalar(query)
    return digest


def directory_of(tx: Tx, scope: Scope) -> Directory:
    """Returns a conference's directory, in which its own registry outranks the operator's."""
    owner = registries.c.conference_id
    query = sa.select(registries.c.id).where((owner == scope.conference) | owner.is_(None))
    ids = tx.scalars(query.order_by(owner.nulls_last())).all()
    return Directory([stored_index.load(tx, registry_index, registry_id=each) for each in ids])
