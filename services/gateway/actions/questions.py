"""Answering the questions behind suspected conflicts, and removing a registry of institutions."""

from collections.abc import Sequence

from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.questions import Answered, Same
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.records import writer


def answer(context: ActionContext, scope: Scope, answers: Sequence[Same]) -> Answered:
    """Saves answers, or takes them back. A paper that is hidden from the caller stays as it is."""
    with context.change_records(scope) as (tx, screen):
        answered = writer.save_answers(tx, scope, answers, screen.hidden)
        context.audit(tx, scope.conference)
        return answered


def remove_registry(context: ActionContext, scope: Scope) -> None:
    with context.change_records(scope) as (tx, screen):
        screen.require_nothing_hidden()
        if not writer.remove_registry(tx, scope):
            raise NotFoundError("The conference has no registry of institutions of its own.")
        context.audit(tx, scope.conference)
