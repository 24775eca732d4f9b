"""The findings of the checks, and what a chair does about them."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from peerage.shared.api.base import ServiceQuery, example
from peerage.shared.api.extensions import CHECKS, CheckName
from peerage.shared.api.records import Record
from peerage.shared.api.settings.checks import CheckSettings
from peerage.shared.domain.fields import Id, Text
from peerage.shared.domain.findings import Box
from peerage.shared.notices import ExportNotice, Notice

Strength = Literal["strong", "weak"]
FindingState = Literal["open", "dismissed", "desk_rejected", "set_aside", "withdrawn"]
Outcome = Literal["open", "dismissed", "desk_rejected", "set_aside"]  # what a chair can choose


class Finding(BaseModel):
    """What a check has noticed about a submission or a review."""

    id: str = Field(description="The same for as long as the evidence is the same.")
    paper: str
    reviewer: str | None = Field(description="The writer, if it is about a review.")
    check: str = Field(examples=["length"])
    strength: Strength
    page: int | None = Field(description="If it has a page, it has a `picture.png`.")
    evidence: str = Field(examples=["The main text runs to page 11; the limit is 9."])
    other_paper: str | None
    other_reviewer: str | None
    other_conference: str | None = Field(description="Null if `other_paper` is in this one.")
    text: str = Field(description="The passage that it is about, if it is about a text.")
    other_text: str = Field(description="What `text` is to be compared with.")
    state: FindingState
    note: str = Field(description="The note of whoever settled it.")
    author: str = Field(description="Who settled it.")


def open_findings(strong: Iterable[Finding]) -> list[Notice]:
    """Returns the notices that show strong findings to whoever is about to export or push."""
    return [
        ExportNotice.FINDINGS_OPEN(
            each.paper,
            each.reviewer or "",
            papers=[each.other_paper] if each.other_paper and not each.other_conference else [],
            title=CHECKS[each.check].title.lower(),
        )
        for each in strong
    ]


class FindingCounts(BaseModel):
    strong: int = 0
    weak: int = 0


class CheckSummary(BaseModel):
    settings: CheckSettings
    pdfs: int = Field(description="How many PDFs were checked.")
    abstracts: int
    reviews: int
    open: dict[str, FindingCounts] = Field(description="By check, when the run was made.")


class Settlement(Record):
    """What a chair has done about one finding."""

    finding: Id
    state: Outcome
    note: Text = ""
    author: Text = ""


class Settle(Record):
    """Settles some findings by id, or else all open findings of one check."""

    model_config = example(findings=["f92c41d07a6b3e58"], state="dismissed")

    state: Outcome = Field(
        description="`desk_rejected` rejects the paper, and needs a note. `set_aside` stops the "
        "review from counting, and refills its seat. `open` takes any of these back."
    )
    findings: list[Id] = Field([], max_length=10_000)
    check: CheckName | None = None
    strength: Strength | None = Field(None, description="With `check`: only these.")
    note: Text = ""


class PagePicture(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    png: bytes


class PagePictureQuery(ServiceQuery[PagePicture]):
    """Asks for a picture of one page of a stored PDF, with some places and phrases marked."""

    service = "ingest"

    pdf: str  # the blob
    page: int  # counted from 1
    boxes: list[Box]
    phrases: list[str]
