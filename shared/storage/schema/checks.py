"""The checks of submissions and reviews, and their findings."""

import sqlalchemy as sa
from sqlalchemy import JSON, Double, Integer, Table, Text

from peerage.shared.storage.schema.columns import (
    Id,
    key,
    metadata,
    optional,
    owner,
    refers_to,
    required,
)
from peerage.shared.storage.schema.pairs import reviews
from peerage.shared.storage.schema.records import papers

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
    refers_to("paper", papers),
)
