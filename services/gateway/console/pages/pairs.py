"""What ties a person to a paper, from either's page: bids, conflicts, pins and declines."""

from typing import NamedTuple

from fastapi import Response

from peerage.services.gateway.actions import edits
from peerage.services.gateway.actions.edits import Edit, Undo
from peerage.services.gateway.console.toolkit import choosing, editing
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import (
    OrganizerRoute,
    router_for,
)
from peerage.services.gateway.http.access import ScopeDep, ScreenDep
from peerage.shared.errors import (
    NotFoundError,
    shown,
)
from peerage.shared.records import kinds

router = router_for(OrganizerRoute, "/conferences/{conference}")
ROUTERS = [router]


class Wording(NamedTuple):
    fields: tuple[str, ...]
    saved: str
    removed: str


_KINDS = {
    kinds.BIDS.name: Wording(
        ("bid",),
        "The bid of {person} on paper {paper} is saved.",
        "The bid of {person} on paper {paper} is removed.",
    ),
    kinds.CONFLICTS.name: Wording(
        ("reason",),
        "{person} is in conflict with paper {paper}.",
        "The declared conflict of {person} with paper {paper} is removed.",
    ),
    kinds.ASSIGNED.name: Wording(
        (),
        "{person} is pinned to paper {paper}, and stays on it in every run.",
        "{person} is no longer pinned to paper {paper}.",
    ),
    kinds.DECLINES.name: Wording(
        ("reason",),
        "{person} has declined paper {paper}.",
        "The decline of paper {paper} by {person} is taken back.",
    ),
}


@router.get("/suggestions/{what}")
def suggest(
    what: str, scope: ScopeDep, screen: ScreenDep, page: PageDep, q: str = ""
) -> list[dict[str, str]]:
    """Lists the `people` or the `papers` that have the typed words."""
    names = editing.names(page, scope)
    if what == "people":
        choices = choosing.people(names.committee.values())
    else:
        choices = choosing.papers(names.papers.values(), screen.hidden)
    return choosing.as_json(choosing.suggested(choices, q))


@router.post("/pairs/{kind}")
def change_pair(kind: str, scope: ScopeDep, page: PageDep) -> Response:
    """Saves a pair, or with `remove` deletes it."""
    if (wording := _KINDS.get(kind)) is None:
        raise NotFoundError(f"There is no kind of pair {shown(kind)}.")
    paper = editing.paper(page, scope, page.field("paper"))
    reviewer = editing.person(page, scope, page.field("reviewer"))
    values = None if page.field("remove") else page.filled(*wording.fields)
    edit = Edit(kind=kind, key={"paper": paper, "reviewer": reviewer}, values=values)
    told = wording.removed if values is None else wording.saved
    message = told.format(person=editing.names(page, scope).person(reviewer), paper=paper)
    return editing.save(page, scope, [edit], message)


@router.post("/undo")
def undo(scope: ScopeDep, page: PageDep) -> Response:
    change = Undo.model_validate_json(page.field("change"))
    edits.undo(page.context, scope, change)
    back = page.back(url(scope))
    shows_undone_run = change.made and change.made in back
    return page.done(url(scope, "assignment") if shows_undone_run else back, "That is undone.")
