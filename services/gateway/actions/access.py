"""Letting people and programs in, and shutting them out: invitations, accounts and API keys."""

import sqlalchemy as sa

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.domain.people import Member, addresses_of
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, ForbiddenError, shown
from peerage.shared.identity import accounts, keys
from peerage.shared.identity.keys import Caller
from peerage.shared.records.participants import participants_of
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, lock


def invite(context: ActionContext, email: str, *, organizer: bool) -> str:
    """Returns the secret of a link that makes an account, or resets its password."""
    permissions.require_whole_organisation(context.caller)
    if "@" not in email:
        raise BadInputError("An e-mail address is required.")
    caller, email = context.caller, email.lower()
    with context.write() as tx:
        _lock_own_account(tx, caller)
        existing = _account(tx, caller, email=email)
        _refuse_if_owner(tx, existing, caller, "reset their password")
        require_harmless_link(tx, caller, email, organizer=organizer)
        context.audit(tx, None)
        return accounts.invite(
            tx, caller.organisation, email, organizer=organizer, owner=caller.account
        )


def require_harmless_link(tx: Tx, maker: Caller, email: str, *, organizer: bool) -> None:
    """Refuses a link with which its maker could open a paper that is hidden from them."""
    allowed = _harmless_addresses(tx, maker)
    if allowed is None or email == maker.email:
        return
    if organizer or email not in allowed or _account(tx, maker, email=email):
        raise ForbiddenError(
            f"A link for {email} could open a paper that {maker.person} is in conflict with, so "
            "another organizer has to make it, or the operator with `peerage invite`."
        )


def _harmless_addresses(tx: Tx, maker: Caller) -> set[str] | None:
    """Returns the members' addresses that open no hidden paper, or None if no paper is hidden.

    Every area chair is left out, whatever their seats, so that the answer tells of no panel.
    """
    if not (screened := set(permissions.screened_conferences(tx, maker))):
        return None
    listed: set[str] = set()
    chairing: set[str] = set()
    ours = schema.conferences.c.organisation_id == maker.organisation
    for row in tx.execute(schema.reviewers.select().join(schema.conferences).where(ours)):
        is_chairing = row.conference_id in screened and row.role != "reviewer"
        (chairing if is_chairing else listed).update(addresses_of(row.id, row.email, row.aliases))
    return listed - chairing


def invite_committee(context: ActionContext, scope: Scope) -> list[tuple[Member, str]]:
    """Invites each member who has an address and no account. Returns them with their secrets.

    An organizer from whom a paper is hidden gets no link for an area chair.
    """
    permissions.require_whole_organisation(context.caller)
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        _lock_own_account(tx, context.caller)
        joined = sa.select(schema.accounts.c.email).filter_by(organisation_id=scope.organisation)
        known, invited = set(tx.scalars(joined)), []
        allowed = _harmless_addresses(tx, context.caller)
        for member in participants_of(tx, scope).committee.values():
            addresses = member.addresses
            if (
                addresses
                and known.isdisjoint(addresses)
                and (allowed is None or addresses[0] in allowed)
            ):
                known.update(addresses)
                secret = accounts.invite(
                    tx,
                    scope.organisation,
                    addresses[0],
                    organizer=False,
                    owner=context.caller.account,
                )
                invited.append((member, secret))
        context.audit(tx, scope.conference)
        return invited


def remove_account(context: ActionContext, account: str) -> None:
    """Deletes an account, with its sessions, its keys, and the links made by it or for it.

    Its conferences pass to the first organizer, and its webhooks are suspended.
    """
    permissions.require_whole_organisation(context.caller)
    if account == context.caller.id:
        raise BadInputError("Only another organizer can remove your account.")
    ours = {"organisation_id": context.caller.organisation}
    with context.write() as tx:
        _lock_own_account(tx, context.caller)
        if removed := _account(tx, context.caller, id=account):
            if context.caller.id != accounts.first_organizer(tx, context.caller.organisation):
                _refuse_if_owner(tx, removed, context.caller, "remove them")
            tx.execute(
                schema.conferences.update().filter_by(owner_id=account).values(owner_id=None)
            )
            hooks = schema.webhooks.update().filter_by(owner_id=account)
            tx.execute(hooks.values(owner_id=None, suspended=True))
            tx.execute(schema.accounts.delete().filter_by(id=account))
            tx.execute(schema.invitations.delete().filter_by(**ours, email=removed.email))
            for table in (schema.api_keys, schema.invitations):
                tx.execute(table.delete().filter_by(owner_id=account))
        context.audit(tx, None)


def withdraw_invitations(context: ActionContext, email: str) -> None:
    """Ends every link that was made for an address."""
    permissions.require_whole_organisation(context.caller)
    with context.write() as tx:
        _refuse_if_owner(
            tx, _account(tx, context.caller, email=email), context.caller, "end their link"
        )
        ours = schema.invitations.delete().filter_by(organisation_id=context.caller.organisation)
        tx.execute(ours.filter_by(email=email))
        context.audit(tx, None)


def hand_over(context: ActionContext, scope: Scope, email: str) -> None:
    """Makes another organizer the owner of a conference that the caller owns."""
    caller = context.caller
    with context.write() as tx:
        permissions.require_chair(tx, caller, scope)
        _lock_own_account(tx, caller)
        if accounts.owner_of(tx, scope.conference) != caller.id:
            raise ForbiddenError("Only the conference's owner can hand it over.")
        if (heir := _account(tx, caller, email=email.lower(), organizer=True)) is None:
            raise BadInputError(f"No organizer has the address {shown(email)}.")
        tx.execute(
            schema.conferences.update().filter_by(id=scope.conference).values(owner_id=heir.id)
        )
        context.audit(tx, scope.conference)


def create_key(
    context: ActionContext, name: str, conference: str | None, *, read_only: bool
) -> str:
    """Returns the secret of a new API key."""
    permissions.require_whole_organisation(context.caller)
    with context.write() as tx:
        query = sa.select(schema.organisations.c.name).filter_by(id=context.caller.organisation)
        _lock_own_account(tx, context.caller)
        organisation = tx.execute(query).scalar_one()
        secret = keys.create(tx, organisation, name, conference, read_only, context.caller.account)
        context.audit(tx, None)
        return secret


def revoke_key(context: ActionContext, key: str) -> None:
    permissions.require_whole_organisation(context.caller)
    with context.write() as tx:
        ours = schema.api_keys.delete().filter_by(organisation_id=context.caller.organisation)
        tx.execute(ours.filter_by(id=key))
        context.audit(tx, None)


def _account(tx: Tx, caller: Caller, **match: object) -> Row | None:
    query = schema.accounts.select().filter_by(organisation_id=caller.organisation, **match)
    return tx.execute(query).first()


def _lock_own_account(tx: Tx, caller: Caller) -> None:
    """Keeps the caller from being removed meanwhile, as what they make must end with them."""
    lock(tx, "accounts")
    if caller.account and not _account(tx, caller, id=caller.account):
        raise ForbiddenError("Your account has been removed.")


def _refuse_if_owner(tx: Tx, account: Row | None, caller: Caller, what: str) -> None:
    if account and account.id != caller.id and accounts.is_owner(tx, account):
        raise ForbiddenError(
            f"{account.email} owns a conference or is the first organizer, so a co-chair cannot "
            f"{what}."
        )
