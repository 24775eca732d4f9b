"""The kinds of record, each with the model that validates it and the table that stores it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pydantic.fields import FieldInfo
from sqlalchemy import Table

from peerage.shared.api import records
from peerage.shared.errors import Place
from peerage.shared.storage import schema

Key = tuple[str, ...]  # the ids that tell a record from the others of its kind

# How a decline's reason starts if a platform told of it, and not the chair.
ON_THE_PLATFORM = "On the platform: "

_NOUNS = {
    "papers": "record",
    "reviewers": "record",
    "expertise": "rating",
    "cleared": "clearance",
    "assigned": "pin",
    "proposed": "platform seat",
    "apart": "separation",
}


@dataclass(frozen=True)
class RecordKind:
    name: str
    model: type[records.Record]
    table: Table

    @cached_property
    def fields(self) -> dict[str, FieldInfo]:
        """Returns the fields that users set, without those that only the server does."""
        return {name: field for name, field in self.model.model_fields.items() if not field.exclude}

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """Returns the default of each field that is optional."""
        return {
            name: field.default for name, field in self.fields.items() if not field.is_required()
        }

    @cached_property
    def key(self) -> Key:
        """Returns the columns of a record's key."""
        return tuple(c.name for c in self.table.primary_key if c.name != "conference_id")

    @cached_property
    def key_nouns(self) -> Key:
        """Returns what each part of the key is the id of: "paper" or "reviewer"."""
        return tuple("paper" if "paper" in n or self is PAPERS else "reviewer" for n in self.key)

    @cached_property
    def value_fields(self) -> list[str]:
        return [name for name in self.fields if name not in self.key]

    @property
    def is_traced(self) -> bool:
        """Whether edits by hand are tracked, so that later imports respect them.

        Archives are not tracked, and the platform's seats are always as it last reported them.
        """
        return self not in (ARCHIVES, PROPOSED)

    @property
    def noun(self) -> str:
        """What a message calls one record, as in "the pin of r1 on paper 7"."""
        return _NOUNS.get(self.name) or self.name.removesuffix("s").replace("_", "-")

    def subjects(self, key: Key) -> dict[str, Any]:
        """Splits a record's key into the `papers` and `people` arguments of a notice."""
        ids = list(zip(self.key_nouns, key, strict=True))
        return {
            "papers": [name for noun, name in ids if noun == "paper"],
            "people": [name for noun, name in ids if noun == "reviewer"],
        }


class Entry(NamedTuple):
    """A validated incoming record, with its place in the input and only the given fields."""

    place: Place
    values: dict[str, Any]


PAPERS = RecordKind("papers", records.Paper, schema.papers)
REVIEWERS = RecordKind("reviewers", records.Reviewer, schema.reviewers)
ARCHIVES = RecordKind("archives", records.Publication, schema.publications)
BIDS = RecordKind("bids", records.Bid, schema.bids)
EXPERTISE = RecordKind("expertise", records.Expertise, schema.expertise)
CONFLICTS = RecordKind("conflicts", records.Conflict, schema.conflicts)
CLEARED = RecordKind("cleared", records.Pair, schema.cleared)
ASSIGNED = RecordKind("assigned", records.Pair, schema.assigned)
DECLINES = RecordKind("declines", records.Decline, schema.declines)
PROPOSED = RecordKind("proposed", records.Pair, schema.proposed)
EXTENSIONS = RecordKind("extensions", records.Extension, schema.extensions)
REVIEWS = RecordKind("reviews", records.Review, schema.reviews)
META_REVIEWS = RecordKind("meta_reviews", records.MetaReview, schema.meta_reviews)
APART = RecordKind("apart", records.Couple, schema.apart)
OVERRIDES = RecordKind("overrides", records.Override, schema.overrides)

PAIR_KINDS = (
    BIDS,
    EXPERTISE,
    CONFLICTS,
    CLEARED,
    ASSIGNED,
    DECLINES,
    PROPOSED,
    EXTENSIONS,
    REVIEWS,
    META_REVIEWS,
)


def given_values(record: records.Record) -> dict[str, Any]:
    """Returns the fields that a request set, in the form of `Entry.values`."""
    return {field: getattr(record, field) for field in record.model_fields_set}
