"""The input records about a pair: bids, declared conflicts, reviews and the like."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Double, Table, Text

from peerage.shared.storage.database import Timestamp
from peerage.shared.storage.schema.columns import key, metadata, optional, refers_to, required
from peerage.shared.storage.schema.records import papers, reviewers


def _pairs(name: str, *columns: sa.Column[Any]) -> Table:
    """Defines a table with at most one row for each paper and reviewer."""
    return Table(
        name,
        metadata,
        key("conference_id"),
        key("paper"),
        key("reviewer"),
        *columns,
        refers_to("paper", papers),
        refers_to("reviewer", reviewers),
        sa.Index(None, "conference_id", "reviewer"),
        sqlite_with_rowid=False,
    )


class Answer(sa.TypeDecorator[str | float]):
    """A label or a number, as it was given. A label's value is decided when a stage runs."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> str | float | None:
        return float(value) if isinstance(value, int) else value  # SQLite keeps 1.0 as 1.


bids = _pairs("bids", required("bid", Answer))
expertise = _pairs(
    "expertise",
    required("expertise", Double),
    # entered in the console, and so on the console's scale
    required("in_console", Boolean, server_default=sa.false()),
)
conflicts = _pairs("conflicts", required("reason", Text))
# `evidence` lists the suspicions that a clearance covers. It is null until the writer fills it in.
cleared = _pairs("cleared", optional("evidence", JSON(none_as_null=True)))
assigned = _pairs("assigned")
declines = _pairs(
    "declines", required("reason", Text), required("set_aside", Boolean, server_default=sa.false())
)
proposed = _pairs("proposed")
extensions = _pairs("extensions", required("due", Text))  # in ISO 8601, with the zone as given
reviews = _pairs(
    "reviews",
    optional("score", Answer),
    optional("recommendation", Answer),
    optional("relevance", Answer),
    optional("technical", Answer),
    optional("novelty", Answer),
    optional("presentation", Answer),
    optional("award", Answer),
    required("answers", JSON),
    optional("confidence", Answer),
    required("text", Text),
    required("earlier", JSON, server_default="{}"),  # by question: its first answer, if changed
)
meta_reviews = _pairs("meta_reviews", required("recommendation", Answer))
# It outlasts a review, as correcting one deletes it and adds it again.
review_arrivals = _pairs("review_arrivals", required("received_at", Timestamp))

apart = Table(
    "apart",
    metadata,
    key("conference_id"),
    key("first"),  # the lower id
    key("second"),
    refers_to("first", reviewers),
    refers_to("second", reviewers),
    sa.Index(None, "conference_id", "second"),
)
