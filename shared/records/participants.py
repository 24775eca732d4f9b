"""Who and what takes part in a conference, kept in memory between changes."""

from typing import TypeVar

from peerage.shared.domain.people import Member, Paper, Participants
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.storage.database import Query, Tx

Participant = TypeVar("Participant", Paper, Member)

PARTICIPANT_KINDS = "papers", "reviewers"  # the kinds of record that they are read from


@cached_until_changed(*PARTICIPANT_KINDS)
def participants_of(tx: Tx, scope: Scope) -> Participants:
    """Returns the active papers and the committee."""

    def by_id(query: Query, kind: type[Participant]) -> dict[str, Participant]:
        rows = queries.in_order(tx, query.with_only_columns(*query.selected_columns[kind._fields]))
        return {row[0]: kind(*row) for row in rows}

    return Participants(
        by_id(queries.active_papers(scope), Paper), by_id(queries.committee(scope), Member)
    )
