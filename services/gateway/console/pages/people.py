"""Who may come in: invitations, accounts and API keys."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa
from fastapi import Response

from peerage.services.gateway.actions import access
from peerage.services.gateway.actions.permissions import reachable
from peerage.services.gateway.console.toolkit.listing import Listing, ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep
from peerage.services.gateway.console.toolkit.routes import (
    OrganizerRoute,
    router_for,
)
from peerage.services.gateway.http import downloads
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.http.paths import PathId, base_url
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.identity import accounts
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, now

router = router_for(OrganizerRoute)
ROUTERS = [router]


class Person(NamedTuple):
    """Somebody who has an account, an open invitation, or both."""

    email: str
    name: str
    organizer: bool
    account: str | None
    invited_until: datetime | None


@router.get("/people")
def show_people(page: PageDep, listing: ListingDep, invited: str = "") -> Response:
    return _render_people(page, listing, None, only_invited=invited == "true")


@router.post("/people")
def invite(page: PageDep, listing: ListingDep) -> Response:
    email = page.field("email").lower()
    secret = access.invite(page.context, email, organizer=bool(page.field("organizer")))
    page.if_repeated("/people", f"The link for {email} was made already, and is shown only once.")
    return _render_people(page, listing, (email, _invitation_link(page, secret)))


@router.post("/people/invitations/withdraw")
def withdraw_invitation(page: PageDep) -> Response:
    access.withdraw_invitations(page.context, page.field("email"))
    return page.done(page.back("/people"), f"No link for {page.field('email')} works any more.")


@router.post("/people/{account}/remove")
def remove_account(account: PathId, page: PageDep) -> Response:
    access.remove_account(page.context, account)
    return page.done(page.back("/people"), "The account is removed.")


@router.post("/conferences/{conference}/invitations.csv")
def invite_committee(scope: ScopeDep, page: PageDep) -> Response:
    """Sends a table for a mail merge, with a link for each member who needs an account."""
    rows = [
        (member.name, member.addresses[0], member.role, _invitation_link(page, secret))
        for member, secret in access.invite_committee(page.context, scope)
    ]
    return downloads.attachment(
        "invitations.csv", csv_chunks(("name", "email", "role", "link"), rows)
    )


@router.get("/keys")
def show_keys(page: PageDep) -> Response:
    return _render_keys(page, None)


@router.post("/keys")
def create_key(page: PageDep) -> Response:
    name = page.field("name")
    conference = page.field("conference") or None
    secret = access.create_key(
        page.context, name, conference, read_only=bool(page.field("read_only"))
    )
    page.if_repeated("/keys", "That key was created already, and is shown only once.")
    return _render_keys(page, secret)


@router.post("/keys/{key}/revoke")
def revoke_key(key: PathId, page: PageDep) -> Response:
    access.revoke_key(page.context, key)
    return page.done("/keys", "The key is revoked.")


def _render_people(
    page: PageContext,
    listing: Listing,
    invitation: tuple[str, str] | None,
    *,
    only_invited: bool = False,
) -> Response:
    """Renders the accounts. `invitation` is the address and the link of one that was just made."""
    with page.read() as tx:
        everybody = _people(tx, page.caller.organisation)
    invited = [person for person in everybody if person.invited_until]
    sorts = ["email", "name", "organizer", "invited_until"]
    listing.load(invited if only_invited else everybody, sorts, ["email", "name"])
    return page.render(
        "people",
        listing=listing,
        invitation=invitation,
        invited=len(invited),
        days=accounts.INVITATION_DAYS,
    )


def _people(tx: Tx, organisation: str) -> list[Person]:
    links = schema.invitations.select().filter_by(organisation_id=organisation)
    links = links.where(schema.invitations.c.expires_at > now()).order_by("expires_at")
    found: dict[str, Person] = {}
    for link in tx.execute(links):
        organizer = link.organizer or (link.email in found and found[link.email].organizer)
        found[link.email] = Person(link.email, "", organizer, None, link.expires_at)
    for row in tx.execute(schema.accounts.select().filter_by(organisation_id=organisation)):
        until = found[row.email].invited_until if row.email in found else None
        found[row.email] = Person(row.email, row.name, row.organizer, row.id, until)
    return list(found.values())


def _render_keys(page: PageContext, secret: str | None) -> Response:
    """Renders the API keys. `secret` is that of one that was just made."""
    keys, makers = schema.api_keys, schema.accounts
    query = sa.select(keys, makers.c.email).outerjoin(makers, makers.c.id == keys.c.owner_id)
    query = query.where(keys.c.organisation_id == page.caller.organisation).order_by(keys.c.id)
    with page.read() as tx:
        api_keys = tx.execute(query).all()
        reached = {row.id: row.name for row in tx.execute(reachable(page.caller))}
    return page.render("keys", keys=api_keys, reached=reached, secret=secret)


def _invitation_link(page: PageContext, secret: str) -> str:
    return f"{base_url(page.request)}/join/{secret}"
