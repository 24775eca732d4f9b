"""Adding, removing and resuming webhooks."""

import base64
import secrets

import sqlalchemy as sa

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.readers import organisation
from peerage.shared.api.integration import NewWebhook, Webhook
from peerage.shared.domain.ids import new_id
from peerage.shared.errors import NotFoundError
from peerage.shared.identity.keys import Caller
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, now


def create(context: ActionContext, new: NewWebhook) -> Webhook:
    """Adds a webhook. Its signing secret is in this reply, and in no later one."""
    caller = context.caller
    permissions.require_organizer(caller)
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    conference, webhook = new.conference_id or caller.conference, new_id("hook")
    with context.write() as tx:
        if conference:
            permissions.scope_of(tx, caller, conference)
        tx.execute(
            schema.webhooks.insert().values(
                id=webhook,
                organisation_id=caller.organisation,
                conference_id=conference,
                url=str(new.url),
                events=new.events,
                secret=secret,
                created_at=now(),
                owner_id=_account_behind(tx, caller),
            )
        )
        context.audit(tx, conference, f"/v1/webhooks/{webhook}")
        return Webhook(**find(tx, caller, webhook)._mapping)


def delete(context: ActionContext, webhook: str) -> None:
    permissions.require_organizer(context.caller)
    with context.write() as tx:
        row = find(tx, context.caller, webhook)
        tx.execute(schema.webhooks.delete().filter_by(id=row.id))
        context.audit(tx, row.conference_id)


def resume(context: ActionContext, webhook: str) -> Webhook:
    """Reactivates a suspended webhook, which then belongs to the caller."""
    permissions.require_organizer(context.caller)
    with context.write() as tx:
        row = find(tx, context.caller, webhook)
        update = schema.webhooks.update().filter_by(id=row.id, suspended=True)
        tx.execute(update.values(suspended=False, owner_id=_account_behind(tx, context.caller)))
        context.audit(tx, row.conference_id)
        return without_secret(find(tx, context.caller, webhook))


def _account_behind(tx: Tx, caller: Caller) -> str | None:
    of_key = sa.select(schema.api_keys.c.owner_id).filter_by(id=caller.id)
    return caller.account or tx.scalar(of_key)


def find(tx: Tx, caller: Caller, webhook: str) -> Row:
    query = organisation.select_rows(caller, schema.webhooks).filter_by(id=webhook)
    if (row := tx.execute(query).first()) is None:
        raise NotFoundError(f"There is no webhook {webhook!r}.")
    return row


def without_secret(row: Row) -> Webhook:
    return Webhook(**{**row._mapping, "secret": None})
