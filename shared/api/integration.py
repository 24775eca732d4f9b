"""The API's models of webhooks and of the audit log."""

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
    events: Annotated[list[EventType], IN_PARTS] = Field([], description="By default, all events.")
    conference_id: Id | None = Field(None, description="By default, all the key's conferences.")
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
    suspended: bool = Field(False, description="Its creator was removed, so it is not called.")
    secret: str | None = Field(
        None, description="The key for verifying signatures. It is shown only once."
    )


class Delivery(BaseModel):
    id: str = Field(description="Sent as `webhook-id`.")
    type: str
    job_id: str
    state: Literal["pending", "delivered", "failed"]
    attempts: int
    outcome: str = Field(description="How the last attempt ended.", examples=["answered 503"])


class AuditEntry(BaseModel):
    id: str
    created_at: datetime
    actor: str = Field(description="An API key's id, or a console user's e-mail address.")
    action: str = Field(examples=["save_bids"])
    target: str = Field(
        description="The path that was acted on, or the path of the job that began."
    )
    conference_id: str | None
    request_id: str
