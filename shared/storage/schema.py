"""The tables that all services share. Change them together with a migration."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Double, Integer, Table, Text

from peerage.shared.storage.database import Timestamp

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


def key(name: str) -> sa.Column[str]:
    """Returns a column of ids that is the primary key, or part of it."""
    return sa.Column(name, Id, primary_key=True)


def required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def optional(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind)


def numbers(*names: str) -> list[sa.Column[Any]]:
    """Returns a required column of floats for each name."""
    return [required(name, Double) for name in names]


def owner(name: str, table: str, *, key: bool = False, optional: bool = False) -> sa.Column[str]:
    """Returns a foreign key to the row that owns this one. Deleting the owner deletes this row."""
    foreign_key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, Id, foreign_key, primary_key=key, index=not key, nullable=optional)


# Organisations, and access to them

organisations = Table(
    "organisations",
    metadata,
    key("id"),
    required("name", Text, unique=True),
    required("archives_version", Text, default=""),
    required("collect_at", Timestamp),
    required("created_at", Timestamp),
)

# Blobs that nothing refers to. They are kept for a while, as a running backup may still need them.
unused_blobs = Table(
    "unused_blobs",
    metadata,
    owner("organisation_id", "organisations", key=True),
    key("digest"),
    required("since", Timestamp),
)

api_keys = Table(
    "api_keys",
    metadata,
    key("id"),
    owner("organisation_id", "organisations"),
    required("digest", Id, unique=True),
    required("name", Text),
    owner("conference_id", "conferences", optional=True),
    required("read_only", Boolean),
    required("manages_accounts", Boolean, server_default=sa.false()),
    required("created_at", Timestamp),
    optional("owner_id", Id),  # the account that made it; if none, it is the operator's
)

idempotent_replies = Table(
    "idempotent_replies",
    metadata,
    owner("api_key_id", "api_keys", key=True),
    key("key"),
    owner("conference_id", "conferences", optional=True),
    required("fingerprint", Text),
    required("status", Integer),
    optional("location", Text),
    required("body", Text),
    required("created_at", Timestamp, index=True),
)

accounts = Table(
    "accounts",
    metadata,
    key("id"),
    owner("organisation_id", "organisations"),
    required("email", Id),
    required("name", Text),
    required("password", Text),  # its hash
    required("organizer", Boolean),
    sa.UniqueConstraint("email", "organisation_id"),
)

sessions = Table(
    "sessions",
    metadata,
    key("digest"),
    owner("account_id", "accounts"),
    required("expires_at", Timestamp),
)

# A submitted console form. Without a location, it is still being processed.
form_receipts = Table(
    "form_receipts",
    metadata,
    key("id"),
    owner("account_id", "accounts"),
    owner("conference_id", "conferences", optional=True),
    optional("location", Text),
    optional("notice", JSON(none_as_null=True)),
    required("created_at", Timestamp, index=True),
)

# An invitation with no organisation is the link that sets up the first account.
invitations = Table(
    "invitations",
    metadata,
    key("digest"),
    owner("organisation_id", "organisations", optional=True),
    required("email", Id),
    required("organizer", Boolean),
    required("expires_at", Timestamp),
    optional("owner_id", Id),  # the account that made it; if none, it is the operator's
)

login_attempts = Table(
    "login_attempts",
    metadata,
    key("id"),
    # the hash of an e-mail address, or of the request's origin
    required("subject", Id, index=True),
    required("created_at", Timestamp),
)

audit_log = Table(
    "audit_log",
    metadata,
    key("id"),
    owner("organisation_id", "organisations"),
    owner("conference_id", "conferences", optional=True),
    required("actor", Text),
    required("action", Text),
    required("target", Text),
    required("request_id", Text),
    required("created_at", Timestamp),
)

webhooks = Table(
    "webhooks",
    metadata,
    key("id"),
    owner("organisation_id", "organisations"),
    owner("conference_id", "conferences", optional=True),
    required("url", Text),
    required("events", JSON),
    required("secret", Text),  # not hashed, as signing needs the secret itself
    required("created_at", Timestamp),
    optional("owner_id", Id),  # the account whose key made it; if none, it is the operator's
    required("suspended", Boolean, server_default=sa.false()),  # true once its owner is removed
)

deliveries = Table(
    "deliveries",
    metadata,
    key("id"),
    owner("webhook_id", "webhooks"),
    owner("job_id", "jobs"),
    required("type", Text),
    required("state", Text),
    required("attempts", Integer, default=0),
    required("outcome", Text, default=""),
    required("due_at", Timestamp),
    sa.Index(None, "state", "due_at"),
)


# People and their archives, which outlive a conference, and cached features

people = Table("people", metadata, key("id"), owner("organisation_id", "organisations"))

addresses = Table(
    "addresses",
    metadata,
    owner("organisation_id", "organisations", key=True),
    key("address"),
    owner("person_id", "people"),
    required("name", Text, server_default=""),  # the name on this address's latest entry
)

publications = Table(
    "publications",
    metadata,
    owner("person_id", "people", key=True),
    key("key"),
    optional("id", Text),
    required("title", Text),
    required("abstract", Text),
    optional("year", Integer),
    required("authors", JSON),
    required("excluded", Boolean),
    optional("pdf", Id),
    required("document", Id),  # the key of its current text; `key` is that of its first text
    required("origins", JSON, server_default='["unrecorded"]'),  # See `domain.identity`.
)

# What is kept of a publication that its owner has deleted, so that its conflicts still apply.
deleted_publications = Table(
    "deleted_publications",
    metadata,
    owner("person_id", "people", key=True),
    key("key"),
    required("year", Integer),
    required("authors", JSON),
    required("origins", JSON),
)

# The people in DBLP's dump whom a person may be, or the one whom they are confirmed to be.
dblp_namesakes = Table(
    "dblp_namesakes",
    metadata,
    owner("person_id", "people", key=True),
    key("pid"),
    required("name", Text),
    required("affiliations", JSON),
    required("publications", JSON),  # kept so that confirming need not read the dump again
    required("is_confirmed", Boolean),
)

# When each site may next be asked, by any job. A row is deleted once its time has passed.
site_paces = Table("site_paces", metadata, key("site"), required("next_at", Timestamp))

# The text of each distinct PDF, or why it has none.
extractions = Table(
    "extractions",
    metadata,
    owner("organisation_id", "organisations", key=True),
    key("pdf"),
    required("title", Text),
    required("abstract", Text),
    required("body", Text),
    required("pages", Integer),
    optional("error", Text),
    required("version", Integer, server_default="0"),  # of the extractor
    required("hidden_text", Text, server_default=""),  # the start of what a reader cannot see
)

# What the checks need to know of a submission's PDF, as JSON.
inspections = Table(
    "inspections",
    metadata,
    owner("organisation_id", "organisations", key=True),
    key("pdf"),
    required("version", Integer),  # of the code that inspected it
    required("content", Text),
)

# Word counts or embeddings. Row i of the blob belongs to the document whose key is keys[i].
feature_packs = Table(
    "feature_packs",
    metadata,
    owner("organisation_id", "organisations", key=True),
    key("extractor"),
    key("id"),
    required("blob", Id),
    required("keys", JSON),
)


# A conference's input records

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

# People who could be invited: see `records/prospects.py`.
prospects = Table(
    "prospects",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("id"),
    required("fields", JSON),  # those of a reviewer, as far as they were given
    required("conflicts", JSON),  # the declared ones: each reason, by paper
    *(required(name, Text) for name in ("source", "state")),
    required("reply", Text),  # the state that the last import gave them
    required("invited_by", Text),
    required("site", Text),  # what their link starts with
    required("is_imported", Boolean),
    optional("invited_at", Timestamp),
)


def _of_prospect() -> sa.ForeignKeyConstraint:
    columns = ["conference_id", "prospect"]
    return sa.ForeignKeyConstraint(columns, list(prospects.primary_key), ondelete="CASCADE")


# They move to `publications` when the prospect accepts.
prospect_publications = Table(
    "prospect_publications",
    metadata,
    *(key(name) for name in ("conference_id", "prospect", "key")),
    required("document", Id),
    *(required(name, Text) for name in ("title", "abstract")),
    required("authors", JSON),
    optional("year", Integer),
    optional("pdf", Id),
    _of_prospect(),
)

prospect_links = Table(
    "prospect_links",
    metadata,
    key("digest"),
    *(required(name, Id) for name in ("conference_id", "prospect")),
    _of_prospect(),
    sa.Index(None, "conference_id", "prospect"),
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


def _refers_to(column: str, parent: Table) -> sa.ForeignKeyConstraint:
    """Returns a foreign key to a paper or reviewer of the same conference, deleted in cascade."""
    targets = [parent.c.conference_id, parent.c.id]
    return sa.ForeignKeyConstraint(["conference_id", column], targets, ondelete="CASCADE")


def _pairs(name: str, *columns: sa.Column[Any]) -> Table:
    """Defines a table with at most one row for each paper and reviewer."""
    return Table(
        name,
        metadata,
        key("conference_id"),
        key("paper"),
        key("reviewer"),
        *columns,
        _refers_to("paper", papers),
        _refers_to("reviewer", reviewers),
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
    _refers_to("first", reviewers),
    _refers_to("second", reviewers),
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
    _refers_to("paper", papers),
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


# The conflicts that the records imply: see `records/found_conflicts.py`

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


# The checks of submissions and reviews

# Each service's last pass of checks: see `records/check_passes.py`.
check_passes = Table(
    "check_passes",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("service"),
    required("versions", JSON),  # of the records that it read
    required("notices", JSON),
    required("memo", JSON),
    required("checked", Integer),
    required("seconds", Double),
)


def _erased_with(parent: Table, *columns: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(columns, list(parent.primary_key), ondelete="CASCADE")


# A finding quotes papers and reviews, so it is erased with any of them.
findings = Table(
    "findings",
    metadata,
    key("conference_id"),
    key("id"),
    required("check_name", Id),
    required("paper", Id),
    optional("reviewer", Id),
    optional("pdf", Id),  # the paper's PDF when it was checked
    *(optional(name, Id) for name in ("other_conference", "other_paper", "other_reviewer")),
    required("priority", Integer),  # The lowest comes first.
    *(required(name, Text) for name in ("strength", "evidence", "text", "other_text")),
    optional("page", Integer),
    required("boxes", JSON),
    required("phrases", JSON),
    _erased_with(papers, "conference_id", "paper"),
    _erased_with(reviews, "conference_id", "paper", "reviewer"),
    _erased_with(papers, "other_conference", "other_paper"),
    _erased_with(reviews, "other_conference", "other_paper", "other_reviewer"),
    sa.Index(None, "conference_id", "paper", "reviewer"),
    sa.Index(None, "other_conference", "other_paper", "other_reviewer"),
)

# What a chair did about a finding. It outlasts the finding's row, which each pass writes afresh.
settlements = Table(
    "settlements",
    metadata,
    key("conference_id"),
    key("finding"),
    required("paper", Id),
    *(required(name, Text) for name in ("state", "note", "author")),
    _refers_to("paper", papers),
)


# Results. A run has the id of the job that made it, and never changes

runs = Table(
    "runs",
    metadata,
    owner("id", "jobs", key=True),
    owner("conference_id", "conferences"),
    required("kind", Text),
    required("summary", JSON),
    required("blobs", JSON),
    required("created_at", Timestamp),
    optional("base_id", Id),  # a revision's base run, whose rows it inherits unless it has its own
    required("basis", JSON, server_default="{}"),
    required("notices", JSON, server_default="[]"),
)

# The ids of the groups of notices that a chair has acknowledged.
acknowledgements = Table(
    "acknowledgements",
    metadata,
    owner("conference_id", "conferences", key=True),
    key("notice"),
    required("hidden", JSON),  # the papers hidden from whoever acknowledged it
)

assignment_pairs = Table(
    "assignment_pairs",
    metadata,
    owner("run_id", "runs", key=True),
    sa.Column("position", Integer, primary_key=True),
    required("paper", Id),
    required("reviewer", Id),
    required("score", Double),
    required("role", Text),
    required("kept", Boolean),
    required("parts", JSON),
    optional("panel", Integer),  # in a revision: where its paper stands among the base's pairs
    sa.Index(None, "run_id", "paper"),
)

# The papers whose pairs a revision stores itself, even if it leaves them with none.
revised_panels = Table("revised_panels", metadata, owner("run_id", "runs", key=True), key("paper"))

current_assignments = Table(
    "current_assignments",
    metadata,
    owner("conference_id", "conferences", key=True),
    owner("run_id", "runs"),
)

paper_decisions = Table(
    "paper_decisions",
    metadata,
    owner("run_id", "runs", key=True),
    sa.Column("rank", Integer, primary_key=True),
    required("paper", Id),
    required("decision", Text),
    required("discuss", Boolean),
    required("reasons", JSON),
    *numbers("score_index", "calibrated_index", "quality", "accept_probability"),
    *numbers("quality_low", "quality_high", "change_probability"),
    required("track", Text),
    optional("review_score", Double),
    optional("meta_score", Double),
    required("reviews", Integer),
    required("nominations", Integer),
    optional("agenda", Integer),
    optional("override", Text),
    optional("tier", Text),
    optional("next_step", Text),
)

calibrated_reviews = Table(
    "calibrated_reviews",
    metadata,
    owner("run_id", "runs", key=True),
    key("paper"),
    key("role"),
    key("reviewer"),
    *numbers("score", "confidence", "dequantized", "calibrated"),
)

reviewer_biases = Table(
    "reviewer_biases",
    metadata,
    owner("run_id", "runs", key=True),
    key("role"),
    key("reviewer"),
    required("reviews", Integer),
    *numbers("bias", "bias_low", "bias_high"),
)


# Drafts, the outbox and its log: see `records/outbox.py`. A letter about an account has no
# conference, and it and a test copy have no run.
letters = Table(
    "letters",
    metadata,
    key("id"),
    owner("organisation_id", "organisations"),
    owner("conference_id", "conferences", optional=True),
    owner("run_id", "runs", optional=True),
    *(required(name, Text) for name in ("kind", "email", "name", "sender_name", "reply_to")),
    required("subject", Text),
    required("body", Text),
    required("link", Text),  # where the letter's personal link leads, without its secret
    required("basis", Text),  # a digest of what was true of the recipient when it was drafted
    required("key", Text),  # Of the letters with one key, only one is sent.
    required("state", Text),
    required("outcome", Text),
    required("facts", JSON),  # by paper: what it tells
    required("attempts", Integer),
    required("due_at", Timestamp),
    required("changed_at", Timestamp),
    sa.Index(None, "state", "due_at", "id"),
)


# Jobs, their events, and the processes that answer queries

jobs = Table(
    "jobs",
    metadata,
    key("id"),
    owner("organisation_id", "organisations"),
    owner("conference_id", "conferences"),
    owner("parent_id", "jobs", optional=True),
    required("kind", Text),
    required("service", Text),
    required("request", JSON),
    required("state", Text),
    required("background", Boolean, default=False),  # Nobody waits for it, so it yields to others.
    required("attempt", Integer, default=0),  # Raised by every claim: the fencing token.
    required("failures", Integer, default=0),
    required("progress", Double, default=0),
    required("progress_after_wait", Double, default=0),
    required("parts", Integer, default=0),  # how many jobs it last waited for
    required("parts_left", Integer, default=0),
    required("step", Text, default=""),
    optional("error", JSON(none_as_null=True)),
    required("created_at", Timestamp),
    required("due_at", Timestamp),
    required("announce_at", Timestamp),
    required("announcements", Integer),  # how often it was due for announcing since it was queued
    required("requested_by", Text, default=""),  # a key or an account
    optional("started_at", Timestamp),
    optional("claimed_at", Timestamp),
    optional("lease_until", Timestamp),
    optional("finished_at", Timestamp),
    required("name", Text, server_default=""),  # what the console calls it, and its run
    sa.Index("jobs_queue_ix", "state", "service", "organisation_id", "background", "id"),
    sa.Index(None, "organisation_id", "service", "claimed_at"),
)

job_waits = Table(
    "job_waits",
    metadata,
    owner("awaited_id", "jobs", key=True),
    owner("job_id", "jobs", key=True),
    required("must_succeed", Boolean),
    sa.Index(None, "job_id"),
)

# Events that are committed but not yet confirmed by the broker.
outbox = Table(
    "outbox",
    metadata,
    key("id"),
    required("type", Text),
    required("job_id", Id),
    required("conference_id", Id),
    required("announce_at", Timestamp),
)

# The processes that answer the gateway's queries, and the secret that each expects.
instances = Table(
    "instances",
    metadata,
    key("id"),
    required("service", Text),
    required("url", Text),
    required("secret", Text),
    required("seen_at", Timestamp),
)
