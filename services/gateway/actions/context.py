"""What every action is given: who is calling, a transaction, and the audit log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from peerage.shared.domain.ids import new_id
from peerage.shared.identity.keys import Caller
from peerage.shared.runtime.service import Backend
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx, now


class Origin(NamedTuple):
    """How the audit log describes a request."""

    action: str
    path: str
    request_id: str


@dataclass
class ActionContext:
    caller: Caller
    backend: Backend
    origin: Origin
    after_commit: list[Callable[[], object]] = field(default_factory=list)
    _tx: Tx | None = None

    @property
    def blobs(self) -> Blobs:
        return self.backend.blobs(self.caller.organisation)

    @contextmanager
    def write(self) -> Iterator[Tx]:
        """Opens a transaction, or joins the one that is open, such as an idempotent POST's."""
        if self._tx is not None:
            yield self._tx
            return
        try:
            with self.backend.database.write() as self._tx:
                yield self._tx
        finally:
            self._tx = None
        for follow_up in self.after_commit:
            follow_up()

    def audit(self, tx: Tx, conference: str | None, target: str | None = None) -> None:
        """Adds an entry to the audit log. It is erased with its conference, if it has one."""
        tx.execute(
            schema.audit_log.insert().values(
                id=new_id("aud"),
                organisation_id=self.caller.organisation,
                conference_id=conference,
                actor=self.caller.email or self.caller.id,
                action=self.origin.action,
                target=target or self.origin.path,
                request_id=self.origin.request_id,
                created_at=now(),
            )
        )
