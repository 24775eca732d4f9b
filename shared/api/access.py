"""Accounts, invitations and API keys."""

from datetime import datetime

from pydantic import BaseModel, Field

from peerage.shared.api.base import example
from peerage.shared.api.records import Record
from peerage.shared.domain.fields import Address, Id, Text

_SHOWN_ONCE = "It is shown only in the reply that creates it."


class Account(BaseModel):
    id: str
    email: str
    name: str
    organizer: bool


class NewInvitation(Record):
    model_config = example(email="co-chair@example.org", organizer=True)

    email: Address = Field(description="If it has an account, the link resets the password.")
    organizer: bool = False


class Invitation(BaseModel):
    email: str
    organizer: bool
    link: str | None = Field(None, description=f"{_SHOWN_ONCE} Null if it went by mail.")


class OpenInvitation(Invitation):
    expires_at: datetime


class Invitations(BaseModel):
    items: list[Invitation]


class NewOwner(Record):
    model_config = example(email="co-chair@example.org")

    email: Address = Field(description="That of another organizer's account.")


class NewApiKey(Record):
    model_config = example(name="Our submission site", read_only=True)

    name: Text = Field("", description="What the key is for.")
    conference_id: Id | None = Field(None, description="The only conference that it reaches.")
    read_only: bool = False
    manages_accounts: bool = Field(False, description="It may invite people, and make keys.")


class ApiKey(BaseModel):
    id: str
    name: str
    conference_id: str | None
    read_only: bool
    manages_accounts: bool
    made_by: str | None = Field(description="An organizer's address. Null for the operator.")
    created_at: datetime
    secret: str | None = Field(None, description=_SHOWN_ONCE)
