"""Logging in and out, and accepting an invitation. With no caller yet, nothing is audited."""

from peerage.services.gateway.actions import access, account_mail
from peerage.shared.identity import accounts
from peerage.shared.identity.keys import Caller
from peerage.shared.runtime import mail
from peerage.shared.storage import schema
from peerage.shared.storage.database import Database


class WrongPasswordError(Exception):
    """The address has no account with this password."""


class TooManyAttemptsError(Exception):
    """Logins are blocked for a while for this e-mail address, or from this IP address."""


def log_in(database: Database, email: str, password: str, origin: str) -> str:
    """Returns the secret of a new session."""
    email = email.lower()
    with database.write() as tx:
        is_allowed = accounts.count_attempt(tx, email, origin)
        candidates = list(tx.execute(schema.accounts.select().filter_by(email=email)))
    if not is_allowed:
        raise TooManyAttemptsError
    if (account := accounts.find_by_password(candidates, password)) is None:
        raise WrongPasswordError
    with database.write() as tx:
        accounts.forget_attempt(tx, email, origin)
        return accounts.start_session(tx, account.id)


def ask_for_reset(database: Database, site: str, email: str, origin: str) -> None:
    """Mails each account at an address a link for a new password. It counts as a login attempt."""
    email = email.lower()
    with database.write() as tx:
        if accounts.count_attempt(tx, email, origin) and mail.deliverable(email):
            for own in tx.execute(schema.accounts.select().filter_by(email=email)).all():
                secret = accounts.invite(
                    tx, own.organisation_id, email, organizer=False, owner=own.id
                )
                account_mail.send_link(tx, site, secret)


def log_out(database: Database, session: str) -> None:
    with database.write() as tx:
        accounts.end_session(tx, session)


def join(
    database: Database, invitation: str, name: str, password: str, *, email: str, organisation: str
) -> str:
    """Accepts an invitation, and returns the secret of a new session.

    Only the link that sets up the first organizer asks for an address and an organisation.
    """
    with database.read() as tx:
        accounts.invitation(tx, invitation)  # Hashing is slow, so refuse a false link first.
    password_hash = accounts.hash_password(password)
    with database.write() as tx:
        link = accounts.invitation(tx, invitation)
        # Since the link was made, its maker may have come into conflict with a paper.
        if row := tx.execute(schema.accounts.select().filter_by(id=link.owner_id)).first():
            maker = Caller(row.id, row.organisation_id, email=row.email)
            access.require_harmless_link(tx, maker, link.email, organizer=link.organizer)
        account = accounts.accept(
            tx, invitation, name, password_hash, email=email.lower(), organisation=organisation
        )
        return accounts.start_session(tx, account)
