"""Acknowledging notices."""

import re

from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.notices import ID_PATTERN
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, shown
from peerage.shared.notices import WORDINGS
from peerage.shared.records import acknowledgements


def acknowledge(context: ActionContext, scope: Scope, notice: str, *, undo: bool = False) -> None:
    """Keeps a group of notices quiet until it changes, or with `undo` shows it again."""
    with context.write_as_organizer(scope) as tx:
        match = re.fullmatch(ID_PATTERN, notice)
        if not (wording := match and WORDINGS.get(match[1])):
            raise BadInputError(f"{shown(notice)} is not the id of a notice.")
        if wording.severity == "held_back":
            raise BadInputError("What is held back cannot be acknowledged: settle it instead.")
        if undo:
            acknowledgements.remove(tx, scope, notice)
        else:
            acknowledgements.add(tx, scope, notice, context.screen(tx, scope).hidden)
        context.audit(tx, scope.conference)
