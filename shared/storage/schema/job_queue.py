"""Jobs, their events, and the processes that answer queries."""

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Double, Integer, Table, Text

from peerage.shared.storage.database import Timestamp
from peerage.shared.storage.schema.columns import Id, key, metadata, optional, owner, required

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

# When each site may next be asked, by any job. A row is deleted once its time has passed.
site_paces = Table("site_paces", metadata, key("site"), required("next_at", Timestamp))
