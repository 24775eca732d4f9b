"""Hiding from an organizer the papers that they are, or may be, in conflict with.

The set of hidden papers is the organizer's screen. They can neither open nor change these papers.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import sqlalchemy as sa

from peerage.shared.domain.addresses import mailbox
from peerage.shared.domain.conflicts.evidence import Evidence
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Member, Paper, by_paper
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.statuses import ACTIVE, EARLY_REJECTED
from peerage.shared.errors import BadInputError, ForbiddenError, counted, shown
from peerage.shared.records import conflicts, queries
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.conflicts import CONFLICT_KINDS, clearances_of
from peerage.shared.records.kinds import OVERRIDES, PAPERS
from peerage.shared.records.participants import participants_of
from peerage.shared.records.versions import cached_until_changed, lock_records
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Tx

_ACCOUNT = "(account)"
_IN_CONFLICT = "you are in conflict with the paper"
_MOST_ORGANIZERS = 32  # how many organizers' screens are cached


@dataclass(frozen=True)
class Screen:
    """The papers that are hidden from one person in one conference. False if there are none."""

    hidden: frozenset[str] = frozenset()
    callers: frozenset[str] = frozenset()  # the ids of their account and of its API keys

    def __bool__(self) -> bool:
        return bool(self.hidden)

    def require_open(self, *papers: str | None) -> None:
        if closed := self.hidden.intersection(papers):
            raise ForbiddenError(
                f"You are in conflict with paper {shown(min(closed))}, so another organizer has "
                "to manage it, or to clear the conflict if it is only suspected."
            )

    def require_nothing_hidden(self) -> None:
        if self:
            raise ForbiddenError(
                f"This covers {counted(len(self.hidden), 'paper')} that you are in conflict with, "
                "so another organizer has to do it."
            )

    def rows(self, query: Query, *renumbered: str) -> Query:
        """Filters hidden papers' rows out of a query, and renumbers the `renumbered` columns.

        A gap in a column such as the rank would reveal a hidden paper's place.
        """
        if not self or "paper" not in query.selected_columns:
            return query
        query = query.where(query.selected_columns.paper.not_in(sorted(self.hidden)))
        if not renumbered:
            return query
        columns = [
            _place_by(column) if column.name in renumbered else column
            for column in query.selected_columns
        ]
        inner = query.order_by(None).with_only_columns(*columns).subquery()
        return sa.select(inner).order_by(inner.c[renumbered[0]])

    def papers(self, query: Query) -> Query:
        """Blanks what a query of papers tells of a hidden paper's reviewing and decision."""
        if not self:
            return query
        own = query.selected_columns
        is_hidden = own.id.in_(sorted(self.hidden))
        blanked = {
            "status": sa.case(
                (is_hidden & (own.status == EARLY_REJECTED), ACTIVE), else_=own.status
            ),
            "decided_as": sa.case((is_hidden, ""), else_=own.decided_as),
            "reviewers_needed": sa.case((~is_hidden, own.reviewers_needed)),
        }
        return query.with_only_columns(
            *(blanked.get(name, c).label(name) for name, c in own.items())
        )

    def paper(self, paper: Paper) -> Paper:
        """Does what `papers` does, to one paper."""
        if paper.id not in self.hidden:
            return paper
        return paper._replace(
            status=ACTIVE if paper.is_closed else paper.status, reviewers_needed=None
        )


def screen_of(tx: Tx, scope: Scope, address: str) -> Screen:
    """Returns the screen of the person with this address. The operator has no address or screen."""
    if not address:
        return Screen()
    query = schema.accounts.select().filter_by(organisation_id=scope.organisation, email=address)
    account = tx.execute(query).first()
    hidden = _hidden_papers(tx, scope, mailbox(address), account.name if account else "")
    if not (hidden and account):
        return Screen(hidden)
    own_keys = tx.scalars(sa.select(schema.api_keys.c.id).filter_by(owner_id=account.id))
    return Screen(hidden, frozenset([account.id, *own_keys]))


@cached_until_changed("reviewers", most=_MOST_ORGANIZERS)
def entries_of(tx: Tx, scope: Scope, address: str) -> list[Member]:
    """Returns the committee entries that have this e-mail address."""
    committee, own = participants_of(tx, scope).committee.values(), mailbox(address)
    return [member for member in committee if own in map(mailbox, member.addresses)]


def suspicions_of(tx: Tx, scope: Scope, address: str, name: str) -> dict[str, Evidence]:
    """Returns, by paper, the conflicts that an account's name and address alone suggest."""
    blank = Member._make([""] * len(Member._fields))._replace(name=name, email=address)
    account = blank._replace(id=_ACCOUNT, aliases=[], domains=[], collaborators=[])
    found = conflicts.of_outsider(tx, scope, account).found
    return {paper: evidence for (paper, _), evidence in found.items()}


