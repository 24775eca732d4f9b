"""A conference's bids, pins, declines and other pairs, cached until they change.

Pairs of withdrawn papers are included, so that a withdrawal does not invalidate the cache.
"""

from collections import defaultdict
from collections.abc import Callable

from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.domain.scope import Scope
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
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.storage.database import Tx


def _reader(*kinds: RecordKind) -> Callable[[Tx, Scope], set[PairIds]]:
    @cached_until_changed(*(kind.name for kind in kinds))
    def read(tx: Tx, scope: Scope) -> set[PairIds]:
        found: set[PairIds] = set()
        for table in (kind.table for kind in kinds):
            query = queries.pairs(scope, table).with_only_columns(table.c.paper, table.c.reviewer)
            found.update((paper, reviewer) for paper, reviewer in tx.execute(query).all())
        return found

    return read


assigned = _reader(ASSIGNED)
declines = _reader(DECLINES)
proposed = _reader(PROPOSED)
reviewed = _reader(REVIEWS, META_REVIEWS)
meta_reviewed = _reader(META_REVIEWS)


@cached_until_changed(BIDS.name)
def bids(tx: Tx, scope: Scope) -> dict[str, dict[str, ScaleValue]]:
    """Returns the bids by paper, and then by reviewer."""
    columns = BIDS.table.c["paper", "reviewer", "bid"]
    by_paper: defaultdict[str, dict[str, ScaleValue]] = defaultdict(dict)
    query = queries.pairs(scope, BIDS.table).with_only_columns(*columns)
    for paper, reviewer, bid in tx.execute(query).all():
        by_paper[paper][reviewer] = bid
    return dict(by_paper)
