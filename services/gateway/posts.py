"""How every change is made: in one transaction with its entry in the audit log.

A POST is also made only once for each Idempotency-Key.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import Depends, Header, Request, Response
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from peerage.services.gateway import job_views
from peerage.services.gateway.access import CallerDep, require_whole_organisation
from peerage.services.gateway.failures import KeyReusedError
from peerage.shared import collection
from peerage.shared.api.resources import Job
from peerage.shared.database import Tx, lock, now
from peerage.shared.errors import UnavailableError
from peerage.shared.ids import new_id
from peerage.shared.jobs import lifecycle
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.schema import audit_log, conferences
from peerage.shared.schema import idempotent_replies as replies
from peerage.shared.scope import Scope
from peerage.shared.service import BackendDep

REMEMBERED_SECONDS = 7 * 24 * 3600
STARTS_JOB: dict[str, Any] = {"status_code": 202, "response_model": Job}

_Key = Header(
    alias="Idempotency-Key",
    max_length=255,
    description="A repeat with the same key gets the first answer, and changes nothing.",
)


@dataclass(frozen=True)
class Reply:
    body: BaseModel
    status: int = 200
    location: str | None = None
    secret: str | None = None  # Added to the body, but only the first time: it is never stored.
    conference: str | None = None  # if the path does not name the one that it is about


@dataclass
class Change:
    request: Request
    backend: BackendDep
    caller: CallerDep

    @contextmanager
    def write(self) -> Iterator[Tx]:
        with self.backend.database.write() as tx:
            yield tx
            self.audit(tx)
        self.request.app.state.relay.nudge()

    def audit(self, tx: Tx, reply: Reply | None = None) -> None:
        if not self.request.state.changes:
            return
        # An entry goes with its conference. That of the deletion itself has none, and stays.
        named = (reply and reply.conference) or self.request.path_params.get("conference")
        conference = sa.select(conferences.c.id).filter_by(id=named).scalar_subquery()
        entry = {
            "id": new_id("aud"),
            "organisation_id": self.caller.organisation,
            "actor": self.request.scope["state"].get("actor", self.caller.id),
            "action": self.request.scope["route"].name,
            "target": (reply and reply.location) or self.request.scope["path"],
            "request_id": self.request.state.request_id,
        }
        tx.execute(audit_log.insert().values(**entry, conference_id=conference, created_at=now()))

    def submit(self, tx: Tx, scope: Scope, order: Order) -> Job:
        if order.kind == Kind.IMPORT:
            order = Order(order.kind, {**order.request, "limited": bool(self.caller.conference)})
            collection.hold_off(tx, scope.organisation)
            if not self.backend.blobs(scope.organisation).exists(order.request["upload"]):
                raise UnavailableError("The upload is no longer stored; send it again.")
        elif order.kind == Kind.HARVEST:
            require_whole_organisation(self.caller)
        return job_views.get(tx, self.caller, lifecycle.submit(tx, scope, order, self.caller.id))


@dataclass
class Post(Change):
    idempotency_key: Annotated[str | None, _Key] = None

    def answer(self, content: object, act: Callable[[Tx], Reply]) -> Response:
        """`content` is what was sent, as it was understood. A failure is not remembered."""
        with self.backend.database.write() as tx:
            if (sent := self._earlier(tx, content)) is None:
                reply = act(tx)
                self.audit(tx, reply)
                sent = self._remember(tx, content, reply)
        self.request.app.state.relay.nudge()
        headers = {"Location": sent["location"]} if sent["location"] else None
        return Response(sent["body"], sent["status"], headers, "application/json")

    def start(
        self, scope: Scope, order: Order, first: Callable[[Tx], object] | None = None
    ) -> Response:
        """Answer with a new job, unless `first` raises."""

        def act(tx: Tx) -> Reply:
            if first:
                first(tx)
            job = self.submit(tx, scope, order)
            return Reply(job, 202, f"/v1/jobs/{job.id}", conference=scope.conference)

        return self.answer(order.request, act)

    def _earlier(self, tx: Tx, content: object) -> dict[str, Any] | None:
        if not self.idempotency_key:
            return None
        identity = {"api_key_id": self.caller.id, "key": self.idempotency_key}
        lock(tx, f"idempotency {identity}")  # A repeat in flight waits for the first to end.
        first = tx.execute(replies.select().filter_by(**identity)).mappings().first()
        if first and first["fingerprint"] != _fingerprint(self.request, content):
            raise KeyReusedError
        return dict(first) if first else None

    def _remember(self, tx: Tx, content: object, reply: Reply) -> dict[str, Any]:
        stored = _stored(reply)
        if self.idempotency_key:
            tx.execute(replies.delete().where(replies.c.created_at < now(-REMEMBERED_SECONDS)))
            row = {
                "api_key_id": self.caller.id,
                "key": self.idempotency_key,
                "conference_id": reply.conference or self.request.path_params.get("conference"),
                "fingerprint": _fingerprint(self.request, content),
            }
            tx.execute(replies.insert().values(**row, **stored, created_at=now()))
        if reply.secret:
            stored["body"] = reply.body.model_copy(
                update={"secret": reply.secret}
            ).model_dump_json()
        return stored


def _stored(reply: Reply) -> dict[str, Any]:
    return {
        "status": reply.status,
        "location": reply.location,
        "body": reply.body.model_dump_json(),
    }


def _fingerprint(request: Request, content: object) -> str:
    sent = [request.scope["path"], request.url.query, to_jsonable_python(content)]
    return hashlib.sha256(json.dumps(sent, sort_keys=True).encode()).hexdigest()


PostDep = Annotated[Post, Depends()]
ChangeDep = Annotated[Change, Depends()]
