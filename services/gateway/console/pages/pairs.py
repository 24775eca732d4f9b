"""Forms that edit one pair of a paper and a person: a bid, conflict, pin, decline or review."""

from typing import Any, NamedTuple

from fastapi import Response

from peerage.services.gateway.actions import edits, members
from peerage.services.gateway.console.toolkit import choosing, editing
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep, url
from peerage.services.gateway.console.toolkit.routes import MemberRoute, OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ScreenDep
from peerage.services.gateway.http.paths import PathId
from peerage.shared.api.edits import Edit, Undo
from peerage.shared.domain.answers import COLUMNS
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError, shown
from peerage.shared.records import kinds
from peerage.shared.records.kinds import META_REVIEWS, REVIEWS, RecordKind

router = router_for(OrganizerRoute, "/conferences/{conference}")

for_members = router_for(MemberRoute, "/conferences/{conference}")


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
    kinds.EXTENSIONS.name: Wording(
        ("due",),
        "{person} has an extension for paper {paper}.",
        "The extension of {person} for paper {paper} is taken back.",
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
    return choosing.suggestions(choices, q)


@router.post("/pairs/{kind}")
def change_pair(kind: str, scope: ScopeDep, page: PageDep) -> Response:
    """Saves a pair, or with `remove` deletes it."""
    if (wording := _KINDS.get(kind)) is None:
        raise NotFoundError(f"There is no kind of pair {shown(kind)}.")
    paper = editing.paper(page, scope, page.field("paper"))
    reviewer = editing.person(page, scope, page.field("reviewer"))
    values = None if page.field("remove") else page.filled(*wording.fields)
    edit = editing.pair_edit(kind, paper, reviewer, values)
    told = wording.removed if values is None else wording.saved
    message = told.format(person=editing.names(page, scope).person(reviewer), paper=paper)
    return editing.save(page, scope, [edit], message)


@router.post("/undo")
def undo(scope: ScopeDep, page: PageDep) -> Response:
    change = Undo.model_validate_json(page.field("change"))
    edits.undo(page.context, scope, change)
    back = page.back(url(scope))
    shows_undone_run = change.made and change.made in back
    return page.done(
        url(scope, "assignment") if shows_undone_run else back, "The change is undone."
    )


@router.post("/papers/{paper}/reviews")
def save_review(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    """Saves a review's text and its answers, which come in fields such as "answer novelty"."""
    given = {
        name.removeprefix("answer "): page.field(name) or None
        for name in page.form
        if name.startswith("answer ")
    }
    values: dict[str, Any] = {n: given.pop(n) for n in (*COLUMNS, "confidence") if n in given}
    if given:
        values["answers"] = {name: answer for name, answer in given.items() if answer}
    return _save_review(
        page, scope, REVIEWS, paper, values | editing.changed_fields(page, ["text"])
    )


@for_members.post("/papers/{paper}/meta-reviews")
def save_meta_review(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    recommendation = page.field("answer recommendation")
    if page.caller.organizer:
        return _save_review(page, scope, META_REVIEWS, paper, {"recommendation": recommendation})
    members.recommend(page.context, scope, paper, recommendation)
    return page.done(url(scope, "papers", paper) + "#reviews", "Your recommendation is saved.")


def _save_review(
    page: PageContext, scope: Scope, kind: RecordKind, paper: str, values: dict[str, Any]
) -> Response:
    """Saves or deletes a review. A form without `was` fields may only add a new review."""
    reviewer = editing.person(page, scope, page.field("reviewer"))
    is_removed = bool(page.field("remove"))
    edit = Edit(
        kind=kind.name,
        key={"paper": paper, "reviewer": reviewer},
        values=None if is_removed else values,
        seen=page.table("was"),
    )
    name = editing.names(page, scope).person(reviewer)
    message = f"The {kind.noun} by {name} is {'deleted' if is_removed else 'saved'}."
    return editing.save(page, scope, [edit], message)
