"""The notices that a conference's chairs have acknowledged, and need not see again."""

from collections.abc import Sequence

import sqlalchemy as sa

from peerage.shared.api.notices import WithNotices, worded
from peerage.shared.domain.scope import Scope
from peerage.shared.notices import Notice
from peerage.shared.records.participants import participants_of
from peerage.shared.storage.database import Tx, insert_new
from peerage.shared.storage.schema import acknowledgements


def worded_for(tx: Tx, scope: Scope, notices: Sequence[Notice]) -> WithNotices:
    """Turns notices into messages, using members' names and the chairs' acknowledgements."""
    if not notices:
        return worded(())
    has_people = any(notice.people for notice in notices)
    committee = participants_of(tx, scope).committee.values() if has_people else ()
    query = sa.select(acknowledgements.c.notice).filter_by(conference_id=scope.conference)
    return worded(notices, {m.id: m.name for m in committee}, set(tx.scalars(query)))


def save(tx: Tx, scope: Scope, notice: str, *, is_acknowledged: bool) -> None:
    row = {"conference_id": scope.conference, "notice": notice}
    if is_acknowledged:
        insert_new(tx, acknowledgements, [row])
    else:
        tx.execute(acknowledgements.delete().filter_by(**row))
