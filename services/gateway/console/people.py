"""Who may come in: invitations, accounts and API keys."""

from fastapi import Response

from peerage.services.gateway.actions import access
from peerage.services.gateway.actions.permissions import reachable
from peerage.services.gateway.console.listing import Listing, ListingDep
from peerage.services.gateway.console.page_context import (
    OrganizerRoute,
    PageContext,
    PageDep,
    redirect,
    router_for,
)
from peerage.services.gateway.http import downloads
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.http.paths import PathId, base_url
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.identity import accounts
from peerage.shared.storage import schema

router = router_for(OrganizerRoute)
ROUTERS = [router]


@router.get("/people")
def show_people(page: PageDep, listing: ListingDep) -> Response:
    return _render_people(page, listing, None)


@router.post("/people")
def invite(page: PageDep, listing: ListingDep) -> Response:
    email = page.field("email").lower()
    secret = access.invite(page.context, email, organizer=bool(page.field("organizer")))
    return _render_people(page, listing, (email, _invitation_link(page, secret)))


@router.post("/people/{account}/remove")
def remove_account(account: PathId, page: PageDep) -> Response:
    access.remove_account(page.context, account)
    return redirect("/people")


@router.post("/conferences/{conference}/invitations.csv")
def invite_committee(scope: ScopeDep, page: PageDep) -> Response:
    """Sends a table for a mail merge, with a link for each member who needs an account.

    Members without an address are left out.
    """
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
    return _render_keys(page, secret)


@router.post("/keys/{key}/revoke")
def revoke_key(key: PathId, page: PageDep) -> Response:
    access.revoke_key(page.context, key)
    return redirect("/keys")


def _render_people(
    page: PageContext, listing: Listing, invitation: tuple[str, str] | None
) -> Response:
    """Renders the accounts. `invitation` is the address and the link of one that was just made."""
    with page.read() as tx:
        query = schema.accounts.select().filter_by(organisation_id=page.caller.organisation)
        listing.load(tx, query, ["email", "name", "organizer"], ["email", "name"])
    return page.render(
        "people", listing=listing, invitation=invitation, days=accounts.INVITATION_DAYS
    )


def _render_keys(page: PageContext, secret: str | None) -> Response:
    """Renders the API keys. `secret` is that of one that was just made."""
    with page.read() as tx:
        query = schema.api_keys.select().filter_by(organisation_id=page.caller.organisation)
        api_keys = tx.execute(query.order_by(schema.api_keys.c.id)).all()
        names = {row.id: row.name for row in tx.execute(reachable(page.caller))}
    return page.render("keys", keys=api_keys, names=names, secret=secret)


def _invitation_link(page: PageContext, secret: str) -> str:
    return f"{base_url(page.request)}/join/{secret}"
