"""The settings for due dates, for the meeting, and for the letters that a conference writes."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from peerage.shared.api.sections import Section, between_commas
from peerage.shared.domain import letter_templates
from peerage.shared.domain.addresses import is_address
from peerage.shared.domain.deadlines import Deadline
from peerage.shared.domain.fields import Address, Id, Text
from peerage.shared.domain.letter_templates import LetterKind
from peerage.shared.errors import shown

_DEADLINE = "A date, perhaps with a time and a zone. Without a zone, it is anywhere on earth."

DaysFromDeadline = Annotated[int, Field(ge=-365, le=365)]


class DateSettings(Section):
    reviews_due: Deadline = Field("", description=_DEADLINE, examples=["2027-03-01"])
    meta_reviews_due: Deadline = Field("", examples=["2027-03-20 17:00 Europe/Berlin"])
    rebuttal_starts: Deadline = ""
    late_seat_days: int = Field(
        7, ge=0, le=365, description="The least time for a seat that a swap or a refill gives."
    )


class MeetingSettings(Section):
    agenda_length: int = Field(
        20, ge=0, le=100_000, description="How many papers to discuss, but at least the undecided."
    )


class LetterTemplate(Section):
    """A letter's text, in Jinja's language. A part that is empty is the default one."""

    subject: Text = Field("", max_length=1000)
    body: Text = Field("", max_length=50_000)


class LetterSettings(Section):
    reply_to: Address = Field("", description="Where replies to the letters go.")
    platform_url: Text = Field("", max_length=1000, description="Where people read the papers.")
    review_fields: Annotated[list[Id], BeforeValidator(between_commas)] = Field(
        [],
        description="The parts of a review that its authors get: `text`, a question such as "
        "`score`, or the name of a field of the platform's form.",
    )
    reminder_days: Annotated[list[DaysFromDeadline], BeforeValidator(between_commas)] = Field(
        [],
        max_length=20,
        description="Sends reminders unasked, this many days after a due date. Negative is before.",
    )
    templates: dict[LetterKind, LetterTemplate] = Field({}, description="By kind of letter.")

    @field_validator("reply_to")
    @classmethod
    def _is_an_address(cls, address: str) -> str:
        if address and not is_address(address):
            raise ValueError(f"got {shown(address)}: should be one e-mail address")
        return address

    @model_validator(mode="after")
    def _templates_work(self) -> Self:
        for kind, template in self.templates.items():
            letter_templates.try_out(kind, template.subject, template.body)
        return self
