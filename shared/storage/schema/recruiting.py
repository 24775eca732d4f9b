"""Prospects, with their publications and their personal links."""

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Integer, Table, Text

from peerage.shared.storage.database import Timestamp
from peerage.shared.storage.schema.columns import Id, key, metadata, optional, owner, required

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
