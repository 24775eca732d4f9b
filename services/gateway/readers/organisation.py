"""An organisation's conferences, accounts, invitations and API keys."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from peerage.shared.api.resources import Conference
from peerage.shared.identity.keys import Caller
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Row, Tx, now


class User(NamedTuple):
    """Somebody who has an account, an open invitation, or both."""

    email: str
    name: str
    organizer: bool
    account: str | None
    invited_until: datetime | None


def select_conferences(caller: Caller) -> Query:
    """Selects the conferences that the caller can reach."""
    ours = schema.conferences.select().filter_by(organisation_id=caller.organisation)
    return ours.filter_by(id=caller.conference) if caller.conference else ours


def select_rows(caller: Caller, table: sa.Table) -> Query:
    """Selects the organisation's rows of a table; for a limited key, only its conference's."""
    ours = table.select().filter_by(organisation_id=caller.organisation)
    return ours.filter_by(conference_id=caller.conference) if caller.conference else ours


def select_invitations(caller: Caller) -> Query:
    """Selects each address that has an unused link, with the time when its last link expires."""
    links = schema.invitations.c
    organizer = sa.func.max(sa.cast(links.organizer, sa.Integer)) > 0
    expiry = sa.func.max(links.expires_at)
    query = sa.select(links.email, organizer.label("organizer"), expiry.label("expires_at"))
    is_open = links.organisation_id == caller.organisation, links.expires_at > now()
    return query.where(*is_open).group_by(links.email)


def select_keys(caller: Caller) -> Query:
    keys, makers = schema.api_keys, schema.accounts
    query = select_rows(caller, keys).add_columns(makers.c.email.label("made_by"))
    return query.outerjoin(makers, makers.c.id == keys.c.owner_id).order_by(keys.c.id)


def conferences(tx: Tx, caller: Caller) -> list[Row]:
    return list(tx.execute(select_conferences(caller)))


def conference(tx: Tx, conference: str) -> Conference:
    row = tx.execute(schema.conferences.select().filter_by(id=conference)).one()
    return Conference(**row._mapping)


def conference_heading(tx: Tx, conference: str) -> Row:
    """Returns a conference's id and name, without reading its settings."""
    return tx.execute(sa.select(*schema.conferences.c["id", "name"]).filter_by(id=conference)).one()


def api_keys(tx: Tx, caller: Caller) -> list[Row]:
    return list(tx.execute(select_keys(caller)))


def users(tx: Tx, caller: Caller) -> list[User]:
    found = {
        link.email: User(link.email, "", link.organizer, None, link.expires_at)
        for link in tx.execute(select_invitations(caller))
    }
    for row in tx.execute(select_rows(caller, schema.accounts)):
        until = found[row.email].invited_until if row.email in found else None
        found[row.email] = User(row.email, row.name, row.organizer, row.id, until)
    return list(found.values())
