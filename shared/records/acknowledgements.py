"""The notices that a conference's chairs have acknowledged, and need not see again."""

from collections.abc import Collection, Sequence

from peerage.shared.api.notices import WithNotices, worded
from peerage.shared.domain.scope import Scope
from peerage.shared.notices import Notice
from peerage.shared.records.participants import participants_of
from peerage.shared.storage.database import Tx, insert_new, upsert
from peerage.shared.storage.schema import acknowledgements


def worded_for(tx: Tx, scope: Scope, notices: Sequence[Notice]) -> WithNotices:
    """Turns notices into messages, using members' names and the chairs' acknowledgements."""
    if not notices:
        return worded(())
    has_people = any(notice.people for notice in notices)
    committee = participants_of(tx, scope).committee.values() if has_people else ()
    rows = tx.execute(acknowledgements.select().filter_by(conference_id=scope.conference))
    acknowledged = {row.notice: frozenset(row.hidden) for row in rows}
    return worded(notices, {member.id: member.label for member in committee}, acknowledged)


def add(tx: Tx, scope: Scope, notice: str, hidden: Collection[str] = ()) -> None:
    """Acknowledges a group of notices, unless it turns out to be about a `hidden` paper."""
    row = {"conference_id": scope.conference, "notice": notice, "hidden": sorted(hidden)}
    (insert_new if hidden else upsert)(tx, acknowledgements, [row])


def remove(tx: Tx, scope: Scope, notice: str) -> None:
    tx.execute(acknowledgements.delete().filter_by(conference_id=scope.conference, notice=notice))
