"""API keys. Each belongs to one organisation, and only a hash of its secret is stored."""

import hashlib
import secrets
from typing import NamedTuple

import sqlalchemy as sa

from peerage.shared.domain.ids import new_id
from peerage.shared.errors import BadInputError, NotFoundError
from peerage.shared.storage.database import Tx, lock, now
from peerage.shared.storage.schema import accounts, api_keys, conferences, jobs, organisations


class Caller(NamedTuple):
    """Who is making a request: an API key, or an account on the console."""

    id: str
    organisation: str
    conference: str | None = None  # the only conference that a limited key can reach
    read_only: bool = False
    email: str = ""  # the account's address; empty for a key
    organizer: bool = True  # Every key acts as an organizer. Other accounts are committee members'.
    owner_email: str = ""  # the address of the account that made the key
    manages_accounts: bool = False  # of a key: it may invite people, and make keys

    @property
    def person(self) -> str:
        """The address of the person behind the request. It is empty for the operator."""
        return self.email or self.owner_email

    @property
    def account(self) -> str | None:
        return self.id if self.email else None


def organisation_named(tx: Tx, name: str) -> str:
    """Returns the id of the organisation with this name, which is created if it is new."""
    if not (name := name.strip()):
        raise BadInputError("The organisation needs a name.")
    lock(tx, "organisations")
    organisation: str | None = tx.scalar(sa.select(organisations.c.id).filter_by(name=name))
    if organisation is None:
        organisation = new_id("org")
        tx.execute(
            organisations.insert().values(
                id=organisation, name=name, created_at=now(), collect_at=now(24 * 3600)
            )
        )
    return organisation


def create(
    tx: Tx,
    organisation_name: str,
    name: str = "",
    conference: str | None = None,
    read_only: bool = False,
    owner: str | None = None,
    manages_accounts: bool = False,
) -> str:
    """Creates an API key, and returns its secret. Without an `owner`, it is the operator's."""
    organisation = organisation_named(tx, organisation_name)
    own_conference = sa.select(conferences.c.id).filter_by(
        id=conference, organisation_id=organisation
    )
    if conference and not tx.scalar(own_conference):
        raise NotFoundError(f"There is no conference {conference!r}.")
    secret = f"peerage_{new_secret()}"
    limits = {
        "name": name,
        "conference_id": conference,
        "read_only": read_only,
        "manages_accounts": manages_accounts,
    }
    identity = {"id": new_id("key"), "organisation_id": organisation, "digest": digest(secret)}
    tx.execute(api_keys.insert().values(**identity, **limits, owner_id=owner, created_at=now()))
    return secret


_WITH_OWNERS = sa.select(api_keys, accounts.c.email).select_from(
    api_keys.outerjoin(accounts, accounts.c.id == api_keys.c.owner_id)
)
_FIND = _WITH_OWNERS.where(api_keys.c.digest == sa.bindparam("digest"))


def find(tx: Tx, secret: str) -> Caller | None:
    """Returns the caller that an API key stands for, or None if the key is not known."""
    row = tx.execute(_FIND, {"digest": digest(secret)}).first()
    if row is None:
        return None
    return Caller(
        row.id,
        row.organisation_id,
        row.conference_id,
        row.read_only,
        owner_email=row.email or "",
        manages_accounts=row.manages_accounts,
    )


def person_behind(tx: Tx, job: str) -> str:
    """Returns the address of the account that started a job, directly or through its key."""
    return tx.scalar(sa.select(accounts.c.email).where(_is_behind(job))) or ""


def is_by_organizer(tx: Tx, job: str) -> bool:
    """Returns whether an organizer started a job, directly or through their key."""
    return bool(tx.scalar(sa.select(accounts.c.organizer).where(_is_behind(job))))


def _is_behind(job: str) -> sa.ColumnElement[bool]:
    caller = sa.select(jobs.c.requested_by).filter_by(id=job).scalar_subquery()
    owner = sa.select(api_keys.c.owner_id).where(api_keys.c.id == caller).scalar_subquery()
    return accounts.c.id.in_([caller, owner])


def revoke(tx: Tx, secret: str) -> bool:
    """Deletes an API key, and returns whether there was such a key."""
    return tx.execute(api_keys.delete().filter_by(digest=digest(secret))).rowcount > 0


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> str:
    """Returns the hash under which a secret is stored."""
    # A secret is 256 random bits, so there is nothing for a slow hash to protect.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
