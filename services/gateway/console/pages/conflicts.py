"""The Conflicts page: settling suspected conflicts by cause or by pair, and merging duplicates."""

import json
from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import Any

from fastapi import Response
from pydantic import TypeAdapter

from peerage.services.gateway.actions import identities, questions
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import (
    PageContext,
    PageDep,
    UndoForm,
    url,
)
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.reporting import conflict_views, question_views
from peerage.services.gateway.reporting.conflict_views import Selection
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.conflicts import Merge, Split
from peerage.shared.api.edits import Edit
from peerage.shared.api.questions import OpenQuestion, Same
from peerage.shared.api.records import Conflict
from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts import wording
from peerage.shared.domain.conflicts.evidence import Certainty, Question
from peerage.shared.errors import BadInputError, counted, listed
from peerage.shared.records import queries, screens
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.records.kinds import CLEARED, CONFLICTS, REVIEWERS
from peerage.shared.records.participants import participants_of
from peerage.shared.results import scores
from peerage.shared.storage.database import Tx

router = router_for(OrganizerRoute, "/conferences/{conference}/conflicts")

_ANSWERS = TypeAdapter(list[Same])
_QUESTIONS_ON_A_PAGE = 25
_MOST_CLEARED = 200
_MOST_ON_A_PAGE = 100  # of a paper or a member


def slow_parts(
    tx: Tx, viewer: Viewer, paper: str | None = None, reviewer: str | None = None
) -> dict[str, Any]:
    """Returns the conflicts and the stale scores for a paper's or a member's page."""
    scope = viewer.scope
    found = conflict_views.ConflictList(tx, scope, Selection(viewer.screen, None, paper, reviewer))
    return {
        "conflicts": list(islice(found.rows(), _MOST_ON_A_PAGE)),
        "conflict_count": len(found),
        "stale_scores": viewer.stale(tx, scores.in_use(tx, scope)),
    }


@router.get("")
def show_conflicts(
    scope: ScopeDep,
    page: PageDep,
    viewer: ViewerDep,
    listing: ListingDep,
    certainty: Certainty = "suspected",
    paper: str = "",
    reviewer: str = "",
    cursor: str | None = None,
    asked: str | None = None,
) -> Response:
    error, screen = "", viewer.screen
    try:
        paper = paper and editing.paper(page, scope, paper)
        reviewer = reviewer and editing.person(page, scope, reviewer)
    except BadInputError as unknown:
        error = str(unknown)
    wanted = Selection(screen, certainty, paper or None, reviewer or None)
    with page.read() as tx:
        members = wording.members_by_reference(participants_of(tx, scope).committee.values())
        cleared = [
            pair
            for pair in sorted(queries.pair_set(tx, scope, CLEARED.table))
            if pair[0] not in screen.hidden and paper in ("", pair[0]) and reviewer in ("", pair[1])
        ]
        found = conflict_views.ConflictList(tx, scope, wanted)
        committee = participants_of(tx, scope).committee.values()
        values = {
            "found": found.page(cursor, listing.size),
            "total": len(found),
            "questions": question_views.page(tx, viewer, page.caller, _QUESTIONS_ON_A_PAGE, asked),
            "answers": question_views.answers(tx, viewer),
            "in_words": partial(wording.of_question, members=members),
            "as_form": _as_form,
            "of_organizers": conflict_views.of_organizers(tx, scope, screen),
            "doubts": conflict_views.doubts(tx, scope),
            "doubled": [each.people for each in duplicates.doubled_entries(committee)],
            "policy": queries.settings(tx, scope, {}).conflicts.suspected,
            "cleared": cleared[:_MOST_CLEARED],
            "cleared_count": len(cleared),
        }
    return page.render("conflicts", scope, wanted=wanted, error=error, **values)


