"""Reading a conference's findings, each with its state, and storing what chairs did about them.

Only a dismissal is a state of its own. The other states follow from the records, so a paper that is
made active again by any means has its findings open again.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import sqlalchemy as sa

from peerage.shared.api.findings import FindingCounts, Settlement
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.statuses import TAKING_PART
from peerage.shared.storage.database import Query, Tx, in_lists, rows_in, upsert
from peerage.shared.storage.schema import declines, findings, papers, settlements

ORDER = "priority", "paper", "id"  # the strongest first


def select(
    scope: Scope, hidden: Collection[str] = (), elsewhere: Mapping[str, Collection[str]] = {}
) -> Query:
    """Selects the findings that still apply, except any that tell of a `hidden` paper.

    `elsewhere` has the other conferences that may be told of, each with its hidden papers.
    """
    own, other = findings.c, papers.alias()
    settlement = settlements.c
    state = sa.case(
        (papers.c.status.not_in(TAKING_PART), papers.c.status),
        (declines.c.set_aside, "set_aside"),
        (settlement.state == "dismissed", "dismissed"),
        else_="open",
    )
    is_here = own.other_conference == scope.conference
    joined = (
        findings.join(papers, _is_row(papers, own.conference_id, own.paper))
        .outerjoin(other, _is_row(other, own.other_conference, own.other_paper))
        .outerjoin(declines, _is_row(declines, own.conference_id, own.paper, own.reviewer))
        .outerjoin(settlements, _is_row(settlements, own.conference_id, own.id))
    )
    query = sa.select(
        *own["id", "paper", "reviewer", "strength", "priority", "page", "evidence"],
        *own["other_paper", "other_reviewer", "text", "other_text", "pdf", "boxes", "phrases"],
        own.check_name.label("check"),
        sa.case((~is_here, own.other_conference)).label("other_conference"),
        state.label("state"),
        sa.case((settlement.state == state, settlement.note), else_="").label("note"),
        sa.case((settlement.state == state, settlement.author), else_="").label("author"),
    ).select_from(joined)
    # Until the next pass, there may be findings on a replaced PDF or about a withdrawn paper.
    # The grounds of a desk rejection stay, whatever is uploaded afterwards.
    is_of_todays_pdf = own.pdf.is_(None) | (own.pdf == papers.c.pdf) | (state == "desk_rejected")
    has_other = other.c.id.is_(None) | other.c.status.in_(TAKING_PART) | (state != "open")
    may_be_told = [
        (own.other_conference == conference) & own.other_paper.not_in(sorted(closed))
        for conference, closed in {**elsewhere, scope.conference: hidden}.items()
    ]
    query = query.where(
        own.conference_id == scope.conference,
        own.paper.not_in(sorted(hidden)),
        sa.or_(own.other_paper.is_(None), *may_be_told),
        is_of_todays_pdf,
        has_other,
    )
    return query.order_by(*query.selected_columns[ORDER])


def other_conferences(tx: Tx, scope: Scope) -> list[str]:
    """Returns the other conferences in which a duplicate was found."""
    other = findings.c.other_conference
    query = sa.select(other).filter_by(conference_id=scope.conference).distinct()
    return list(tx.scalars(query.where(other != scope.conference)))


def having(query: Query, **values: str | None) -> Query:
    """Narrows a `select` to the findings with these values. None matches every value."""
    columns = query.selected_columns
    return query.where(*(columns[name] == v for name, v in values.items() if v is not None))


def open_counts(tx: Tx, query: Query) -> dict[str, FindingCounts]:
    """Counts the open findings of a `select`, by check, from the check with the strongest."""
    still_open = having(query, state="open")
    counts: defaultdict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for check, strength in tx.execute(
        still_open.with_only_columns(*query.selected_columns["check", "strength"])
    ):
        counts[check][strength] += 1
    return {check: FindingCounts(**own) for check, own in counts.items()}


def settle(
    tx: Tx, scope: Scope, given: Sequence[Settlement], paper_of: Mapping[str, str]
) -> list[Settlement]:
    """Stores settlements, and returns those that they replace. `paper_of` is by finding."""
    ours = {"conference_id": scope.conference}
    ids = [each.finding for each in given]
    stored = rows_in(tx, settlements.select().filter_by(**ours), "finding", ids)
    earlier = {row.finding: Settlement.model_validate(row, from_attributes=True) for row in stored}
    for some in in_lists(ids):
        tx.execute(settlements.delete().filter_by(**ours).where(settlements.c.finding.in_(some)))
    kept = [each for each in given if each.state != "open"]
    upsert(tx, settlements, [ours | dict(each, paper=paper_of[each.finding]) for each in kept])
    return [earlier.get(finding, Settlement(finding=finding, state="open")) for finding in ids]


def _is_row(table: sa.FromClause, *key: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    return sa.and_(*(ours == theirs for ours, theirs in zip(table.primary_key, key, strict=True)))
