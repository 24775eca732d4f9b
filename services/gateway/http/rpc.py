"""Putting a question to a service, for a caller who may reach the conference."""

from dataclasses import dataclass
from typing import Annotated

from anyio import from_thread
from fastapi import Depends

from peerage.services.gateway.http.access import ScopeDep
from peerage.shared.api.base import Question
from peerage.shared.errors import NotFoundError
from peerage.shared.runtime.rpc import Reply
from peerage.shared.runtime.service import BackendDep


@dataclass
class Ask:
    """A dependency with which a route puts questions about its conference to the services."""

    scope: ScopeDep
    backend: BackendDep

    def __call__(self, question: Question[Reply]) -> Reply:
        """Asks a question and waits for the reply. Call it from a route's own thread."""
        return from_thread.run(self.backend.rpc.ask, self.scope, question)

    def if_possible(self, question: Question[Reply]) -> Reply | None:
        """Asks a question, and returns None if there is nothing to answer from yet."""
        try:
            return self(question)
        except NotFoundError:
            return None


AskDep = Annotated[Ask, Depends()]
