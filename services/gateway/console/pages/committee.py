"""The list of the committee, and adding, changing and deleting its members."""

from typing import NamedTuple

from fastapi import Response

from peerage.services.gateway.actions import edits, records
from peerage.services.gateway.console.pages import assignment
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting import panels
from peerage.services.gateway.reporting.field_text import fingerprint
from peerage.shared.api.assignments import Refill
from peerage.shared.api.edits import Edit
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Member
from peerage.shared.errors import BadInputError, listed
from peerage.shared.records import inventory
from peerage.shared.records.kinds import REVIEWERS
from peerage.shared.records.participants import participants_of

router = router_for(OrganizerRoute, "/conferences/{conference}/reviewers")

_EDITED = (
    *("name", "email", "aliases", "role", "institution", "domains", "region", "groups"),
    *("subjects", "tracks", "links", "collaborators", "min_load", "max_load", "senior_area_chair"),
    "due",
)
_LACKING = {"publications": "publications", "email": "an address", "load": "papers"}


class MemberRow(NamedTuple):
    id: str
    name: str
    email: str
    role: str
    institution: str
    publications: int
    load: int
    max_load: int | None


@router.get("")
def show_reviewers(
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    listing: ListingDep,
    role: str = "",
    group: str = "",
    lacking: str = "",
) -> Response:
    with page.read() as tx:
        committee = participants_of(tx, scope).committee.values()
        published, loads = inventory.publications_by_member(tx, scope), panels.loads(tx, viewer)
    rows = [
        MemberRow(
            *(m.id, m.name or m.id, next(iter(m.addresses), ""), m.role, m.institution),
            *(published.get(m.id, 0), loads[m.id], m.limit),
        )
        for m in committee
        if role in ("", m.role) and (not group or group in map(fold, m.groups))
    ]
    if lacking in _LACKING:
        rows = [row for row in rows if not getattr(row, lacking)]
    columns = ["name", "id", "role", "institution"]
    listing.load(rows, [*columns, "publications", "load", "max_load"], [*columns, "email"])
    return page.render(
        "reviewers",
        scope,
        listing=listing,
        groups=sorted({fold(name) for member in committee for name in member.groups}),
        lacks=_LACKING,
        unreachable=[member.name or member.id for member in committee if not member.addresses],
    )


@router.post("")
def change_reviewers(scope: ScopeDep, page: PageDep) -> Response:
    """Changes the load limit or the groups of the ticked members, or has them drop out."""
    chosen = editing.ticked(page, "person")
    action, value = page.field("action"), page.field("value")
    if action == "drop_out":
        return assignment.drop_out(page, scope, chosen, Refill())
    with page.read() as tx:
        members = [participants_of(tx, scope).member(name) for name in chosen]
    who = listed((member.name or member.id for member in members), 3)
    if action == "max_load":
        changes = [_edit(member, "max_load", value or None) for member in members]
        message = f"{who} can now be given at most {value or 'the usual number of'} papers."
    elif action == "come_back":
        changes = [
            _edit(m, "dropped_out", False) if m.dropped_out else _edit(m, "max_load", None)
            for m in members
        ]
        message = f"{who} can be given papers again."
    elif action in ("join", "leave") and value:
        changes = [_edit(m, "groups", _groups(m, value, joins=action == "join")) for m in members]
        message = f"{'Added to' if action == 'join' else 'Taken out of'} the group {value}: {who}."
    else:
        raise BadInputError("Choose what to do with the ticked people. For a group, type its name.")
    return editing.save(page, scope, changes, message)


@router.post("/-/new")
def add_reviewer(scope: ScopeDep, page: PageDep) -> Response:
    if not (reviewer := page.field("id") or page.field("email").lower()):
        raise BadInputError("Give their e-mail address, or the id that your platform has for them.")
    values = editing.changed_fields(page, _EDITED)
    new = Edit(kind=REVIEWERS.name, key={"id": reviewer}, values=values, seen=None)
    added = edits.apply(page.context, scope, [new])
    message = f"{page.field('name') or reviewer} is on the committee. Add their publications next."
    return page.done(url(scope, "reviewers", reviewer), message, added.warnings)


@router.post("/{reviewer}")
def edit_reviewer(reviewer: PathId, scope: ScopeDep, page: PageDep) -> Response:
    edit = editing.edit_from_form(page, REVIEWERS, reviewer, _EDITED)
    if edit.values and (senior := edit.values.get("senior_area_chair")):
        edit.values["senior_area_chair"] = editing.person(page, scope, senior)
    return editing.save(page, scope, [edit], "The changes are saved.")


@router.post("/{reviewer}/delete")
def delete_reviewer(reviewer: PathId, page: PageDep, scope: ScopeDep) -> Response:
    page.require_confirmation("delete")
    name = editing.names(page, scope).person(reviewer)
    records.delete(
        page.context, scope, REVIEWERS, {"id": reviewer}, erase=bool(page.field("erase"))
    )
    stays = reviewer in editing.names(page, scope).committee
    outcome = "has dropped out, and their reviews stay" if stays else "is deleted"
    return page.done(url(scope, "reviewers"), f"{name} {outcome}.")


def _edit(member: Member, name: str, value: object) -> Edit:
    seen = {name: fingerprint(getattr(member, name))}
    return Edit(kind=REVIEWERS.name, key={"id": member.id}, values={name: value}, seen=seen)


def _groups(member: Member, group: str, *, joins: bool) -> list[str]:
    if joins:
        return member.groups if fold(group) in map(fold, member.groups) else [*member.groups, group]
    return [name for name in member.groups if fold(name) != fold(group)]
