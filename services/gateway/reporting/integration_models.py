"""Webhooks and the audit log."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, HttpUrl

from peerage.shared.api.base import IN_PARTS, example, read_only
from peerage.shared.api.jobs import EVENTS
from peerage.shared.api.records import Record
from peerage.shared.domain.fields import Id
from peerage.shared.errors import shown


def _known_event(event: str) -> str:
    if event not in EVENTS:
        raise ValueError(f"got {shown(event)}: should be one of {', '.join(EVENTS)}")
    return event


EventType = Annotated[
    str, AfterValidator(_known_event), Field(json_schema_extra={"enum": [*EVENTS]})
]


class NewWebhook(Record):
    model_config = example(url="https://platform.example/hooks", events=["assignment.completed"])

    url: HttpUrl
    events: Annotated[list[EventType], IN_PARTS] = Field([], description="By default all.")
    conference_id: Id | None = Field(None, description="By default all that the key reaches.")
    id: str | None = read_only()
    created_at: datetime | None = read_only()
    secret: str | None = read_only()
    suspended: bool | None = read_only()


class Webhook(BaseModel):
    id: str
    url: str
    events: list[str]
    conference_id: str | None
    created_at: datetime
    suspended: bool = Field(False, description="Its maker was removed, so it is not called.")
    secret: str | None = Field(
        None, description="To verify signatures with. It is shown only once."
    )


class Delivery(BaseModel):
    id: str = Field(description="Sent as `webhook-id`.")
    type: str
    job_id: str
    state: Literal["pending", "delivered", "failed"]
    attempts: int
    outcome: str = Field(description="Of the last attempt.", examples=["answered 503"])


class AuditEntry(BaseModel):
    id: str
    created_at: datetime
    actor: str = Field(description="A key's id, or the address of someone on the console.")
    action: str = Field(examples=["save_bids"])
    target: str = Field(description="The path that it was done to, or that of the job it started.")
    conference_id: str | None
    request_id: str