@contextmanager
def staying_screened(
    tx: Tx, scope: Scope, address: str, *, everywhere: bool = False
) -> Iterator[Screen]:
    """Yields a person's screen, and afterwards refuses their change if it unhid any paper.

    A change to people or archives affects other conferences too, so pass `everywhere` to check
    them.
    """
    if not address:
        yield Screen()
        return
    lock_records(tx, scope)
    scopes = {scope, *(_served_in(tx, scope.organisation, address) if everywhere else ())}
    before = {each: screen_of(tx, each, address) for each in scopes}
    yield before[scope]
    if any(was.hidden - screen_of(tx, each, address).hidden for each, was in before.items() if was):
        raise BadInputError(
            "This would end a conflict of your own, so another organizer has to do it; nothing "
            "was changed."
        )


def withhold(tx: Tx, batch: RecordBatch, screen: Screen) -> None:
    """Drops an import's records about hidden papers, so that what is stored stays unchanged."""
    if not screen:
        return
    batch.hidden = screen.hidden
    for kind, table in batch.pairs.items():
        is_hidden = table.papers.where(screen.hidden.__contains__)
        batch.pairs[kind] = table.take(~is_hidden)
        for file, count in Counter(table.files.take(is_hidden)).items():
            batch.report.skip(file, "row", _IN_CONFLICT, count)
    for kind in (PAPERS, OVERRIDES):
        for key in [key for key in batch.entries[kind] if key[0] in screen.hidden]:
            entry = batch.entries[kind].pop(key)
            batch.report.skip(entry.place.file, "row", _IN_CONFLICT)
    batch.prospects.replaces_conflicts = False
    for name, own in batch.prospects.conflicts.items():
        batch.prospects.conflicts[name] = {p: own[p] for p in own.keys() - screen.hidden}
    for paper in screen.hidden & batch.pdfs.keys():
        del batch.pdfs[paper]
        batch.report.skip("pdfs", "PDF", _IN_CONFLICT)
    if not batch.signals.items() <= queries.signals(tx, batch.scope).items():
        raise BadInputError(
            "Uploaded scores replace every paper's scores, and you are in conflict with some "
            "papers. Another organizer has to import the scores; nothing was changed."
        )


@cached_until_changed(*CONFLICT_KINDS, most=_MOST_ORGANIZERS)
def _hidden_papers(tx: Tx, scope: Scope, own_mailbox: str, name: str) -> frozenset[str]:
    entries = entries_of(tx, scope, own_mailbox)
    ids = {member.id for member in entries}
    mailboxes = {own_mailbox, *(mailbox(a) for member in entries for a in member.addresses)}

    # Authorship and the account's own suspicions apply even to somebody not on the committee.
    hidden = {paper for own in mailboxes for paper in _papers_by_mailbox(tx, scope).get(own, ())}
    cleared = clearances_of(tx, scope) if ids else {}
    # If an entry has the account's name, its conflicts include these suspicions, less any cleared.
    is_same = any(fold(member.name) == fold(name) for member in entries)
    for paper in () if is_same else suspicions_of(tx, scope, own_mailbox, name):
        if not any((paper, member) in cleared for member in ids):
            hidden.add(paper)
    if ids:
        found = conflicts.of_members(tx, scope, ids).found
        hidden.update(paper for paper, member in found if member in ids)
    return frozenset(hidden)


@cached_until_changed("papers")
def _papers_by_mailbox(tx: Tx, scope: Scope) -> dict[str, list[str]]:
    query = sa.select(*schema.papers.c["id", "authors"]).filter_by(conference_id=scope.conference)
    return by_paper((mailbox(a), paper) for paper, authors in tx.execute(query) for a in authors)


def _served_in(tx: Tx, organisation: str, address: str) -> list[Scope]:
    """Returns the conferences whose committee includes the person with this address."""
    person = sa.select(schema.addresses.c.person_id)
    person = person.filter_by(organisation_id=organisation, address=address)
    entries = sa.select(schema.reviewers.c.conference_id)
    entries = entries.where(schema.reviewers.c.person_id.in_(person))
    return [Scope(organisation, conference) for conference in tx.scalars(entries)]


def _place_by(column: sa.ColumnElement[int]) -> sa.Label[int]:
    place = sa.func.row_number(type_=sa.Integer).over(order_by=column.nulls_last())
    return sa.case((column.is_not(None), place)).label(column.name)