@router.post("/answer")
def answer_question(scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    given = _ANSWERS.validate_json(page.field("answers"))
    with page.read() as tx:
        at_stake = question_views.pairs_of(tx, viewer, given)
    answered = questions.answer(page.context, scope, given)
    back = page.back(url(scope, "conflicts"))
    if not answered.undo:
        return page.done(back, "Nothing needed changing.", answered.warnings)
    opposite = {"answers": _ANSWERS.dump_json(answered.undo).decode()}
    undo = UndoForm(url(scope, "conflicts", "answer"), opposite)
    sides = [f"{each.first} and {each.second}" for each in answered.undo]
    message = f"{counted(len(sides), 'answer')} changed, about {listed(sides, 3, '; ')}."
    with page.read() as tx:
        if left := len(conflicts_of(tx, scope).suspected.among(at_stake)):
            message += (
                f" {counted(left, 'pair')} {'stays' if left == 1 else 'stay'} suspected on other "
                "evidence, which the list of suspected conflicts gives. Confirm or clear each."
            )
    return page.done(back, message, answered.warnings, undo)


@router.post("/confirm")
def confirm_conflict(scope: ScopeDep, page: PageDep) -> Response:
    chosen = _chosen(page)
    changes = [_edit(CONFLICTS.name, each, {"reason": each.reason}) for each in chosen]
    return editing.save(page, scope, changes, f"{counted(len(chosen), 'conflict')} confirmed.")


@router.post("/clear")
def clear_conflict(scope: ScopeDep, page: PageDep) -> Response:
    changes = [_edit(CLEARED.name, each, {}) for each in _chosen(page)]
    return editing.save(page, scope, changes, f"{counted(len(changes), 'suspicion')} cleared.")


@router.post("/clear-organizer")
def clear_organizer(scope: ScopeDep, page: PageDep) -> Response:
    """Clears an organizer's suspected conflict. If needed, they join the committee, at load 0."""
    paper, email = page.field("paper"), page.field("email")
    with page.read() as tx:
        ids = [member.id for member in screens.entries_of(tx, scope, email)]
    entry = {"name": page.field("name"), "email": email, "max_load": 0}
    changes = [] if ids else [Edit(kind=REVIEWERS.name, key={"id": email}, values=entry, seen=None)]
    changes += [editing.pair_edit(CLEARED.name, paper, i, {}) for i in ids or [email]]
    return editing.save(page, scope, changes, f"{email} is cleared for paper {paper}.")


@router.post("/reopen")
def reopen_conflict(scope: ScopeDep, page: PageDep) -> Response:
    changes = [_edit(CLEARED.name, each, None) for each in _chosen(page)]
    return editing.save(page, scope, changes, "The conflict is suspected again.")


@router.post("/identity")
def settle_identity(scope: ScopeDep, page: PageDep) -> Response:
    """Merges two people or splits one person, after a page that previews the change."""
    fields = page.filled("reviewer", "same_as")
    dry_run = not page.field("confirmed")
    if same_as := fields.get("same_as"):
        is_address = "@" in same_as and " " not in same_as  # It may be from another conference.
        fields["same_as"] = same_as if is_address else editing.person(page, scope, same_as)
        moved = identities.merge(page.context, scope, Merge(**fields, dry_run=dry_run))
    else:
        moved = identities.split(page.context, scope, Split(**fields, dry_run=dry_run))
    if dry_run:
        return page.render("identity", scope, moved=moved, fields=fields)
    return page.done(url(scope, "conflicts"), moved.description)


def _as_form(rows: Iterable[tuple[OpenQuestion | Same, bool | None]]) -> str:
    """Returns the value of a form's field that gives each question its answer."""
    asked = set(Question._fields)
    return json.dumps([row.model_dump(include=asked) | {"same": same} for row, same in rows])


def _chosen(page: PageContext) -> list[Conflict]:
    """Returns the pair that a row's button names, or else the ticked pairs."""
    if "paper" in page.form:
        return [Conflict(**page.filled("paper", "reviewer", "reason"))]
    return [Conflict.model_validate_json(each) for each in editing.ticked(page, "pair")]


def _edit(kind: str, pair: Conflict, values: dict[str, Any] | None) -> Edit:
    return editing.pair_edit(kind, pair.paper, pair.reviewer, values)
