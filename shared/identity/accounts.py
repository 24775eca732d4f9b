"""Console accounts, their logins and sessions, and which account owns a conference.

Only an invitation creates an account, so nobody can claim another person's address.
"""

from functools import cache

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from peerage.shared.domain.ids import new_id
from peerage.shared.errors import BadInputError, ForbiddenError, NotFoundError
from peerage.shared.identity import keys
from peerage.shared.storage.database import Row, Tx, lock, now
from peerage.shared.storage.schema import (
    accounts,
    conferences,
    invitations,
    login_attempts,
    sessions,
)

INVITATION_DAYS = 14
SESSION_DAYS = 7
SHORTEST_PASSWORD = 10
LOCKED_MINUTES = 15

_DAY = 24 * 3600
_MOST_FAILURES = {"address": 10, "origin": 100}
_hasher = PasswordHasher()


def invite(
    tx: Tx, organisation: str | None, email: str, *, organizer: bool, owner: str | None = None
) -> str:
    """Creates an invitation, and returns the secret of its link.

    For someone who has an account, the link sets a new password.
    """
    secret = keys.new_secret()
    invited = {"organisation_id": organisation, "email": email}
    row = {"digest": keys.digest(secret), "organizer": organizer, "owner_id": owner, **invited}
    tx.execute(invitations.insert().values(**row, expires_at=now(INVITATION_DAYS * _DAY)))
    return secret


def renew_invitation(tx: Tx, digest: str) -> str | None:
    """Adds an invitation like the one with this digest, and returns its secret, if that is open."""
    query = invitations.select().filter_by(digest=digest).where(invitations.c.expires_at > now())
    if (row := tx.execute(query).first()) is None:
        return None
    return invite(tx, row.organisation_id, row.email, organizer=row.organizer, owner=row.owner_id)


def invite_first_organizer(tx: Tx) -> str | None:
    """Returns the secret of a link that sets up the first account, or None if an account exists."""
    if tx.scalar(sa.select(accounts.c.id).limit(1)):
        return None
    return invite(tx, None, "", organizer=True)


def invitation(tx: Tx, secret: str) -> Row:
    """Returns a link's invitation, or raises NotFoundError if it is used or has expired."""
    query = invitations.select().filter_by(digest=keys.digest(secret))
    if (row := tx.execute(query.where(invitations.c.expires_at > now())).first()) is None:
        raise NotFoundError(
            "This link has been used, or has expired. Ask an organizer for a new one."
        )
    return row


def hash_password(password: str) -> str:
    """Returns the hash of a new password, or raises BadInputError if it is too short."""
    if len(password) < SHORTEST_PASSWORD:
        raise BadInputError(f"The password needs at least {SHORTEST_PASSWORD} characters.")
    return _hasher.hash(password)


def accept(
    tx: Tx, secret: str, name: str, password_hash: str, *, email: str, organisation: str
) -> str:
    """Uses up an invitation to create or update an account, and returns the account's id.

    `email` and `organisation` count only for the link that sets up the first account.
    """
    lock(tx, "accounts")
    link = invitation(tx, secret)
    identity = {"organisation_id": link.organisation_id, "email": link.email}
    tx.execute(invitations.delete().filter_by(**identity))
    if link.organisation_id is None:
        if "@" not in email:
            raise BadInputError("An e-mail address is required.")
        identity = {"organisation_id": keys.organisation_named(tx, organisation), "email": email}
    existing = tx.execute(accounts.select().filter_by(**identity)).first()
    if existing and link.owner_id not in (None, existing.id) and is_owner(tx, existing):
        raise ForbiddenError("A co-chair's link cannot reset the password of a conference's owner.")
    attempts = _subjects(identity["email"], "")["address"]
    tx.execute(login_attempts.delete().filter_by(subject=attempts))
    values = {
        "name": name,
        "password": password_hash,
        "organizer": link.organizer or bool(existing and existing.organizer),
    }
    if existing is None:
        account = new_id("acct")
        tx.execute(accounts.insert().values(id=account, **identity, **values))
        return account
    if existing.organizer and link.owner_id == existing.id:
        del values["name"]  # Another name would reveal the papers that this name's conflicts hide.
    tx.execute(accounts.update().filter_by(id=existing.id).values(values))
    tx.execute(sessions.delete().filter_by(account_id=existing.id))
    return str(existing.id)


