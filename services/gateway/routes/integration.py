"""Webhooks and the audit log."""

import base64
import secrets

import sqlalchemy as sa
from fastapi import Response

from peerage.services.gateway.access import CallerDep, api_router, scope_of
from peerage.services.gateway.changes import ChangeDep
from peerage.services.gateway.paging import PagingDep
from peerage.services.gateway.paths import PathId
from peerage.services.gateway.posts import PostDep, Reply
from peerage.shared.api.fields import Id
from peerage.shared.api.integration import AuditEntry, Delivery, NewWebhook, Webhook
from peerage.shared.api.resources import Page
from peerage.shared.database import Query, Row, Tx, now
from peerage.shared.errors import NotFoundError
from peerage.shared.ids import new_id
from peerage.shared.keys import Caller
from peerage.shared.schema import audit_log, deliveries, webhooks
from peerage.shared.service import BackendDep

router = api_router("/v1", "integration")


@router.post("/webhooks", status_code=201, response_model=Webhook)
def create_webhook(new: NewWebhook, post: PostDep) -> Response:
    """Have the end of each job posted to a URL, signed as Standard Webhooks."""
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    conference, name = new.conference_id or post.caller.conference, new_id("hook")

    def act(tx: Tx) -> Reply:
        if conference:
            scope_of(tx, post.caller, conference)
        row = {"id": name, "organisation_id": post.caller.organisation, "conference_id": conference}
        tx.execute(
            webhooks.insert().values(
                **row, url=str(new.url), events=new.events, secret=secret, created_at=now()
            )
        )
        return Reply(
            _view(_find(tx, post.caller, name)), 201, f"/v1/webhooks/{name}", secret, conference
        )

    return post.answer(new, act)


@router.get("/webhooks")
def list_webhooks(caller: CallerDep, backend: BackendDep, paging: PagingDep) -> Page[Webhook]:
    with backend.database.read() as tx:
        return paging.page(tx, _theirs(webhooks, caller), ["id"], _view)


@router.get("/webhooks/{webhook}")
def get_webhook(webhook: PathId, caller: CallerDep, backend: BackendDep) -> Webhook:
    with backend.database.read() as tx:
        return _view(_find(tx, caller, webhook))


@router.delete("/webhooks/{webhook}", status_code=204)
def delete_webhook(webhook: PathId, change: ChangeDep) -> None:
    with change.write() as tx:
        tx.execute(webhooks.delete().filter_by(id=_find(tx, change.caller, webhook).id))


@router.get("/webhooks/{webhook}/deliveries")
def list_deliveries(
    webhook: PathId, caller: CallerDep, backend: BackendDep, paging: PagingDep
) -> Page[Delivery]:
    with backend.database.read() as tx:
        query = deliveries.select().filter_by(webhook_id=_find(tx, caller, webhook).id)
        return paging.page(tx, query, ["id"], lambda row: Delivery(**row._mapping))


@router.get("/audit-log")
def list_audit_log(
    caller: CallerDep, backend: BackendDep, paging: PagingDep, conference_id: Id | None = None
) -> Page[AuditEntry]:
    """Who changed what, oldest first."""
    query = _theirs(audit_log, caller)
    with backend.database.read() as tx:
        query = query.filter_by(conference_id=conference_id) if conference_id else query
        return paging.page(tx, query, ["id"], lambda row: AuditEntry(**row._mapping))


def _theirs(table: sa.Table, caller: Caller) -> Query:
    query = table.select().filter_by(organisation_id=caller.organisation)
    return query.filter_by(conference_id=caller.conference) if caller.conference else query


def _find(tx: Tx, caller: Caller, webhook: str) -> Row:
    if (row := tx.execute(_theirs(webhooks, caller).filter_by(id=webhook)).first()) is None:
        raise NotFoundError(f"There is no webhook {webhook!r}.")
    return row


def _view(row: Row) -> Webhook:
    return Webhook(**{**row._mapping, "secret": None})
