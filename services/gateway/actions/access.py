"""Letting people and programs in, and shutting them out: invitations, accounts and API keys."""

import sqlalchemy as sa

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.domain.people import Member
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.identity import accounts, keys
from peerage.shared.records.participants import participants_of
from peerage.shared.storage import schema


def invite(context: ActionContext, email: str, *, organizer: bool) -> str:
    """Returns the secret of a link that makes an account, or resets its password."""
    permissions.require_whole_organisation(context.caller)
    if "@" not in email:
        raise BadInputError("An e-mail address is required.")
    with context.write() as tx:
        context.audit(tx, None)
        return accounts.invite(tx, context.caller.organisation, email.lower(), organizer=organizer)


def invite_committee(context: ActionContext, scope: Scope) -> list[tuple[Member, str]]:
    """Invites each member who has an address and no account. Returns them with their secrets."""
    permissions.require_whole_organisation(context.caller)
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        joined = sa.select(schema.accounts.c.email).filter_by(organisation_id=scope.organisation)
        known, invited = set(tx.scalars(joined)), []
        for member in participants_of(tx, scope).committee.values():
            if (addresses := member.addresses) and known.isdisjoint(addresses):
                known.update(addresses)
                secret = accounts.invite(tx, scope.organisation, addresses[0], organizer=False)
                invited.append((member, secret))
        context.audit(tx, scope.conference)
        return invited


def remove_account(context: ActionContext, account: str) -> None:
    """Deletes an account, with its sessions and the links that would bring it back."""
    permissions.require_whole_organisation(context.caller)
    if account == context.caller.id:
        raise BadInputError("Only another organizer can remove your account.")
    ours = {"organisation_id": context.caller.organisation}
    with context.write() as tx:
        removal = schema.accounts.delete().filter_by(**ours, id=account)
        email = tx.scalar(removal.returning(schema.accounts.c.email))
        tx.execute(schema.invitations.delete().filter_by(**ours, email=email))
        context.audit(tx, None)


def create_key(
    context: ActionContext, name: str, conference: str | None, *, read_only: bool
) -> str:
    """Returns the secret of a new API key."""
    permissions.require_whole_organisation(context.caller)
    with context.write() as tx:
        query = sa.select(schema.organisations.c.name).filter_by(id=context.caller.organisation)
        secret = keys.create(tx, tx.execute(query).scalar_one(), name, conference, read_only)
        context.audit(tx, None)
        return secret


def revoke_key(context: ActionContext, key: str) -> None:
    permissions.require_whole_organisation(context.caller)
    with context.write() as tx:
        ours = schema.api_keys.delete().filter_by(organisation_id=context.caller.organisation)
        tx.execute(ours.filter_by(id=key))
        context.audit(tx, None)
