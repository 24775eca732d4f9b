"""The settings for reading a conference's files, and for finding conflicts of interest."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from peerage.shared.api.sections import Section
from peerage.shared.domain.conflicts.evidence import Policy
from peerage.shared.domain.fields import Text, keyword
from peerage.shared.domain.statuses import PaperStatus

TableName = Literal[
    "papers",
    "reviewers",
    "area_chairs",
    "bids",
    "expertise",
    "conflicts",
    "cleared",
    "apart",
    "assigned",
    "declines",
    "proposed",
    "extensions",
    "scores",
    "reviews",
    "meta_reviews",
    "overrides",
]


class StatusSettings(Section):
    """What the chair's own words for a paper's status mean."""

    model_config = ConfigDict(extra="allow")

    __pydantic_extra__: dict[str, Annotated[PaperStatus, BeforeValidator(keyword)]]


class TableLayout(Section):
    """What the chair has said of one file."""

    table: Annotated[TableName, BeforeValidator(keyword)]
    columns: dict[Text, Text] = Field(
        {},
        max_length=100,
        description="The column that each heading means. Without headings, `column 1` and so on.",
    )


class TableSettings(Section):
    """What the files hold that neither their names nor their headings tell, by file name.

    A null takes back what was said of a file.
    """

    model_config = ConfigDict(extra="allow")

    __pydantic_extra__: dict[str, TableLayout | None]


class ConflictSettings(Section):
    coauthor_years: int = Field(
        4,
        ge=0,
        le=1000,
        description="How many years back co-authorship is a conflict. 0 turns the check off.",
    )
    year: int | None = Field(
        None,
        ge=1900,
        le=3000,
        description="The year that `coauthor_years` counts back from. By default, the year in "
        "which the conference was made.",
    )
    suspected: Policy = Field(
        "avoid",
        description="A pair with a suspected conflict is assigned only if necessary (`avoid`), "
        "never (`block`), or freely but with a warning (`warn`).",
    )