def rename(tx: Tx, account: str, name: str) -> None:
    tx.execute(accounts.update().filter_by(id=account).values(name=name))


def set_password(tx: Tx, account: str, password_hash: str, session: str) -> None:
    """Sets a password, and ends the account's sessions but for the one with this secret."""
    tx.execute(accounts.update().filter_by(id=account).values(password=password_hash))
    others = sessions.c.digest != keys.digest(session)
    tx.execute(sessions.delete().filter_by(account_id=account).where(others))


def first_organizer(tx: Tx, organisation: str) -> str | None:
    query = sa.select(sa.func.min(accounts.c.id))
    first: str | None = tx.scalar(query.filter_by(organisation_id=organisation, organizer=True))
    return first


def owner_of(tx: Tx, conference: str) -> str | None:
    """Returns the account that created a conference, or else the first organizer, if any."""
    row = tx.execute(conferences.select().filter_by(id=conference)).one()
    return row.owner_id or first_organizer(tx, row.organisation_id)


def is_owner(tx: Tx, account: Row) -> bool:
    """Returns whether an account owns a conference, or is the default owner of new ones."""
    owned = sa.select(conferences.c.id).filter_by(owner_id=account.id).limit(1)
    return account.id == first_organizer(tx, account.organisation_id) or bool(tx.scalar(owned))


def count_attempt(tx: Tx, email: str, origin: str) -> bool:
    """Records a login attempt. Returns False instead if there have been too many.

    An attempt is counted before its password is checked, so parallel attempts gain nothing.
    """
    lock(tx, "logins")
    tx.execute(
        login_attempts.delete().where(login_attempts.c.created_at < now(-60 * LOCKED_MINUTES))
    )
    subjects = _subjects(email, origin)
    for kind, subject in subjects.items():
        attempts = sa.select(sa.func.count()).where(login_attempts.c.subject == subject)
        if tx.execute(attempts).scalar_one() >= _MOST_FAILURES[kind]:
            return False
    for subject in subjects.values():
        tx.execute(
            login_attempts.insert().values(id=new_id("try"), subject=subject, created_at=now())
        )
    return True


def forget_attempt(tx: Tx, email: str, origin: str) -> None:
    """Clears an address's attempts after a successful login, and the origin's latest attempt."""
    subjects = _subjects(email, origin)
    address_hash, origin_hash = subjects["address"], subjects["origin"]
    newest = (
        sa.select(sa.func.max(login_attempts.c.id)).filter_by(subject=origin_hash).scalar_subquery()
    )
    tx.execute(
        login_attempts.delete().where(
            (login_attempts.c.subject == address_hash) | (login_attempts.c.id == newest)
        )
    )


def find_by_password(candidates: list[Row], password: str) -> Row | None:
    """Returns the newest candidate account that has this password, or None.

    The candidates are an address's accounts, one for each organisation.
    """
    if not candidates:
        _matches(_decoy(), password)  # Take as long, so timing reveals no accounts.
    newest_first = sorted(candidates, key=lambda row: row.id, reverse=True)
    return next((account for account in newest_first if _matches(account.password, password)), None)


def start_session(tx: Tx, account: str) -> str:
    """Starts a session for an account, and returns its secret. Deletes expired sessions."""
    secret = keys.new_secret()
    tx.execute(sessions.delete().where(sessions.c.expires_at < now()))
    row = {"digest": keys.digest(secret), "account_id": account}
    tx.execute(sessions.insert().values(**row, expires_at=now(SESSION_DAYS * _DAY)))
    return secret


def account_of_session(tx: Tx, secret: str) -> Row | None:
    """Returns the account whose session has this secret, unless the session has expired."""
    query = accounts.select().join(sessions).where(sessions.c.digest == keys.digest(secret))
    return tx.execute(query.where(sessions.c.expires_at > now())).first()


def end_session(tx: Tx, secret: str) -> None:
    tx.execute(sessions.delete().filter_by(digest=keys.digest(secret)))


def _matches(password_hash: str, password: str) -> bool:
    try:
        return _hasher.verify(password_hash, password)
    except VerificationError:
        return False


def _subjects(email: str, origin: str) -> dict[str, str]:
    """Returns the hashes under which attempts are counted, for the address and the origin."""
    return {"address": keys.digest(f"address {email}"), "origin": keys.digest(f"origin {origin}")}


@cache
def _decoy() -> str:
    """Returns the hash of a password that nobody has."""
    return _hasher.hash(keys.new_secret())
