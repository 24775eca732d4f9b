"""A conference's bids, pins, declines and other pairs, cached until they change.

Pairs of withdrawn papers are included, so that a withdrawal does not invalidate the cache.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from sys import intern
from typing import Any

from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.domain.scope import Scope
from peerage.shared.numerics.columns import Column, ColumnBuilder
from peerage.shared.records import queries
from peerage.shared.records.kinds import (
    ASSIGNED,
    BIDS,
    DECLINES,
    META_REVIEWS,
    PROPOSED,
    REVIEWS,
    RecordKind,
)
from peerage.shared.records.pair_tables import PairRows
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.storage.database import Tx, decoded, in_lists, plain_blocks, plain_rows


def stored(tx: Tx, scope: Scope, kind: RecordKind, papers: Sequence[str] | None) -> PairRows:
    """Loads the rows of some papers, or of all, into columns."""
    table = kind.table
    others = [column for column in table.c if not column.primary_key]
    query = queries.pairs(scope, table).with_only_columns(*table.c["paper", "reviewer"], *others)
    parts = [query]
    if papers is not None:
        parts = [query.where(table.c.paper.in_(some)) for some in in_lists(papers)]
    of_papers, of_reviewers = ColumnBuilder[str](), ColumnBuilder[str]()
    of_others = ColumnBuilder[tuple[Any, ...]]()
    for part in parts:
        for rows in plain_blocks(tx, part):
            paper_ids, reviewer_ids, *rest = zip(*rows, strict=True)
            of_papers.extend(paper_ids)
            of_reviewers.extend(reviewer_ids)
            of_others.extend(zip(*rest, strict=True) if rest else [()] * len(paper_ids))
    cells = of_others.column()
    fields = [
        {"conference_id": scope.conference}
        | {column.name: decoded(column, cell) for column, cell in zip(others, own, strict=True)}
        for own in cells.distinct
    ]
    return PairRows(of_papers.column(), of_reviewers.column(), Column(fields, cells.codes))


def _reader(*kinds: RecordKind) -> Callable[[Tx, Scope], set[PairIds]]:
    @cached_until_changed(*(kind.name for kind in kinds))
    def read(tx: Tx, scope: Scope) -> set[PairIds]:
        found: set[PairIds] = set()
        for table in (kind.table for kind in kinds):
            query = queries.pairs(scope, table).with_only_columns(table.c.paper, table.c.reviewer)
            found.update((intern(paper), intern(name)) for paper, name in plain_rows(tx, query))
        return found

    return read


assigned = _reader(ASSIGNED)
declines = _reader(DECLINES)
proposed = _reader(PROPOSED)
reviewed = _reader(REVIEWS, META_REVIEWS)
meta_reviewed = _reader(META_REVIEWS)


@cached_until_changed(DECLINES.name)
def set_aside(tx: Tx, scope: Scope) -> set[PairIds]:
    """Returns the pairs whose review a chair has set aside. Each is also among the `declines`."""
    query = queries.pairs(scope, DECLINES.table).filter_by(set_aside=True)
    return {(row.paper, row.reviewer) for row in tx.execute(query)}


def reviewed_and_kept(tx: Tx, scope: Scope) -> set[PairIds]:
    """Returns the pairs that have a review or a meta-review which is not set aside."""
    written, aside = reviewed(tx, scope), set_aside(tx, scope)
    return written - aside if aside else written


@cached_until_changed(BIDS.name)
def bids(tx: Tx, scope: Scope) -> dict[str, dict[str, ScaleValue]]:
    """Returns the bids by paper, and then by reviewer."""
    columns = BIDS.table.c["paper", "reviewer", "bid"]
    by_paper: defaultdict[str, dict[str, ScaleValue]] = defaultdict(dict)
    query = queries.pairs(scope, BIDS.table).with_only_columns(*columns)
    value_of = cache(partial(decoded, BIDS.table.c.bid))
    for paper, reviewer, bid in plain_rows(tx, query):
        by_paper[paper][reviewer] = value_of(bid)
    return dict(by_paper)
