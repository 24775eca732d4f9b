"""Receipts for the console's forms, so that a form submitted twice is carried out once."""

from typing import Any

import sqlalchemy as sa

from peerage.shared.storage.database import Database, Row, Tx, lock, now
from peerage.shared.storage.schema import conferences, form_receipts

_KEPT_SECONDS = 24 * 3600


def claim(database: Database, account: str, receipt: str) -> Row | None:
    """Opens a receipt and returns None, or returns the receipt of an earlier submission."""
    with database.write() as tx:
        lock(tx, f"form {receipt}")
        if earlier := find(tx, account, receipt):
            return earlier
        tx.execute(form_receipts.insert().values(id=receipt, account_id=account, created_at=now()))
        return None


def find(tx: Tx, account: str, receipt: str) -> Row | None:
    return tx.execute(form_receipts.select().filter_by(id=receipt, account_id=account)).first()


def settle(
    database: Database,
    receipt: str,
    conference: str | None,
    location: str,
    notice: dict[str, Any] | None,
) -> None:
    """Records where a form led and its message, which are erased with the conference."""
    unless_deleted = sa.select(conferences.c.id).filter_by(id=conference).scalar_subquery()
    with database.write() as tx:
        settled = form_receipts.update().filter_by(id=receipt)
        tx.execute(settled.values(conference_id=unless_deleted, location=location, notice=notice))
        tx.execute(form_receipts.delete().where(form_receipts.c.created_at < now(-_KEPT_SECONDS)))


def release(database: Database, receipt: str) -> None:
    """Forgets a form that changed nothing, so that it can be sent again."""
    with database.write() as tx:
        tx.execute(form_receipts.delete().filter_by(id=receipt))
