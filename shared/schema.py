"""The tables that all services share. Change them together with a migration."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Double, Integer, Table, Text

from peerage.shared.database import Timestamp

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_N_name)s_fk",
        "ix": "%(table_name)s_%(column_0_N_name)s_ix",
        "uq": "%(table_name)s_%(column_0_N_name)s_uq",
    }
)

# Compared byte by byte, so that both databases page in the same order.
Id = Text().with_variant(Text(collation="C"), "postgresql")


def _key(name: str) -> sa.Column[str]:
    return sa.Column(name, Id, primary_key=True)


def _column(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _optional(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind)


def _numbers(*names: str) -> list[sa.Column[Any]]:
    return [_column(name, Double) for name in names]


def _owner(name: str, table: str, *, key: bool = False, optional: bool = False) -> sa.Column[str]:
    """A reference to the row that this one is deleted with."""
    owner = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, Id, owner, primary_key=key, index=not key, nullable=optional)


# Organisations

organisations = Table(
    "organisations",
    metadata,
    _key("id"),
    _column("name", Text, unique=True),
    _column("revision", Text, default=""),  # Changed with any record of any of its conferences.
    _column("collect_at", Timestamp),
    _column("created_at", Timestamp),
)

api_keys = Table(
    "api_keys",
    metadata,
    _key("id"),
    _owner("organisation_id", "organisations"),
    _column("digest", Id, unique=True),
    _column("name", Text),
    _owner("conference_id", "conferences", optional=True),
    _column("read_only", Boolean),
    _column("created_at", Timestamp),
)

idempotent_replies = Table(
    "idempotent_replies",
    metadata,
    _owner("api_key_id", "api_keys", key=True),
    _key("key"),
    _owner("conference_id", "conferences", optional=True),
    _column("fingerprint", Text),
    _column("status", Integer),
    _optional("location", Text),
    _column("body", Text),
    _column("created_at", Timestamp, index=True),
)

accounts = Table(
    "accounts",
    metadata,
    _key("id"),
    _owner("organisation_id", "organisations"),
    _column("email", Id),
    _column("name", Text),
    _column("password", Text),  # its hash
    _column("organizer", Boolean),
    sa.UniqueConstraint("email", "organisation_id"),
)

sessions = Table(
    "sessions",
    metadata,
    _key("digest"),
    _owner("account_id", "accounts"),
    _column("expires_at", Timestamp),
)

# With no organisation, it is the link that sets the first one up.
invitations = Table(
    "invitations",
    metadata,
    _key("digest"),
    _owner("organisation_id", "organisations", optional=True),
    _column("email", Id),
    _column("organizer", Boolean),
    _column("expires_at", Timestamp),
)

login_attempts = Table(
    "login_attempts",
    metadata,
    _key("id"),
    _column("subject", Id, index=True),  # the hash of an address, or of where it came from
    _column("created_at", Timestamp),
)

audit_log = Table(
    "audit_log",
    metadata,
    _key("id"),
    _owner("organisation_id", "organisations"),
    _owner("conference_id", "conferences", optional=True),
    _column("actor", Text),
    _column("action", Text),
    _column("target", Text),
    _column("request_id", Text),
    _column("created_at", Timestamp),
)

webhooks = Table(
    "webhooks",
    metadata,
    _key("id"),
    _owner("organisation_id", "organisations"),
    _owner("conference_id", "conferences", optional=True),
    _column("url", Text),
    _column("events", JSON),
    _column("secret", Text),  # Signing needs it as it is.
    _column("created_at", Timestamp),
)

deliveries = Table(
    "deliveries",
    metadata,
    _key("id"),
    _owner("webhook_id", "webhooks"),
    _owner("job_id", "jobs"),
    _column("type", Text),
    _column("state", Text),
    _column("attempts", Integer, default=0),
    _column("outcome", Text, default=""),
    _column("due_at", Timestamp),
    sa.Index(None, "state", "due_at"),
)

# People and their archives, which outlive a conference

people = Table("people", metadata, _key("id"), _owner("organisation_id", "organisations"))

addresses = Table(
    "addresses",
    metadata,
    _owner("organisation_id", "organisations", key=True),
    _key("address"),
    _owner("person_id", "people"),
)

publications = Table(
    "publications",
    metadata,
    _owner("person_id", "people", key=True),
    _key("key"),
    _optional("id", Text),
    _column("title", Text),
    _column("abstract", Text),
    _optional("year", Integer),
    _column("authors", JSON),
    _column("excluded", Boolean),
    _optional("pdf", Id),
    _column("document", Id),  # The key of its text as it is now; `key` is that of its first text.
    _column("coauthors", Text),  # Its authors, in a form that can be searched.
)

# The text of each distinct PDF, or why it has none.
extractions = Table(
    "extractions",
    metadata,
    _owner("organisation_id", "organisations", key=True),
    _key("pdf"),
    _column("title", Text),
    _column("abstract", Text),
    _column("body", Text),
    _column("pages", Integer),
    _optional("error", Text),
)

# Word counts or embeddings. Row i of the blob is that of the document whose key is keys[i].
feature_packs = Table(
    "feature_packs",
    metadata,
    _owner("organisation_id", "organisations", key=True),
    _key("extractor"),
    _key("id"),
    _column("blob", Id),
    _column("keys", JSON),
)

# A conference's inputs

conferences = Table(
    "conferences",
    metadata,
    _key("id"),
    _owner("organisation_id", "organisations"),
    _column("name", Text),
    _column("settings", JSON),
    _column("created_at", Timestamp),
)

# `declared` is false for an id that is known only because another record mentions it.
papers = Table(
    "papers",
    metadata,
    _owner("conference_id", "conferences", key=True),
    _key("id"),
    _column("declared", Boolean),
    _column("title", Text),
    _column("abstract", Text),
    _column("authors", JSON),
    _column("author_names", JSON),
    _column("institutions", JSON),
    _column("domains", JSON),
    _column("subjects", JSON),
    _column("number", Text),
    _column("track", Text),
    _optional("reviewers_needed", Integer),
    _column("status", Text),
    _optional("pdf", Id),
)

reviewers = Table(
    "reviewers",
    metadata,
    _owner("conference_id", "conferences", key=True),
    _key("id"),
    _column("declared", Boolean),
    sa.Column("person_id", Id, sa.ForeignKey("people.id"), nullable=False, index=True),
    _column("name", Text),
    _column("email", Text),
    _column("aliases", JSON),
    _column("role", Text),
    _column("groups", JSON),
    _column("subjects", JSON),
    _column("tracks", JSON),
    _column("institution", Text),
    _column("domains", JSON),
    _column("region", Text),
    _column("links", JSON),
    _optional("min_load", Integer),
    _optional("max_load", Integer),
)


def _pairs(name: str, *columns: sa.Column[Any]) -> Table:
    """A table with at most one row for each paper and reviewer."""
    return Table(
        name,
        metadata,
        _key("conference_id"),
        _key("paper"),
        _key("reviewer"),
        *columns,
        *(
            sa.ForeignKeyConstraint(
                ["conference_id", column], [side.c.conference_id, side.c.id], ondelete="CASCADE"
            )
            for column, side in (("paper", papers), ("reviewer", reviewers))
        ),
        sa.Index(None, "conference_id", "reviewer"),
        sqlite_with_rowid=False,
    )


class Answer(sa.TypeDecorator[str | float]):
    """A label or a number, as it was given. What a label is worth is decided when a stage runs."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> str | float | None:
        return float(value) if isinstance(value, int) else value  # SQLite keeps 1.0 as 1.


