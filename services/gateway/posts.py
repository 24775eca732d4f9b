"""How every POST is answered: in one transaction, and once for each Idempotency-Key."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Header, Request, Response
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from peerage.services.gateway import job_views
from peerage.services.gateway.access import KeyDep
from peerage.services.gateway.failures import KeyReusedError
from peerage.shared.api.resources import Job
from peerage.shared.database import Tx, lock, now
from peerage.shared.jobs import lifecycle
from peerage.shared.jobs.lifecycle import Order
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


@dataclass
class Post:
    request: Request
    backend: BackendDep
    key: KeyDep
    idempotency_key: Annotated[str | None, _Key] = None

    def answer(self, content: object, act: Callable[[Tx], Reply]) -> Response:
        """`content` is what was sent, as it was understood. A failure is not remembered."""
        with self.backend.database.write() as tx:
            stored = self._once(tx, content, act) if self.idempotency_key else _stored(act(tx))
        self.request.app.state.relay.nudge()
        headers = {"Location": stored["location"]} if stored["location"] else None
        return Response(stored["body"], stored["status"], headers, "application/json")

    def start(
        self, scope: Scope, order: Order, check: Callable[[Tx], object] | None = None
    ) -> Response:
        """Answer with a new job, unless `check` raises."""

        def act(tx: Tx) -> Reply:
            if check:
                check(tx)
            job = job_views.get(tx, scope.organisation, lifecycle.submit(tx, scope, order))
            return Reply(job, 202, f"/v1/jobs/{job.id}")

        return self.answer(order.request, act)

    def _once(self, tx: Tx, content: object, act: Callable[[Tx], Reply]) -> dict[str, Any]:
        identity = {"api_key_id": self.key.id, "key": self.idempotency_key}
        fingerprint = _fingerprint(self.request, content)
        lock(tx, f"idempotency {identity}")  # A repeat in flight waits for the first to end.
        if first := tx.execute(replies.select().filter_by(**identity)).mappings().first():
            if first["fingerprint"] != fingerprint:
                raise KeyReusedError
            return dict(first)
        stored = _stored(act(tx))
        tx.execute(replies.delete().where(replies.c.created_at < now(-REMEMBERED_SECONDS)))
        row = identity | stored | {"fingerprint": fingerprint, "created_at": now()}
        tx.execute(replies.insert().values(row))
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
