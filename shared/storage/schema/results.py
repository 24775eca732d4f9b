"""Results and letters. A run has the id of the job that made it, and never changes."""

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Double, Integer, Table, Text

from peerage.shared.storage.database import Timestamp
from peerage.shared.storage.schema.columns import (
    Id,
    key,
    metadata,
    numbers,
    optional,
    owner,
    required,
)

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