bids = _pairs("bids", _column("bid", Answer))
expertise = _pairs("expertise", _column("expertise", Double))
conflicts = _pairs("conflicts", _column("reason", Text))
assigned = _pairs("assigned")
declines = _pairs("declines", _column("reason", Text))
proposed = _pairs("proposed")
reviews = _pairs(
    "reviews",
    _optional("score", Answer),
    _optional("recommendation", Answer),
    _optional("relevance", Answer),
    _optional("technical", Answer),
    _optional("novelty", Answer),
    _optional("presentation", Answer),
    _optional("award", Answer),
    _column("answers", JSON),
    _optional("confidence", Answer),
    _column("text", Text),
)
meta_reviews = _pairs("meta_reviews", _column("recommendation", Answer))

overrides = Table(
    "overrides",
    metadata,
    _key("conference_id"),
    _key("paper"),
    _column("decision", Text),
    _column("note", Text),
    _column("author", Text),
    _column("created_at", Timestamp),
    sa.ForeignKeyConstraint(
        ["conference_id", "paper"], [papers.c.conference_id, papers.c.id], ondelete="CASCADE"
    ),
)

# Scores computed elsewhere: the text scores, under the name "text", and each further signal.
signals = Table(
    "signals",
    metadata,
    _owner("conference_id", "conferences", key=True),
    _key("name"),
    _column("matrix", Id),
)

