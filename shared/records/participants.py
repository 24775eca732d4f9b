"""A conference's papers and committee, cached until they change."""

from sys import intern
from typing import TypeVar

from peerage.shared.domain.people import Member, Paper, Participants
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.statuses import TAKING_PART
from peerage.shared.records import queries
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Tx

Participant = TypeVar("Participant", Paper, Member)

PARTICIPANT_KINDS = "papers", "reviewers"  # the kinds of record that participants are read from


@cached_until_changed(*PARTICIPANT_KINDS)
def participants_of(tx: Tx, scope: Scope) -> Participants:
    """Returns the active papers and the committee."""
    return Participants(_papers(tx, scope), _committee(tx, scope))


@cached_until_changed("papers")
def withdrawn_papers(tx: Tx, scope: Scope) -> dict[str, Paper]:
    """Returns the papers that are stored, but take no part."""
    return _by_id(
        tx, queries.papers(scope).where(schema.papers.c.status.not_in(TAKING_PART)), Paper
    )


@cached_until_changed("papers")
def _papers(tx: Tx, scope: Scope) -> dict[str, Paper]:
    return _by_id(tx, queries.active_papers(scope), Paper)


@cached_until_changed("reviewers")
def _committee(tx: Tx, scope: Scope) -> dict[str, Member]:
    return _by_id(tx, queries.committee(scope), Member)


def _by_id(tx: Tx, query: Query, kind: type[Participant]) -> dict[str, Participant]:
    rows = queries.in_order(tx, query.with_only_columns(*query.selected_columns[kind._fields]))
    records = (kind(intern(name), *rest) for name, *rest in rows)  # As the seats' ids are.
    return {record.id: record for record in records}
