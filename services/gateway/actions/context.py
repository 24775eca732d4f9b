"""What every action is given: who is calling, a transaction, and the audit log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.reporting import job_views
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.resources import Job
from peerage.shared.domain.ids import new_id
from peerage.shared.domain.scope import Scope
from peerage.shared.identity.keys import Caller
from peerage.shared.records import screens
from peerage.shared.records.screens import Screen
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.specs import JobRequest
from peerage.shared.runtime.service import Backend
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx, now


class RequestInfo(NamedTuple):
    """How the audit log describes a request."""

    action: str
    path: str
    request_id: str


@dataclass
class ActionContext:
    caller: Caller
    backend: Backend
    request: RequestInfo
    after_commit: list[Callable[[], object]] = field(default_factory=list)
    _tx: Tx | None = None

    @property
    def blobs(self) -> Blobs:
        return self.backend.blobs(self.caller.organisation)

    @contextmanager
    def write(self) -> Iterator[Tx]:
        """Opens a transaction, or joins the open one, so that actions combine atomically."""
        if self._tx is not None:
            yield self._tx
            return
        try:
            with self.backend.database.write() as self._tx:
                yield self._tx
        finally:
            self._tx = None
        for follow_up in self.after_commit:
            follow_up()

    @contextmanager
    def write_as_organizer(self, scope: Scope) -> Iterator[Tx]:
        """Opens a transaction for an organizer who reaches the conference, and refuses others."""
        permissions.require_organizer(self.caller)
        with self.write() as tx:
            permissions.scope_of(tx, self.caller, scope.conference)
            yield tx

    @contextmanager
    def change_records(
        self, scope: Scope, *, of_people: bool = False
    ) -> Iterator[tuple[Tx, Screen]]:
        """Opens an organizer's transaction that is refused if it ends a conflict of their own.

        Records `of_people` are shared between conferences, so all conferences are checked.
        """
        with (
            self.write_as_organizer(scope) as tx,
            screens.staying_screened(tx, scope, self.caller.person, everywhere=of_people) as screen,
        ):
            yield tx, screen

    def screen(self, tx: Tx, scope: Scope) -> Screen:
        """Returns the papers that are hidden from the caller."""
        return permissions.screen_for(tx, self.caller, scope)

    def viewer(self, tx: Tx, scope: Scope) -> Viewer:
        return Viewer(scope, self.screen(tx, scope), self.blobs)

    def submit(self, tx: Tx, scope: Scope, request: JobRequest) -> Job:
        """Queues and audits a job, as the last step of an action that has checked permission."""
        job = lifecycle.submit(tx, scope, request, self.caller.id)
        self.audit(tx, scope.conference, job_views.job_url(job))
        return job_views.get(tx, self.caller, job)

    def audit(self, tx: Tx, conference: str | None, target: str | None = None) -> None:
        """Adds an entry to the audit log. An entry that names a conference is erased with it."""
        tx.execute(
            schema.audit_log.insert().values(
                id=new_id("aud"),
                organisation_id=self.caller.organisation,
                conference_id=conference,
                actor=self.caller.email or self.caller.id,
                action=self.request.action,
                target=target or self.request.path,
                request_id=self.request.request_id,
                created_at=now(),
            )
        )
