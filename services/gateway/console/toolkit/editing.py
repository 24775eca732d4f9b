"""Turning a form into edits of records, and saving the edits with an Undo button."""

from collections.abc import Iterable, Sequence
from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import edits
from peerage.services.gateway.console.toolkit import choosing
from peerage.services.gateway.console.toolkit.page_context import PageContext, UndoForm, url
from peerage.services.gateway.reporting.field_text import fingerprint
from peerage.services.gateway.reporting.names import Names
from peerage.shared.api.edits import Edit, Undo
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.records.kinds import RecordKind

_NUMBERS = ("reviewers_needed", "min_load", "max_load")  # Left blank, these mean None.


def changed_fields(page: PageContext, names: Iterable[str]) -> dict[str, str | None]:
    """Returns the named fields whose value the user has changed since the form was shown."""
    changed = [
        name
        for name in names
        if name in page.form and fingerprint(page.field(name)) != page.field(f"was {name}")
    ]
    return {name: page.field(name) or (None if name in _NUMBERS else "") for name in changed}


def edit_from_form(page: PageContext, kind: RecordKind, record: str, names: Iterable[str]) -> Edit:
    """Returns an edit of a paper or a member that has only the fields changed in the form."""
    values = changed_fields(page, names)
    seen = {name: was for name in values if (was := page.field(f"was {name}"))}
    return Edit(kind=kind.name, key={"id": record}, values=values, seen=seen)


def ticked(page: PageContext, noun: str) -> list[str]:
    """Returns the rows of a list that were ticked."""
    if not (chosen := page.fields("chosen")):
        raise BadInputError(f"Tick at least one {noun} in the list.")
    return list(dict.fromkeys(chosen))


def save(page: PageContext, scope: Scope, changes: Sequence[Edit], message: str) -> Response:
    """Saves the edits, and returns to the form's page with an Undo button."""
    edited = edits.apply(page.context, scope, changes)
    back = page.back(url(scope))
    if not edited.undo.edits:
        return page.done(back, "Nothing needed changing.", edited.warnings)
    return page.done(back, message, edited.warnings, undo_form(scope, edited.undo))


def undo_form(scope: Scope, undo: Undo) -> UndoForm:
    return UndoForm(url(scope, "undo"), {"change": undo.model_dump_json()})


def person(page: PageContext, scope: Scope, text: str) -> str:
    """Returns the id of the committee member whom an organizer has typed or chosen."""
    committee = names(page, scope).committee.values()
    return choosing.chosen(choosing.people(committee), text, "committee member")


def paper(page: PageContext, scope: Scope, text: str) -> str:
    """Returns the id of the paper that an organizer has typed or chosen."""
    known = names(page, scope)
    records = *known.papers.values(), *known.withdrawn.values()
    return choosing.chosen(choosing.papers(records, ()), text, "paper")


def names(page: PageContext, scope: Scope) -> Names:
    with page.read() as tx:
        return Names.of(tx, scope)


def pair_edit(kind: str, paper: str, reviewer: str, values: dict[str, Any] | None) -> Edit:
    """Returns the edit that saves a pair's values, or with None deletes the pair."""
    return Edit(kind=kind, key={"paper": paper, "reviewer": reviewer}, values=values)
