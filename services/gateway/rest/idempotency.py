"""Answering a POST, which is carried out only once for each Idempotency-Key."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Header, Request, Response
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from peerage.services.gateway.http.access import ContextDep
from peerage.services.gateway.http.problems import KeyReusedError
from peerage.services.gateway.http.screening import ONLY_READS
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.resources import Job
from peerage.shared.storage.database import Tx, lock, now
from peerage.shared.storage.schema import idempotent_replies as replies

REMEMBERED_SECONDS = 7 * 24 * 3600
STARTS_JOB: dict[str, Any] = {"status_code": 202, "response_model": Job}

_Key = Header(
    alias="Idempotency-Key",
    max_length=255,
    description="A repeat with the same key gets the first answer, and changes nothing.",
)

# These fields are newer than some stored fingerprints, so they count only when they are changed.
_OFF_BY_DEFAULT = "if_current raise_need sync tier column only_early_rejections exported_before"
_NEWER_FIELDS = dict.fromkeys(_OFF_BY_DEFAULT.split(), False) | {"check": True}


@dataclass(frozen=True)
class Reply:
    body: BaseModel
    status: int = 200
    location: str | None = None
    conference: str | None = None  # the reply's conference, if the path does not name it
    repeated_body: BaseModel | None = None  # what is kept for a repeat, if the body has a secret


@dataclass
class Post:
    request: Request
    context: ContextDep
    idempotency_key: Annotated[str | None, _Key] = None

    def answer(self, sent: object, act: Callable[[], Reply]) -> Response:
        """Calls `act` and returns its reply, or the stored reply if the request is a repeat.

        `sent` is the request's content, which tells a repeat from a different request with the same
        key. A failure is not stored.
        """
        only_reads = self.request.scope["route"].openapi_extra == ONLY_READS
        if only_reads or not self.idempotency_key:
            reply = act()
        else:
            identity = {"api_key_id": self.context.caller.id, "key": self.idempotency_key}
            fingerprint = _fingerprint(self.request, sent)
            with self.context.write() as tx:
                lock(tx, f"idempotency {identity}")  # A repeat waits for the first to end.
                if first := tx.execute(replies.select().filter_by(**identity)).first():
                    if first.fingerprint != fingerprint:
                        raise KeyReusedError
                    return _response(first.body, first.status, first.location)
                reply = act()
                self._remember(tx, identity | {"fingerprint": fingerprint}, reply)
        return _response(reply.body.model_dump_json(), reply.status, reply.location)

    def start(self, sent: object, act: Callable[[], Job]) -> Response:
        """Answers 202 with the job that `act` starts."""

        def accept() -> Reply:
            job = act()
            return Reply(job, 202, job_views.job_url(job.id), job.conference)

        return self.answer(sent, accept)

    def _remember(self, tx: Tx, identity: dict[str, str], reply: Reply) -> None:
        tx.execute(replies.delete().where(replies.c.created_at < now(-REMEMBERED_SECONDS)))
        tx.execute(
            replies.insert().values(
                **identity,
                conference_id=reply.conference or self.request.path_params.get("conference"),
                status=reply.status,
                location=reply.location,
                body=(reply.repeated_body or reply.body).model_dump_json(),
                created_at=now(),
            )
        )


def _response(body: str, status: int, location: str | None) -> Response:
    return Response(body, status, {"Location": location} if location else None, "application/json")


def _fingerprint(request: Request, content: object) -> str:
    fields = to_jsonable_python(content)
    if isinstance(fields, dict):
        fields = {name: own for name, own in fields.items() if bool(own) != _NEWER_FIELDS.get(name)}
    sent = [request.scope["path"], request.url.query, fields]
    return hashlib.sha256(json.dumps(sent, sort_keys=True).encode()).hexdigest()


PostDep = Annotated[Post, Depends()]
