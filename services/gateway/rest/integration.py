"""Webhooks and the audit log."""

from fastapi import Response

from peerage.services.gateway.actions import permissions, webhooks
from peerage.services.gateway.http.access import CallerDep, ContextDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import organisation
from peerage.services.gateway.rest.idempotency import PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import api_router
from peerage.shared.api.integration import AuditEntry, Delivery, NewWebhook, Webhook
from peerage.shared.api.resources import Page
from peerage.shared.domain.fields import Id
from peerage.shared.runtime.service import BackendDep
from peerage.shared.storage import schema

router = api_router("/v1", "integration")


@router.post("/webhooks", status_code=201, response_model=Webhook)
def create_webhook(new: NewWebhook, post: PostDep) -> Response:
    """Have peerage post to a URL whenever a job ends, signed as Standard Webhooks."""

    def act() -> Reply:
        hook = webhooks.create(post.context, new)
        url, without_secret = f"/v1/webhooks/{hook.id}", hook.model_copy(update={"secret": None})
        return Reply(hook, 201, url, hook.conference_id, repeated_body=without_secret)

    return post.answer(new, act)


@router.get("/webhooks")
def list_webhooks(caller: CallerDep, backend: BackendDep, paging: PagingDep) -> Page[Webhook]:
    query = organisation.select_rows(caller, schema.webhooks)
    with backend.database.read() as tx:
        return paging.page(tx, query, ["id"], webhooks.without_secret)


@router.get("/webhooks/{webhook}")
def get_webhook(webhook: PathId, caller: CallerDep, backend: BackendDep) -> Webhook:
    with backend.database.read() as tx:
        return webhooks.without_secret(webhooks.find(tx, caller, webhook))


@router.delete("/webhooks/{webhook}", status_code=204)
def delete_webhook(webhook: PathId, context: ContextDep) -> None:
    webhooks.delete(context, webhook)


@router.post("/webhooks/{webhook}/resume", response_model=Webhook)
def resume_webhook(webhook: PathId, post: PostDep) -> Response:
    """Take over a webhook that was suspended when the organizer who made it was removed."""
    return post.answer(None, lambda: Reply(webhooks.resume(post.context, webhook)))


@router.get("/webhooks/{webhook}/deliveries")
def list_deliveries(webhook: PathId, caller: CallerDep, paging: PagingDep) -> Page[Delivery]:
    hook = get_webhook(webhook, caller, paging.backend)
    query = schema.deliveries.select().filter_by(webhook_id=hook.id)
    return paging.of_model(query, ["id"], Delivery)


@router.get("/audit-log")
def list_audit_log(
    caller: CallerDep, backend: BackendDep, paging: PagingDep, conference_id: Id | None = None
) -> Page[AuditEntry]:
    """Who changed what, oldest first."""
    query = organisation.select_rows(caller, schema.audit_log)
    with backend.database.read() as tx:
        query = query.filter_by(conference_id=conference_id) if conference_id else query
        if closed := permissions.screened_conferences(tx, caller):
            # Other people's entries would reveal who manages a hidden paper.
            log = schema.audit_log.c
            is_open = log.conference_id.is_(None) | log.conference_id.not_in(closed)
            query = query.where(is_open | log.actor.in_((caller.id, caller.person)))
        return paging.page(tx, query, ["id"], lambda row: AuditEntry(**row._mapping))
