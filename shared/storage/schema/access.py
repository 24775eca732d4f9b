"""Organisations, and access to them: keys, accounts, the audit log and webhooks."""

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Integer, Table, Text

from peerage.shared.storage.database import Timestamp
from peerage.shared.storage.schema.columns import Id, key, metadata, optional, owner, required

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
