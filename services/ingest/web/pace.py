"""One pace for each site, which all jobs and workers keep through the database."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from peerage.shared.storage.database import Database, Tx, lock, now, upsert
from peerage.shared.storage.schema import site_paces


@dataclass(frozen=True)
class Pace:
    database: Database

    def take_turn(self, site: str, delay: float) -> float:
        """Returns the seconds until a site may be asked again.

        If that is 0, the caller may ask it now, and everybody else waits for `delay`.
        """
        with self.database.write() as tx:
            present, free_at = _times(tx, site)
            if free_at == present:
                _close(tx, site, present + timedelta(seconds=delay))
            return (free_at - present).total_seconds()

    def hold(self, site: str, seconds: float) -> None:
        """Has everybody leave a site alone for at least so long from now."""
        with self.database.write() as tx:
            present, free_at = _times(tx, site)
            _close(tx, site, max(free_at, present + timedelta(seconds=seconds)))


def _times(tx: Tx, site: str) -> tuple[datetime, datetime]:
    """Locks the paces, and returns the present time and the time from which a site is free."""
    lock(tx, "site paces")
    present = tx.execute(sa.select(now())).scalar_one()
    tx.execute(site_paces.delete().where(site_paces.c.next_at <= present))
    return present, tx.scalar(sa.select(site_paces.c.next_at).filter_by(site=site)) or present


def _close(tx: Tx, site: str, until: datetime) -> None:
    upsert(tx, site_paces, [{"site": site, "next_at": until}])
