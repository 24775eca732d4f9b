"""How every change is made: in one transaction with its entry in the audit log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from fastapi import Depends, Request

from peerage.services.gateway import job_views
from peerage.services.gateway.access import CallerDep, require_whole_organisation
from peerage.shared import erasure
from peerage.shared.api.resources import Job
from peerage.shared.blobs import Blobs
from peerage.shared.database import Tx, now
from peerage.shared.errors import UnavailableError
from peerage.shared.ids import new_id
from peerage.shared.jobs import lifecycle
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.schema import audit_log, conferences
from peerage.shared.scope import Scope
from peerage.shared.service import BackendDep

First = Callable[[Tx], object]  # what is done in the transaction that starts a job, before it


@dataclass
class Change:
    request: Request
    backend: BackendDep
    caller: CallerDep

    @property
    def blobs(self) -> Blobs:
        return self.backend.blobs(self.caller.organisation)

    @contextmanager
    def write(self) -> Iterator[Tx]:
        with self.backend.database.write() as tx:
            yield tx
            self.audit(tx)
        self.request.app.state.relay.nudge()

    def audit(self, tx: Tx, target: str | None = None, about: str | None = None) -> None:
        """By default the target is the request's path, and the conference the one named there."""
        if not self.request.state.changes:
            return
        # An entry goes with its conference. That of the deletion itself has none, and stays.
        named = about or self.request.path_params.get("conference")
        conference = sa.select(conferences.c.id).filter_by(id=named).scalar_subquery()
        entry = {
            "id": new_id("aud"),
            "organisation_id": self.caller.organisation,
            "actor": self.request.scope["state"].get("actor", self.caller.id),
            "action": self.request.scope["route"].name,
            "target": target or self.request.scope["path"],
            "request_id": self.request.state.request_id,
        }
        tx.execute(audit_log.insert().values(**entry, conference_id=conference, created_at=now()))

    def submit(self, tx: Tx, scope: Scope, order: Order) -> Job:
        if order.kind == Kind.IMPORT:
            order = Order(order.kind, {**order.request, "limited": bool(self.caller.conference)})
            erasure.hold_off(tx, scope.organisation)
            if not self.blobs.exists(order.request["upload"]):
                raise UnavailableError("The upload is no longer stored; send it again.")
        elif order.kind == Kind.HARVEST:
            require_whole_organisation(self.caller)
        return job_views.get(tx, self.caller, lifecycle.submit(tx, scope, order, self.caller.id))


ChangeDep = Annotated[Change, Depends()]
