"""Edits of single records, and what undoes them."""

from typing import Any

from pydantic import Field

from peerage.shared.api.base import example
from peerage.shared.api.findings import Settlement
from peerage.shared.api.notices import WithNotices
from peerage.shared.api.records import Record
from peerage.shared.api.resources import Job
from peerage.shared.domain.fields import Id, Text


class Edit(Record):
    """A change to one paper, one committee member, or one pair such as a bid."""

    kind: Text = Field(description="Such as `papers`, `reviewers`, `bids` or `meta_reviews`.")
    key: dict[str, Text] = Field(description="An `id`, or a `paper` and a `reviewer`.")
    values: dict[str, Any] | None = Field(description="The fields to set. Null deletes the record.")
    seen: dict[str, str] | None = Field(
        {},
        description="Null adds a record, which must not exist yet. In an `undo`, the server puts "
        "here the fingerprints of the fields that must not have changed since.",
    )


class Edits(Record):
    model_config = example(edits=[{"kind": "papers", "key": {"id": "7"}, "values": {"track": "A"}}])

    edits: list[Edit] = Field(max_length=10_000)


class Undo(Record):
    """What takes a change back: the opposite edits, and a return to the earlier assignment."""

    model_config = example(
        made="job_0664a1b2c3d4e5f60718293b", earlier="job_0664a1b2c3d4e5f60718293a"
    )

    edits: list[Edit] = Field([], max_length=10_000)
    settlements: list[Settlement] = Field([], max_length=10_000)
    made: Id | None = Field(None, description="The run to undo, which must still be current.")
    earlier: Id | None = Field(None, description="The assignment run to go back to.")


class SavedEdits(WithNotices):
    undo: Undo = Field(description="Post it to `undo` to take the edits back.")


class Settled(SavedEdits):
    count: int = Field(description="How many findings have another state now.")
    refill: Job | None = Field(description="The job that replaces the reviews set aside, if any.")
