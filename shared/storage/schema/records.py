"""The tables of a conference's input records."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Double, Integer, Table, Text

from peerage.shared.storage.database import Timestamp
from peerage.shared.storage.schema.columns import Id, key, metadata, optional, owner, required

conferences = Table(
    "conferences",
    metadata,
    key("id"),
    owner("organisation_id", "organisations"),
    required("name", Text),
    required("settings", JSON),
    required("versions", JSON, default={}),  # of each kind of record
    required("created_at", Timestamp),
    optional("owner_id", Id),  # an account; if none, the organisation's first organizer
)

# `declared` is false for an id that is known only because another record mentions it.
papers = Table(
    "papers",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("id"),
    required("declared", Boolean),
    required("title", Text),
    required("abstract", Text),
    required("authors", JSON),
    required("author_names", JSON),
    required("institutions", JSON),
    required("domains", JSON),
    required("subjects", JSON),
    required("number", Text),
    required("track", Text),
    optional("reviewers_needed", Integer),
    required("status", Text),
    optional("pdf", Id),
    required("decided_as", Text, server_default=""),
    required("keywords", Text, server_default=""),
)

reviewers = Table(
    "reviewers",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("id"),
    required("declared", Boolean),
    sa.Column("person_id", Id, sa.ForeignKey("people.id"), nullable=False, index=True),
    required("name", Text),
    required("email", Text),
    required("aliases", JSON),
    required("role", Text),
    required("groups", JSON),
    required("subjects", JSON),
    required("tracks", JSON),
    required("institution", Text),
    required("domains", JSON),
    required("region", Text),
    required("links", JSON),
    optional("min_load", Integer),
    optional("max_load", Integer),
    required("collaborators", JSON, server_default="[]"),
    # The chair says that this is not the same person as any namesake.
    required("is_distinct", Boolean, server_default=sa.false()),
    required("senior_area_chair", Text, server_default=""),
    required("dropped_out", Boolean, server_default=sa.false()),
)

# Deleted reviewers, remembered so that an export can remove their seats from the platform.
former_reviewers = Table(
    "former_reviewers",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("id"),
    required("address", Text),
    required("role", Text),
    required("proposed", JSON),  # the papers that the platform had given them
)

# Reviews that were deleted along with their paper or reviewer. A platform may still have them.
erased_reviews = Table(
    "erased_reviews",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("paper"),
    key("reviewer"),
)

# How a record differs from what the last import said: see `records/provenance.py`.
traces = Table(
    "traces",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("kind"),
    key("first"),  # the record's key
    key("second"),  # empty, unless it is a pair or a setting
    required("origin", Text),
    required("imported", JSON),
    required("unlisted", JSON),
)


def _pairs(name: str, *columns: sa.Column[Any]) -> Table:
    """Defines a table with at most one row for each paper and reviewer."""
    return Table(
        name,
        metadata,
        key("conference_id"),
        key("paper"),
        key("reviewer"),
        *columns,
        *(
            sa.ForeignKeyConstraint(
                ["conference_id", column], [parent.c.conference_id, parent.c.id], ondelete="CASCADE"
            )
            for column, parent in (("paper", papers), ("reviewer", reviewers))
        ),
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
declines = _pairs("declines", required("reason", Text))
proposed = _pairs("proposed")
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
)
meta_reviews = _pairs("meta_reviews", required("recommendation", Answer))

apart = Table(
    "apart",
    metadata,
    key("conference_id"),
    key("first"),  # the lower id
    key("second"),
    *(
        sa.ForeignKeyConstraint(
            ["conference_id", column],
            [reviewers.c.conference_id, reviewers.c.id],
            ondelete="CASCADE",
        )
        for column in ("first", "second")
    ),
    sa.Index(None, "conference_id", "second"),
)

overrides = Table(
    "overrides",
    metadata,
    key("conference_id"),
    key("paper"),
    required("decision", Text),
    required("note", Text),
    required("author", Text),
    required("created_at", Timestamp),
    optional("tier", Text),
    sa.ForeignKeyConstraint(
        ["conference_id", "paper"], [papers.c.conference_id, papers.c.id], ondelete="CASCADE"
    ),
)

# Scores computed elsewhere: the text scores, under the name "text", and each further signal.
signals = Table(
    "signals",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("name"),
    required("matrix", Id),
)
