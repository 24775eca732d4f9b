"""Registries of institutions: a conference's own, and the operator's, which serves them all."""

import sqlalchemy as sa

from peerage.shared.domain.institutions.directory import Directory
from peerage.shared.domain.scope import Scope
from peerage.shared.records import stored_index
from peerage.shared.storage.database import Tx
from peerage.shared.storage.schema import registries, registry_index


def directory_of(tx: Tx, scope: Scope) -> Directory:
    """Returns a conference's directory, in which its own registry outranks the operator's."""
    owner = registries.c.conference_id
    query = sa.select(registries.c.id).where((owner == scope.conference) | owner.is_(None))
    ids = tx.scalars(query.order_by(owner.nulls_last())).all()
    return Directory([stored_index.load(tx, registry_index, registry_id=each) for each in ids])
