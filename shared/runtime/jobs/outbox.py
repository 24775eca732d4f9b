"""Telling the bus and the webhooks that a job has ended, in the transaction that ends it."""

from peerage.shared.api.jobs import EVENTS
from peerage.shared.domain.ids import new_id
from peerage.shared.runtime.jobs.specs import SPECS
from peerage.shared.runtime.jobs.states import State
from peerage.shared.storage.database import Row, Tx, now
from peerage.shared.storage.schema import deliveries, outbox, webhooks

PENDING = "pending"


def announce_end(tx: Tx, job: Row) -> None:
    """Queues the event of a job's end, and a delivery for each webhook that wants it."""
    event = SPECS[job.kind].success_event if job.state == State.SUCCEEDED else f"job.{job.state}"
    about = {"type": event, "job_id": job.id}
    tx.execute(
        outbox.insert().values(
            id=new_id("evt"), conference_id=job.conference_id, announce_at=now(), **about
        )
    )
    if SPECS[job.kind].is_internal:
        return
    hooks = webhooks.select().filter_by(organisation_id=job.organisation_id, suspended=False)
    for hook in tx.execute(hooks).all():
        if hook.conference_id in (None, job.conference_id) and event in (hook.events or EVENTS):
            row = {"id": new_id("msg"), "webhook_id": hook.id, "state": PENDING, "due_at": now()}
            tx.execute(deliveries.insert().values(row | about))
