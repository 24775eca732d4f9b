"""Delivering webhooks. A delivery may arrive twice, or out of order."""

import asyncio
import json
from datetime import UTC, datetime
from typing import NoReturn

import httpx
import sqlalchemy as sa
from standardwebhooks import Webhook

from peerage.services.gateway.reporting import job_views
from peerage.shared.records.screens import Screen
from peerage.shared.runtime import outbound
from peerage.shared.runtime.jobs.lifecycle import PENDING
from peerage.shared.runtime.loops import forever, transact
from peerage.shared.runtime.service import Backend
from peerage.shared.storage.database import Row, Tx, now
from peerage.shared.storage.schema import accounts, deliveries, jobs, webhooks

MOST_ATTEMPTS = 10

_SENDERS = 4
_TIMEOUT_SECONDS = 15
_DUE = sa.select(deliveries.c.id).filter_by(state=PENDING).where(deliveries.c.due_at <= now())


async def run(backend: Backend) -> NoReturn:
    """Sends the deliveries that are due, a few at a time, until cancelled."""
    free_senders = asyncio.Semaphore(_SENDERS)
    sending: set[asyncio.Task[None]] = set()

    def anything_due() -> bool:
        return backend.database.read_once(lambda tx: tx.scalar(_DUE.limit(1))) is not None

    async def send(delivery: Row) -> None:
        async with free_senders:
            await asyncio.to_thread(_deliver, backend, delivery)

    async def step() -> None:
        async with free_senders:
            due = await asyncio.to_thread(anything_due)
            delivery = await transact(backend.database, _claim_delivery) if due else None
        if delivery is None:
            await asyncio.sleep(0.5)
        else:
            task = asyncio.create_task(send(delivery))
            sending.add(task)
            task.add_done_callback(sending.discard)

    await forever(step)


def _claim_delivery(tx: Tx) -> Row | None:
    """Claims the delivery that has been due the longest, if any is due.

    Claiming postpones the delivery, so that it is tried again if this process dies.
    """
    first = _DUE.order_by(deliveries.c.due_at).limit(1).with_for_update(skip_locked=True)
    update = deliveries.update().filter_by(id=tx.scalar(first)).returning(deliveries)
    return tx.execute(
        update.values(attempts=deliveries.c.attempts + 1, due_at=now(4 * _TIMEOUT_SECONDS))
    ).first()


def _deliver(backend: Backend, delivery: Row) -> None:
    """Makes one attempt at a delivery, and records the outcome and when to try again."""
    with backend.database.read() as tx:
        hook = tx.execute(webhooks.select().filter_by(id=delivery.webhook_id)).first()
        row = tx.execute(jobs.select().filter_by(id=delivery.job_id)).first()
        if hook is None or row is None:
            return
        owner = tx.scalar(sa.select(accounts.c.email).filter_by(id=hook.owner_id)) or ""
        is_withheld = hook.suspended or job_views.is_hidden_from(tx, row, owner)
        # An error can quote the input and a name can mention a paper, so reading them takes a key.
        job = job_views.view(tx, row, Screen()).model_dump(mode="json", exclude={"error", "name"})
    if is_withheld:
        with backend.database.write() as tx:
            tx.execute(deliveries.delete().filter_by(id=delivery.id))
        return
    body = json.dumps({"type": delivery.type, "timestamp": job["finished_at"], "data": job})
    delivered, outcome = _post(backend, hook, delivery.id, body)
    if_undelivered = PENDING if delivery.attempts < MOST_ATTEMPTS else "failed"
    state = "delivered" if delivered else if_undelivered
    delay = backend.config.webhook_backoff_seconds * 3 ** (delivery.attempts - 1)
    with backend.database.write() as tx:
        update = deliveries.update().filter_by(id=delivery.id)
        tx.execute(update.values(state=state, outcome=outcome, due_at=now(delay)))


def _post(backend: Backend, hook: Row, delivery_id: str, body: str) -> tuple[bool, str]:
    """Posts a signed body, and returns whether it was accepted and the outcome in words."""
    moment = datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "webhook-id": delivery_id,
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": Webhook(hook.secret).sign(delivery_id, moment, body),
    }
    try:
        with (
            outbound.client(backend.config, _TIMEOUT_SECONDS) as http,
            http.stream("POST", hook.url, content=body, headers=headers) as response,
        ):
            return response.is_success, f"answered {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return False, str(error) or "no answer"
