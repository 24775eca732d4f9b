"""Answering a POST, which is carried out only once for each Idempotency-Key."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Header, Request, Response
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from peerage.services.gateway.changes import Change, First
from peerage.services.gateway.failures import KeyReusedError
from peerage.shared.api.resources import Job
from peerage.shared.database import Tx, lock, now
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.schema import idempotent_replies as replies
from peerage.shared.scope import Scope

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
class Post(Change):
    idempotency_key: Annotated[str | None, _Key] = None

    def answer(self, content: object, act: Callable[[Tx], Reply]) -> Response:
        """`content` is what was sent, as it was understood. A failure is not remembered."""
        with self.backend.database.write() as tx:
            if (sent := self._earlier(tx, content)) is None:
                reply = act(tx)
                self.audit(tx, reply.location, reply.conference)
                sent = self._remember(tx, content, reply)
        self.request.app.state.relay.nudge()
        headers = {"Location": sent["location"]} if sent["location"] else None
        return Response(sent["body"], sent["status"], headers, "application/json")

    def start(self, scope: Scope, order: Order, first: First | None = None) -> Response:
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
            revealed = reply.body.model_copy(update={"secret": reply.secret})
            stored["body"] = revealed.model_dump_json()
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
