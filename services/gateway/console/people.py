"""Who may come in: invitations, accounts and API keys."""

import sqlalchemy as sa
from fastapi import Response

from peerage.services.gateway import downloads
from peerage.services.gateway.access import ScopeDep, reachable
from peerage.services.gateway.console.listing import Listing, ListingDep
from peerage.services.gateway.console.visit import (
    OrganizerRoute,
    Visit,
    VisitDep,
    redirect,
    router_for,
)
from peerage.services.gateway.paths import PathId, base_url
from peerage.shared import accounts, keys, schema
from peerage.shared.catalogue.roll import roll_of
from peerage.shared.errors import BadInputError
from peerage.shared.spreadsheets import csv_chunks

router = router_for(OrganizerRoute)
ROUTERS = [router]


@router.get("/people")
def show_people(visit: VisitDep, listing: ListingDep) -> Response:
    return _people(visit, listing, None)


@router.post("/people")
def invite(visit: VisitDep, listing: ListingDep) -> Response:
    if "@" not in (email := visit.field("email").lower()):
        raise BadInputError("An e-mail address is required.")
    with visit.write() as tx:
        secret = accounts.invite(
            tx, visit.caller.organisation, email, organizer=bool(visit.field("organizer"))
        )
    return _people(visit, listing, (email, _link(visit, secret)))


@router.post("/people/{account}/remove")
def remove_account(account: PathId, visit: VisitDep) -> Response:
    if account == visit.caller.id:
        raise BadInputError("Only another organizer can remove your account.")
    ours = {"organisation_id": visit.caller.organisation}
    with visit.write() as tx:
        removal = schema.accounts.delete().filter_by(**ours, id=account)
        email = tx.scalar(removal.returning(schema.accounts.c.email))
        tx.execute(schema.invitations.delete().filter_by(**ours, email=email))
    return redirect("/people")


@router.post("/conferences/{conference}/invitations.csv")
def invite_committee(scope: ScopeDep, visit: VisitDep) -> Response:
    """For a mail merge: a link for each member who has an address and no account."""
    with visit.write() as tx:
        joined = sa.select(schema.accounts.c.email).filter_by(organisation_id=scope.organisation)
        known, rows = set(tx.scalars(joined)), []
        for member in roll_of(tx, scope).committee.values():
            if (own := member.addresses) and known.isdisjoint(own):
                known.update(own)
                secret = accounts.invite(tx, scope.organisation, own[0], organizer=False)
                rows.append((member.name, own[0], member.role, _link(visit, secret)))
    return downloads.attachment(
        "invitations.csv", csv_chunks(("name", "email", "role", "link"), rows)
    )


@router.get("/keys")
def show_keys(visit: VisitDep) -> Response:
    return _keys(visit, None)


@router.post("/keys")
def create_key(visit: VisitDep) -> Response:
    limits = visit.field("conference") or None, bool(visit.field("read_only"))
    with visit.write() as tx:
        name = sa.select(schema.organisations.c.name).filter_by(id=visit.caller.organisation)
        secret = keys.create(tx, tx.execute(name).scalar_one(), visit.field("name"), *limits)
    return _keys(visit, secret)


@router.post("/keys/{key}/revoke")
def revoke_key(key: PathId, visit: VisitDep) -> Response:
    with visit.write() as tx:
        tx.execute(
            schema.api_keys.delete().filter_by(organisation_id=visit.caller.organisation, id=key)
        )
    return redirect("/keys")


def _people(visit: Visit, listing: Listing, made: tuple[str, str] | None) -> Response:
    with visit.read() as tx:
        query = schema.accounts.select().filter_by(organisation_id=visit.caller.organisation)
        listing.of(tx, query, ["email", "name", "organizer"], ["email", "name"])
    return visit.page("people", listing=listing, made=made, days=accounts.INVITATION_DAYS)


def _keys(visit: Visit, secret: str | None) -> Response:
    with visit.read() as tx:
        query = schema.api_keys.select().filter_by(organisation_id=visit.caller.organisation)
        held = tx.execute(query.order_by(schema.api_keys.c.id)).all()
        names = {row.id: row.name for row in tx.execute(reachable(visit.caller))}
    return visit.page("keys", keys=held, names=names, secret=secret)


def _link(visit: Visit, secret: str) -> str:
    return f"{base_url(visit.request)}/join/{secret}"
