"""The context that every page receives: its request, its form, and the ways to respond."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Request, Response

from peerage.services.gateway.actions import jobs, receipts
from peerage.services.gateway.console.toolkit import forms, navigation, rendering
from peerage.services.gateway.console.toolkit.forms import FormDep, ReceiptDep
from peerage.services.gateway.http.access import ContextDep
from peerage.services.gateway.readers import organisation, stages
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.templating import segment
from peerage.shared.api.resources import LONGEST_JOB_NAME, Job, JobChange
from peerage.shared.domain.fields import storable
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, shown
from peerage.shared.identity.keys import Caller
from peerage.shared.records.participants import participants_of
from peerage.shared.storage.database import Tx

_MOST_PAIRS_AT_ONCE = 1_000_000  # In a larger conference, finding the conflicts takes seconds.


class UndoForm(NamedTuple):
    """The form behind a notice's Undo button."""

    action: str
    fields: dict[str, str]


def url(scope: Scope, *parts: str) -> str:
    """Returns the address of one of a conference's pages."""
    return "/".join(["/conferences", scope.conference, *map(segment, parts)])


@dataclass
class PageContext:
    """The request, the posted form and the caller of a page, for a user who is logged in."""

    request: Request
    context: ContextDep
    form: FormDep
    receipt: ReceiptDep

    @property
    def caller(self) -> Caller:
        return self.context.caller

    def read(self) -> AbstractContextManager[Tx]:
        """Opens a read-only transaction."""
        return self.context.backend.database.read()

    def field(self, name: str) -> str:
        return forms.field(self.form, name)

    def fields(self, name: str) -> list[str]:
        """Returns the values of all the fields that have one name."""
        return [storable(str(value)) for value in self.form.getlist(name)]

    def filled(self, *names: str) -> dict[str, Any]:
        """Returns the named fields, except any that are blank."""
        return {name: self.field(name) for name in names if self.field(name)}

    def table(self, name: str) -> dict[str, str] | None:
        """Returns a setting that maps names to values, or None if the form has no field for it.

        An entry is a field of its own, such as "group_max author", or is typed as "author = 1, …".
        """
        own = [each for each in self.form if each == name or each.startswith(f"{name} ")]
        parts = [part.partition("=") for part in self.field(name).split(",") if part.strip()]
        if not all(equals for _, equals, _ in parts):
            raise BadInputError(f"Write each entry as name = 1, not as {shown(self.field(name))}.")
        table = {key.strip(): value.strip() for key, _, value in parts}
        table |= {each.partition(" ")[2]: self.field(each) for each in own if each != name}
        return {key: value for key, value in table.items() if value} if own else None

    def files(self) -> list[tuple[str, Iterable[bytes]]]:
        """Returns the form's files. There must be at least one, and their names must differ."""
        files = forms.files(self.form)
        if not files:
            raise BadInputError("Choose at least one file.")
        if len({name for name, _ in files}) < len(files):
            raise BadInputError("Two of the files have the same name; choose their folder instead.")
        return files

    def require_confirmation(self, word: str) -> None:
        if self.field("confirm") != word:
            raise BadInputError(f"Type the word {word} to confirm. Nothing was changed.")

    def wants_slow_parts(self, tx: Tx, scope: Scope) -> bool:
        """Returns whether to compute the page's slow parts now, or let its script fetch them."""
        participants = participants_of(tx, scope)
        pairs = len(participants.papers) * len(participants.committee)
        return pairs <= _MOST_PAIRS_AT_ONCE or "whole" in self.request.query_params

    def render(self, name: str, scope: Scope | None = None, /, **values: Any) -> Response:
        """Renders a console template. With a `scope`, it is also given the conference."""
        with self.read() as tx:
            if scope:
                conference = organisation.conference_heading(tx, scope.conference)
                values |= {"conference": conference, "names": Names.of(tx, scope)}
                path = self.request.url.path.removeprefix(url(scope) + "/")
                values |= {"menu": navigation.PAGES, "open_page": navigation.place_of(path)[1]}
                values["due_stage"] = stages.due(tx, scope)
            if done := storable(self.request.query_params.get("done", "")):
                receipt = receipts.find(tx, self.caller.id, done)
                values["notice"] = receipt.notice if receipt else None
        return rendering.render(self.request, name, **values)

    def back(self, otherwise: str) -> str:
        """Returns the page that the form was on."""
        return rendering.own_path(self.field("back"), otherwise)

    def telling(
        self, to: str, message: str, warnings: Sequence[str] = (), undo: UndoForm | None = None
    ) -> str:
        """Returns the address `to`, extended so that its page shows a message about this form."""
        if self.receipt is None:
            return to
        self.request.state.notice = {
            "message": message,
            "warnings": list(warnings),
            "undo": undo._asdict() if undo else None,
        }
        return rendering.with_query(to, done=self.receipt)

    def done(
        self, to: str, message: str, warnings: Sequence[str] = (), undo: UndoForm | None = None
    ) -> Response:
        return rendering.redirect(self.telling(to, message, warnings, undo))

    def watch(self, job: Job, then: str, name: str = "") -> Response:
        """Redirects to a new job's progress, which leads on to the page `then` on success."""
        if name:
            jobs.rename(self.context, job.id, JobChange(name=name[:LONGEST_JOB_NAME]))
        return rendering.redirect(f"/jobs/{job.id}", then=then)

    def if_repeated(self, to: str, message: str) -> None:
        """Sets the page for a repeat of this form, whose first response shows a secret."""
        self.request.state.repeat_at = self.telling(to, message)


PageDep = Annotated[PageContext, Depends()]
