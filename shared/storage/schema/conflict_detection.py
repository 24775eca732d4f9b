"""The conflicts that the records imply, and the lists of institutions that help to find them.

See `records/found_conflicts.py`.
"""

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Integer, Table, Text

from peerage.shared.storage.schema.columns import Id, key, metadata, optional, owner, required

# Lists of institutions. One that has no conference is the operator's, and serves all.
registries = Table(
    "registries",
    metadata,
    key("id"),
    owner("conference_id", "conferences", optional=True),
    required("digest", Text),  # of the file
    required("entries", JSON),  # kept so that a later version can index them in its own way
)


def _buckets(name: str, owner_column: sa.Column[str]) -> Table:
    """Defines a table of stored indexes: see `domain/index.py`."""
    number = sa.Column("bucket", Integer, primary_key=True, autoincrement=False)
    return Table(name, metadata, owner_column, number, required("postings", JSON))


registry_index = _buckets("registry_index", owner("registry_id", "registries", key=True))


conflict_index = _buckets("conflict_index", owner("conference_id", "conferences", key=True))

# What each stage of detection has posted and looked up for each paper or member.
conflict_outcomes = Table(
    "conflict_outcomes",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("stage"),
    key("subject"),
    required("looked_up", Text),  # the keys' 32-bit hashes, in base64
    optional("unused", JSON(none_as_null=True)),
    required("postings", JSON),
)

paper_traits = Table(
    "paper_traits",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("paper"),
    key("trait"),
    sa.Index(None, "conference_id", "trait"),
    sqlite_with_rowid=False,
)

# Each row puts a reviewer in conflict with every paper that has the trait.
conflict_causes = Table(
    "conflict_causes",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("stage"),
    key("subject"),
    sa.Column("position", Integer, primary_key=True, autoincrement=False),
    required("reviewer", Id),
    required("trait", Id),
    required("ground", Integer),
    required("text", Text),
    required("is_certain", Boolean),
    # The question that would settle a suspicion, as the key of `same`.
    *(optional(name, Text) for name in ("kind", "first", "second")),
    sa.Index(None, "conference_id", "reviewer"),
    sa.Index(None, "conference_id", "trait"),
)

# The records that have changed, and whose conflicts are not yet worked out again.
conflict_backlog = Table(
    "conflict_backlog",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("kind"),
    key("subject"),
)
