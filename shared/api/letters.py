"""Letters: what to draft, the drafts, and what has become of them."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, BaseModel, Field, model_validator

from peerage.shared.api.assignments import EarlierPair
from peerage.shared.api.base import IN_PARTS, example
from peerage.shared.api.records import Pair, Record
from peerage.shared.domain.fields import Id, Text
from peerage.shared.domain.letter_templates import LetterKind

LetterState = Literal["draft", "queued", "sending", "sent", "unsure", "failed", "outdated"]
Selection = Literal["late", "early_rejections", "desk_rejections"]

_KIND_OF_SELECTION = {
    "late": "reminder",
    "early_rejections": "decision",
    "desk_rejections": "decision",
}


class SentLetter(Record):
    """What an earlier letter has told its recipient."""

    id: Text
    kind: LetterKind
    email: Text
    facts: dict[Id, Text]
    changed_at: AwareDatetime


class LettersRequest(Record):
    model_config = example(kind="reminder", only="late")

    kind: LetterKind
    only: Selection | None = Field(
        None,
        description="Of reminders, `late`. Of decisions, `early_rejections`, or else "
        "`desk_rejections`, which otherwise go only to correct an acceptance.",
    )
    pairs: Annotated[list[EarlierPair] | None, IN_PARTS] = Field(
        None, description="The seats, in place of the current assignment's."
    )
    earlier_pairs: Annotated[list[Pair] | None, IN_PARTS] = Field(
        None, description="With `pairs`: the seats before the change."
    )
    sent_before: Annotated[list[SentLetter], IN_PARTS] = Field(
        [], description="The letters that another peerage store has sent, the oldest first."
    )

    @model_validator(mode="after")
    def _selection_fits(self) -> Self:
        if self.only and (kind := _KIND_OF_SELECTION[self.only]) != self.kind:
            raise ValueError(f"`only` {self.only} is for letters of the kind {kind}")
        return self


class MailingSummary(BaseModel):
    kind: LetterKind
    only: Selection | None = None
    letters: int = Field(description="How many were drafted: one for each recipient.")
    recipients: dict[str, int] = Field(
        description="How many of them go to whom.", examples=[{"reviewer": 120, "area_chair": 9}]
    )
    told_before: int = Field(description="How many people get none, as they have had it already.")
    is_scheduled: bool = Field(False, description="They were sent by `letters.reminder_days`.")


class Letter(BaseModel):
    id: str
    kind: str
    email: str
    name: str
    sender_name: str
    reply_to: str
    subject: str
    body: str
    facts: dict[str, str] = Field(description="By paper: the role or the decision that it tells.")
    state: LetterState = Field(
        description="`unsure`: sending broke off, so it may have arrived, and is not sent again."
    )
    outcome: str = Field(description="What the mail server said, or why it was not sent.")
    changed_at: datetime = Field(description="When it got its state.")


class Sending(Record):
    model_config = example()

    letters: list[Id] = Field(
        [],
        max_length=10_000,
        description="By default every draft. A letter that is `unsure` or `failed` is sent again "
        "only if it is named here.",
    )
    by_hand: bool = Field(False, description="Only record that you have sent them another way.")


class MailingStatus(BaseModel):
    states: dict[str, int] = Field(examples=[{"sent": 118, "queued": 10, "failed": 1}])
    can_send: bool = Field(description="Whether the deployment has a mail server.")
    problem: str = Field(description="Why the mail server takes no letter at present, if so.")