# Jobs

jobs = Table(
    "jobs",
    metadata,
    _key("id"),
    _owner("organisation_id", "organisations"),
    _owner("conference_id", "conferences"),
    _owner("parent_id", "jobs", optional=True),
    _column("kind", Text),
    _column("service", Text),
    _column("request", JSON),
    _column("state", Text),
    _column("background", Boolean, default=False),  # Nobody waits for it, so it yields to others.
    _column("attempt", Integer, default=0),  # Raised by every claim: the fencing token.
    _column("failures", Integer, default=0),
    _column("progress", Double, default=0),
    _column("progress_after_wait", Double, default=0),
    _column("step", Text, default=""),
    _optional("error", JSON(none_as_null=True)),
    _column("created_at", Timestamp),
    _column("due_at", Timestamp),
    _column("announce_at", Timestamp),
    _column("requested_by", Text, default=""),  # a key or an account
    _optional("started_at", Timestamp),
    _optional("claimed_at", Timestamp),
    _optional("lease_until", Timestamp),
    _optional("finished_at", Timestamp),
    sa.Index(None, "state", "service"),
    sa.Index(None, "organisation_id", "service", "claimed_at"),
)

job_waits = Table(
    "job_waits",
    metadata,
    _owner("awaited_id", "jobs", key=True),
    _owner("job_id", "jobs", key=True),
    _column("must_succeed", Boolean),
    sa.Index(None, "job_id"),
)

# Events that are committed but not yet confirmed by the broker.
outbox = Table(
    "outbox",
    metadata,
    _key("id"),
    _column("type", Text),
    _column("job_id", Id),
    _column("conference_id", Id),
    _column("announce_at", Timestamp),
)

# The processes that answer the gateway's questions, and the secret that each expects.
instances = Table(
    "instances",
    metadata,
    _key("id"),
    _column("service", Text),
    _column("url", Text),
    _column("secret", Text),
    _column("seen_at", Timestamp),
)

# Results. A run has the id of the job that made it, and never changes.

runs = Table(
    "runs",
    metadata,
    _owner("id", "jobs", key=True),
    _owner("conference_id", "conferences"),
    _column("kind", Text),
    _column("summary", JSON),
    _column("blobs", JSON),
    _column("created_at", Timestamp),
)

assignment_pairs = Table(
    "assignment_pairs",
    metadata,
    _owner("run_id", "runs", key=True),
    sa.Column("position", Integer, primary_key=True),
    _column("paper", Id),
    _column("reviewer", Id),
    _column("score", Double),
    _column("role", Text),
    _column("kept", Boolean),
    _column("parts", JSON),
    sa.Index(None, "run_id", "paper"),
)

current_assignments = Table(
    "current_assignments",
    metadata,
    _owner("conference_id", "conferences", key=True),
    _owner("run_id", "runs"),
)

paper_decisions = Table(
    "paper_decisions",
    metadata,
    _owner("run_id", "runs", key=True),
    sa.Column("rank", Integer, primary_key=True),
    _column("paper", Id),
    _column("decision", Text),
    _column("discuss", Boolean),
    _column("reasons", JSON),
    *_numbers("score_index", "calibrated_index", "quality", "accept_probability"),
    *_numbers("quality_low", "quality_high", "change_probability"),
    _column("track", Text),
    _optional("review_score", Double),
    _optional("meta_score", Double),
    _column("reviews", Integer),
    _column("nominations", Integer),
    _optional("agenda", Integer),
    _optional("override", Text),
)

calibrated_reviews = Table(
    "calibrated_reviews",
    metadata,
    _owner("run_id", "runs", key=True),
    _key("paper"),
    _key("role"),
    _key("reviewer"),
    *_numbers("score", "confidence", "dequantized", "calibrated"),
)

reviewer_biases = Table(
    "reviewer_biases",
    metadata,
    _owner("run_id", "runs", key=True),
    _key("role"),
    _key("reviewer"),
    _column("reviews", Integer),
    *_numbers("bias", "bias_low", "bias_high"),
)
