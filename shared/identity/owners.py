"""Who owns a conference: the organizer who made it, or else the organisation's first organizer."""

import sqlalchemy as sa

from peerage.shared.storage.database import Row, Tx
from peerage.shared.storage.schema import accounts, conferences


def first_organizer(tx: Tx, organisation: str) -> str | None:
    query = sa.select(sa.func.min(accounts.c.id))
    first: str | None = tx.scalar(query.filter_by(organisation_id=organisation, organizer=True))
    return first


def of_conference(tx: Tx, conference: str) -> str | None:
    """Returns the owner's account, unless the organisation has no organizer yet."""
    row = tx.execute(conferences.select().filter_by(id=conference)).one()
    return row.owner_id or first_organizer(tx, row.organisation_id)


def is_owner(tx: Tx, account: Row) -> bool:
    """Returns whether an account owns a conference, or is the default owner of new ones."""
    owned = sa.select(conferences.c.id).filter_by(owner_id=account.id).limit(1)
    return account.id == first_organizer(tx, account.organisation_id) or bool(tx.scalar(owned))
