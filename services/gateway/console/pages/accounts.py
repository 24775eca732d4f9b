"""The People and API keys pages: invitations, accounts and keys."""

from fastapi import Response

from peerage.services.gateway.actions import access
from peerage.services.gateway.console.toolkit.listing import Listing, ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.http.paths import PathId, site_of
from peerage.services.gateway.readers import mailings, organisation
from peerage.shared.api.access import NewApiKey
from peerage.shared.errors import counted
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.identity import accounts

router = router_for(OrganizerRoute)


@router.get("/people")
def show_people(page: PageDep, listing: ListingDep, invited: str = "") -> Response:
    return _render_people(page, listing, None, only_invited=invited == "true")


@router.post("/people")
def invite(page: PageDep, listing: ListingDep) -> Response:
    email = page.field("email").lower()
    organizer = bool(page.field("organizer"))
    if (
        link := access.invite(page.context, site_of(page.request), email, organizer=organizer)
    ) is None:
        return page.done("/people", f"A link is on its way to {email}.")
    page.if_repeated("/people", f"The link for {email} was made already, and is shown only once.")
    return _render_people(page, listing, (email, link))


@router.post("/people/invitations/withdraw")
def withdraw_invitation(page: PageDep) -> Response:
    access.withdraw_invitations(page.context, page.field("email"))
    return page.done(page.back("/people"), f"The link for {page.field('email')} is cancelled.")


@router.post("/people/{account}/remove")
def remove_account(account: PathId, page: PageDep) -> Response:
    access.remove_account(page.context, account)
    return page.done(page.back("/people"), "The account is removed.")


@router.post("/conferences/{conference}/invitations.csv")
def invite_committee(scope: ScopeDep, page: PageDep) -> Response:
    """Mails a link to each member who needs an account, or else gives a table for a mail merge."""
    invited = access.invite_committee(page.context, site_of(page.request), scope)
    if page.context.backend.config.smtp_url:
        what = (
            f"{counted(len(invited), 'member')} will get a link. The People page shows who has one."
        )
        return page.done(page.back("/people"), what)
    rows = [(member.name, member.addresses[0], member.role, link) for member, link in invited]
    return transfers.attachment(
        "invitations.csv", csv_chunks(("name", "email", "role", "link"), rows)
    )


@router.get("/keys")
def show_keys(page: PageDep) -> Response:
    return _render_keys(page, None)


@router.post("/keys")
def create_key(page: PageDep) -> Response:
    key = access.create_key(
        page.context,
        NewApiKey(**page.filled("name", "conference_id", "read_only", "manages_accounts")),
    )
    page.if_repeated("/keys", "That key was created already, and is shown only once.")
    return _render_keys(page, key.secret)


@router.post("/keys/{key}/revoke")
def revoke_key(key: PathId, page: PageDep) -> Response:
    access.revoke_key(page.context, key)
    return page.done("/keys", "The key is revoked.")


def _render_people(
    page: PageContext, listing: Listing, made: tuple[str, str] | None, *, only_invited: bool = False
) -> Response:
    """Renders the People page. `made` is the address and the link of a new invitation."""
    with page.read() as tx:
        everybody = organisation.users(tx, page.caller)
        unsent = mailings.undelivered_invitations(tx, page.caller.organisation)
    invited = [person for person in everybody if person.invited_until]
    sorts = ["email", "name", "organizer", "invited_until"]
    listing.load(invited if only_invited else everybody, sorts, ["email", "name"])
    days = accounts.INVITATION_DAYS
    return page.render(
        "people", listing=listing, invitation=made, invited=len(invited), days=days, unsent=unsent
    )


def _render_keys(page: PageContext, secret: str | None) -> Response:
    """Renders the API keys page, with the secret of a key that was just created."""
    with page.read() as tx:
        keys = organisation.api_keys(tx, page.caller)
        reached = {row.id: row.name for row in organisation.conferences(tx, page.caller)}
    return page.render("keys", keys=keys, reached=reached, secret=secret)
