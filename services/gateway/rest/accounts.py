"""Accounts, invitations and API keys. These routes need a key that an organizer has made."""

from typing import Annotated

from fastapi import Depends, Response

from peerage.services.gateway.actions import access
from peerage.services.gateway.http.access import CallerDep, ContextDep, ScopeDep
from peerage.services.gateway.http.paths import PathId, site_of
from peerage.services.gateway.readers import organisation
from peerage.services.gateway.rest.idempotency import PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import api_router
from peerage.shared.api.access import (
    Account,
    ApiKey,
    Invitation,
    Invitations,
    NewApiKey,
    NewInvitation,
    NewOwner,
    OpenInvitation,
)
from peerage.shared.api.resources import Page
from peerage.shared.identity.keys import Caller
from peerage.shared.storage import schema

router = api_router("/v1", "accounts")


def _manager(caller: CallerDep) -> Caller:
    access.require_account_manager(caller)
    return caller


ManagerDep = Annotated[Caller, Depends(_manager)]


@router.get("/accounts")
def list_accounts(caller: ManagerDep, paging: PagingDep) -> Page[Account]:
    return paging.of_model(organisation.select_rows(caller, schema.accounts), ["id"], Account)


@router.delete("/accounts/{account}", status_code=204)
def remove_account(account: PathId, context: ContextDep) -> None:
    """Delete an account, with its keys and the invitations that it made."""
    access.remove_account(context, account)


@router.get("/invitations")
def list_invitations(caller: ManagerDep, paging: PagingDep) -> Page[OpenInvitation]:
    """The addresses that have an unused link."""
    return paging.of_model(organisation.select_invitations(caller), ["email"], OpenInvitation)


@router.post("/invitations", status_code=201, response_model=Invitation)
def invite(new: NewInvitation, post: PostDep) -> Response:
    """Make a link that creates an account or resets its password. With mail, its owner gets it."""

    def act() -> Reply:
        link = access.invite(
            post.context, site_of(post.request), new.email, organizer=new.organizer
        )
        made = Invitation(**dict(new), link=link)
        return Reply(made, 201, repeated_body=Invitation(**dict(new)))

    return post.answer(new, act)


@router.delete("/invitations/{email}", status_code=204)
def withdraw_invitation(email: PathId, context: ContextDep) -> None:
    access.withdraw_invitations(context, email.lower())


@router.post("/conferences/{conference}/invitations", response_model=Invitations)
def invite_committee(scope: ScopeDep, post: PostDep) -> Response:
    """Make a link for each committee member who has an address and no account."""

    def act() -> Reply:
        made = [
            Invitation(email=m.addresses[0], organizer=False, link=link)
            for m, link in access.invite_committee(post.context, site_of(post.request), scope)
        ]
        without_links = [each.model_copy(update={"link": None}) for each in made]
        return Reply(Invitations(items=made), repeated_body=Invitations(items=without_links))

    return post.answer(None, act)


@router.put("/conferences/{conference}/owner", status_code=204)
def hand_over(new: NewOwner, scope: ScopeDep, context: ContextDep) -> None:
    """Make another organizer the owner. Only a key of the present owner may."""
    access.hand_over(context, scope, new.email)


@router.get("/keys")
def list_keys(caller: ManagerDep, paging: PagingDep) -> Page[ApiKey]:
    return paging.of_model(organisation.select_keys(caller), ["id"], ApiKey)


@router.post("/keys", status_code=201, response_model=ApiKey)
def create_key(new: NewApiKey, post: PostDep) -> Response:
    """Make a further key of the organizer who made the calling key."""

    def act() -> Reply:
        key = access.create_key(post.context, new)
        return Reply(key, 201, repeated_body=key.model_copy(update={"secret": None}))

    return post.answer(new, act)


@router.delete("/keys/{key}", status_code=204)
def revoke_key(key: PathId, context: ContextDep) -> None:
    access.revoke_key(context, key)
