"""API keys. Each belongs to one organisation, and only its hash is stored."""

import hashlib
import secrets
from typing import NamedTuple

import sqlalchemy as sa

from peerage.shared.database import Tx, lock, now
from peerage.shared.errors import BadInputError
from peerage.shared.ids import new_id
from peerage.shared.schema import api_keys, organisations


class ApiKey(NamedTuple):
    id: str
    organisation: str


def create(tx: Tx, organisation_name: str) -> str:
    """Mint a key for the organisation, which is created if it is new. Returns the secret."""
    name = organisation_name.strip()
    if not name:
        raise BadInputError("The organisation needs a name.")
    lock(tx, "organisations")
    organisation = tx.scalar(sa.select(organisations.c.id).filter_by(name=name))
    if organisation is None:
        organisation = new_id("org")
        tx.execute(organisations.insert().values(id=organisation, name=name, created_at=now()))
    secret = f"peerage_{secrets.token_urlsafe(32)}"
    tx.execute(
        api_keys.insert().values(
            id=new_id("key"), organisation_id=organisation, digest=_hash(secret), created_at=now()
        )
    )
    return secret


def find(tx: Tx, secret: str) -> ApiKey | None:
    query = sa.select(api_keys.c.id, api_keys.c.organisation_id).filter_by(digest=_hash(secret))
    row = tx.execute(query).first()
    return None if row is None else ApiKey(row.id, row.organisation_id)


def revoke(tx: Tx, secret: str) -> bool:
    """Whether there was such a key."""
    return tx.execute(api_keys.delete().filter_by(digest=_hash(secret))).rowcount > 0


def _hash(secret: str) -> str:
    # A key is 256 random bits, so there is nothing for a slow hash to protect.
    return hashlib.sha256(secret.encode()).hexdigest()
