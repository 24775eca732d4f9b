"""A conference and its input records, apart from the tables of pairs."""

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Integer, Table, Text

from peerage.shared.storage.database import Timestamp
from peerage.shared.storage.schema.columns import (
    Id,
    key,
    metadata,
    optional,
    owner,
    refers_to,
    required,
)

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
    required("due", Text, server_default=""),  # their extension, in ISO 8601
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
    refers_to("paper", papers),
)

# Scores computed elsewhere: the text scores, under the name "text", and each further signal.
signals = Table(
    "signals",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("name"),
    required("matrix", Id),
)

# A chair's answers to whether two names, domains or people are the same.
same = Table(
    "same",
    metadata,
    owner("conference_id", "conferences", key=True),
    *(key(name) for name in ("kind", "first", "second")),
    optional("same", Boolean),  # null once the answer is taken back
    optional("imported", Boolean),  # what same.csv last said
    required("answered_at", Timestamp),
)
