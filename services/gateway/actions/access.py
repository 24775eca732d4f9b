"""Invitations, accounts, API keys, and who owns a conference.

An API key acts here as the organizer who made it, so what it creates ends with their account.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from peerage.services.gateway.actions import account_mail, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.readers import organisation
from peerage.shared.api.access import ApiKey, NewApiKey
from peerage.shared.domain.people import Member, addresses_of
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, ForbiddenError, shown
from peerage.shared.identity import accounts, keys
from peerage.shared.identity.keys import Caller
from peerage.shared.records import outbox
from peerage.shared.records.participants import participants_of
from peerage.shared.runtime import mail
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, lock


def require_account_manager(caller: Caller) -> None:
    """Admits an organizer, or a key that an organizer has made for managing accounts."""
    permissions.require_whole_organisation(caller)
    if not (caller.account or caller.manages_accounts):
        raise ForbiddenError(
            "This key may not manage accounts and keys. An organizer can make one that may in the "
            "console, and the operator has `peerage invite` and `peerage keys`."
        )


def invite(context: ActionContext, site: str, email: str, *, organizer: bool) -> str | None:
    """Makes a link that creates an account, or resets its password. Returns it, or mails it."""
    with _managing_accounts(context) as (tx, maker):
        if "@" not in (email := email.lower()):
            raise BadInputError(f"{shown(email)} is not an e-mail address.")
        if email == context.caller.owner_email:
            raise ForbiddenError("A key cannot reset the password of the organizer who made it.")
        _refuse_if_owner(tx, _account(tx, maker, email=email), maker, "reset their password")
        require_harmless_link(tx, maker, email, organizer=organizer)
        secret = accounts.invite(tx, maker.organisation, email, organizer=organizer, owner=maker.id)
        return _link_unless_mailed(tx, context, site, secret)


def _link_unless_mailed(
    tx: Tx, context: ActionContext, site: str, secret: str, conference: str = ""
) -> str | None:
    if not context.backend.config.smtp_url:
        return f"{site}/join/{secret}"
    account_mail.send_link(tx, site, secret, context.caller.person, conference)
    return None


def require_harmless_link(tx: Tx, maker: Caller, email: str, *, organizer: bool) -> None:
    """Refuses an invitation link that would let its maker open a paper hidden from them."""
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

    Every area chair is left out, whatever their papers, so that a refusal reveals no panel.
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


def invite_committee(
    context: ActionContext, site: str, scope: Scope
) -> list[tuple[Member, str | None]]:
    """Invites each member who has an address and no account. Returns each with any link.

    With a mail server, the link goes to the member, and to nobody who has an open link already. An
    organizer from whom a paper is hidden invites no area chair.
    """
    with _managing_accounts(context, scope) as (tx, maker):
        joined = sa.select(schema.accounts.c.email).filter_by(organisation_id=scope.organisation)
        known, allowed, invited = set(tx.scalars(joined)), _harmless_addresses(tx, maker), []
        by_mail = bool(context.backend.config.smtp_url)
        if by_mail:
            known.update(row.email for row in tx.execute(organisation.select_invitations(maker)))
        name = organisation.conference_heading(tx, scope.conference).name
        for member in participants_of(tx, scope).committee.values():
            is_new = member.addresses and known.isdisjoint(member.addresses)
            if is_new and by_mail and mail.deliverable(member.addresses[0]) is None:
                continue
            if is_new and (allowed is None or member.addresses[0] in allowed):
                known.update(member.addresses)
                secret = accounts.invite(
                    tx, scope.organisation, member.addresses[0], organizer=False, owner=maker.id
                )
                invited.append((member, _link_unless_mailed(tx, context, site, secret, name)))
        return invited


def remove_account(context: ActionContext, account: str) -> None:
    """Deletes an account, with its sessions, its keys, and the links made by it or for it.

    Its conferences pass to the first organizer, and its webhooks are suspended.
    """
    with _managing_accounts(context) as (tx, remover):
        if account == remover.id:
            raise BadInputError("Only another organizer can remove your account.")
        if (removed := _account(tx, remover, id=account)) is None:
            return
        if remover.id != accounts.first_organizer(tx, remover.organisation):
            _refuse_if_owner(tx, removed, remover, "remove them")
        tx.execute(schema.conferences.update().filter_by(owner_id=account).values(owner_id=None))
        hooks = schema.webhooks.update().filter_by(owner_id=account)
        tx.execute(hooks.values(owner_id=None, suspended=True))
        tx.execute(schema.accounts.delete().filter_by(id=account))
        _delete(tx, remover, schema.invitations, email=removed.email)
        for table in (schema.api_keys, schema.invitations):
            _delete(tx, remover, table, owner_id=account)


def withdraw_invitations(context: ActionContext, email: str) -> None:
    """Cancels every unused link for an address."""
    with _managing_accounts(context) as (tx, organizer):
        _refuse_if_owner(tx, _account(tx, organizer, email=email), organizer, "cancel their link")
        _delete(tx, organizer, schema.invitations, email=email)
        outbox.forget_account_letters(tx, organizer.organisation, email)


def hand_over(context: ActionContext, scope: Scope, email: str) -> None:
    """Makes another organizer the owner of a conference that the caller owns."""
    with _managing_accounts(context, scope) as (tx, owner):
        if accounts.owner_of(tx, scope.conference) != owner.id:
            raise ForbiddenError("Only the conference's owner can hand it over.")
        if (heir := _account(tx, owner, email=email.lower(), organizer=True)) is None:
            raise BadInputError(f"No organizer has the address {shown(email)}. Invite them first.")
        conference = schema.conferences.update().filter_by(id=scope.conference)
        tx.execute(conference.values(owner_id=heir.id))


def create_key(context: ActionContext, new: NewApiKey) -> ApiKey:
    with _managing_accounts(context) as (tx, maker):
        name = sa.select(schema.organisations.c.name).filter_by(id=maker.organisation)
        limits = new.conference_id, new.read_only, maker.id, new.manages_accounts
        secret = keys.create(tx, tx.execute(name).scalar_one(), new.name, *limits)
        created = schema.api_keys.c.digest == keys.digest(secret)
        row = tx.execute(organisation.select_keys(maker).where(created)).one()
        return ApiKey(**row._mapping, secret=secret)


def revoke_key(context: ActionContext, key: str) -> None:
    with _managing_accounts(context) as (tx, organizer):
        _delete(tx, organizer, schema.api_keys, id=key)


def _account(tx: Tx, caller: Caller, **match: object) -> Row | None:
    query = schema.accounts.select().filter_by(organisation_id=caller.organisation, **match)
    return tx.execute(query).first()


def _delete(tx: Tx, caller: Caller, table: sa.Table, **match: object) -> None:
    tx.execute(table.delete().filter_by(organisation_id=caller.organisation, **match))


@contextmanager
def _managing_accounts(
    context: ActionContext, scope: Scope | None = None
) -> Iterator[tuple[Tx, Caller]]:
    """Opens an audited transaction, and yields it with the account of the organizer who acts.

    Accounts are locked, so that nobody is removed while creating a key that must end with them.
    """
    caller = context.caller
    permissions.require_whole_organisation(caller)
    with context.write_as_organizer(scope) if scope else context.write() as tx:
        require_account_manager(caller)
        lock(tx, "accounts")
        match = {"id": caller.account} if caller.account else {"email": caller.owner_email}
        if (account := _account(tx, caller, **match)) is None:
            raise ForbiddenError("Your account has been removed.")
        yield tx, Caller(account.id, caller.organisation, email=account.email)
        context.audit(tx, scope.conference if scope else None)


def _refuse_if_owner(tx: Tx, account: Row | None, caller: Caller, what: str) -> None:
    if account and account.id != caller.id and accounts.is_owner(tx, account):
        raise ForbiddenError(
            f"{account.email} owns a conference or is the first organizer, so a co-chair cannot "
            f"{what}."
        )
