"""Entering, correcting and deleting one review or meta-review."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import own_pairs
from peerage.services.gateway.actions.edits import Edit
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep, url
from peerage.services.gateway.console.toolkit.routes import (
    MemberRoute,
    OrganizerRoute,
    router_for,
)
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.http.paths import PathId
from peerage.shared.domain.answers import COLUMNS
from peerage.shared.domain.scope import Scope
from peerage.shared.records.kinds import META_REVIEWS, REVIEWS, RecordKind

organizers = router_for(OrganizerRoute, "/conferences/{conference}/papers/{paper}")
members = router_for(MemberRoute, "/conferences/{conference}/papers/{paper}")
ROUTERS = [organizers, members]


@organizers.post("/reviews")
def save_review(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    """Saves the answers, each in a field such as "answer novelty", and the text."""
    given = {
        name.removeprefix("answer "): page.field(name) or None
        for name in page.form
        if name.startswith("answer ")
    }
    values: dict[str, Any] = {n: given.pop(n) for n in (*COLUMNS, "confidence") if n in given}
    if given:
        values["answers"] = {name: answer for name, answer in given.items() if answer}
    return _save(page, scope, REVIEWS, paper, values | editing.typed(page, ["text"]))


@members.post("/meta-reviews")
def save_meta_review(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    recommendation = page.field("answer recommendation")
    if page.caller.organizer:
        return _save(page, scope, META_REVIEWS, paper, {"recommendation": recommendation})
    own_pairs.recommend(page.context, scope, paper, recommendation)
    return page.done(url(scope, "papers", paper) + "#reviews", "Your recommendation is saved.")


def _save(
    page: PageContext, scope: Scope, kind: RecordKind, paper: str, values: dict[str, Any]
) -> Response:
    """A form that names no earlier answers is for a new review, and replaces none."""
    reviewer = editing.person(page, scope, page.field("reviewer"))
    is_removed = bool(page.field("remove"))
    edit = Edit(
        kind=kind.name,
        key={"paper": paper, "reviewer": reviewer},
        values=None if is_removed else values,
        seen=page.table("was"),
    )
    noun, name = kind.name[:-1].replace("_", "-"), editing.names(page, scope).person(reviewer)
    message = f"The {noun} by {name} is {'deleted' if is_removed else 'saved'}."
    return editing.save(page, scope, [edit], message)
