"""What a conference is made of. A record is a row of a file, or an object in a request."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from peerage.shared.api.base import IfCurrent, example, read_only
from peerage.shared.domain import scales
from peerage.shared.domain.deadlines import Deadline
from peerage.shared.domain.fields import Address, Addresses, Count, Id, Number, Text, Texts, keyword
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import load_contradiction
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.domain.statuses import ACTIVE, PaperStatus, meaning_of

_DISPLAY_NAME = re.compile(r"([^;<>@\n]{3,100}?)(?:<|\((?=[^\s()@]+@))")
_ROLES = {
    **dict.fromkeys(("pc", "pc_member", "tpc_member", "committee_member", "member"), "reviewer"),
    **dict.fromkeys(("program_committee", "programme_committee", "referee"), "reviewer"),
    **dict.fromkeys(("meta_reviewer", "metareviewer", "ac", "areachair"), "area_chair"),
    **dict.fromkeys(("spc", "spc_member", "senior_pc", "senior_pc_member"), "area_chair"),
    **dict.fromkeys(("senior_meta_reviewer", "senior_metareviewer", "senior_ac", "sac"), SENIOR),
}


def _status(value: Any) -> Any:
    """Maps a platform's status to peerage's. `RecordBatch` later refuses an unknown status."""
    return (meaning_of(value) or ACTIVE) if isinstance(value, str) else value


def _role(value: Any) -> Any:
    """Maps a platform's name for a role to peerage's."""
    return _ROLES.get(keyword(value), keyword(value)) if isinstance(value, str) else value


Status = Annotated[PaperStatus, BeforeValidator(_status)]
Role = Annotated[Literal["reviewer", "area_chair", "senior_area_chair"], BeforeValidator(_role)]
Tier = Annotated[Id, BeforeValidator(keyword)]
# The roles that are matched to papers. A paper gets its senior area chair through its area chair.
ROLES: tuple[Role, ...] = ("reviewer", "area_chair")
_BY_RANK = (*ROLES, SENIOR)
# An answer in a review, as given. It is checked later, against the conference's form.
Given = Annotated[Number | Text, Field(union_mode="left_to_right")]


def highest_role(*roles: str) -> str:
    """Returns the role that somebody has who is listed in several."""
    return max(roles, key=_BY_RANK.index)


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Paper(Record):
    model_config = example(
        id="7", title="Moss Graphs", authors=["author@example.org"], subjects=["Graphs", "Theory"]
    )

    id: Id
    title: Text = Field("", description="If empty, it is read from the PDF.")
    abstract: Text = Field("", description="If empty, it is read from the PDF.")
    keywords: Text = Field("", description="Free text, which is scored with the abstract.")
    authors: Addresses = Field([], description="The authors' e-mail addresses.")
    author_names: Texts = Field([], description="Used to find co-authorship conflicts.")
    institutions: Texts = Field([], description="The institutions that the authors declared.")
    domains: Texts = Field([], description="The e-mail domains that the authors declared.")
    subjects: Texts = Field([], description="The first is the primary subject.")
    number: Text = Field("", description="The number by which OpenReview takes its decision.")
    track: Text = ""
    reviewers_needed: Count | None = Field(None, description="Overrides `reviewers_per_paper`.")
    status: Status = Field("active", description="Withdrawn and desk-rejected papers take no part.")
    decided_as: Text = Field("", description="The decision recorded on the platform.")
    pages: int | None = read_only()
    status_as_written: SkipJsonSchema[str | None] = Field(None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _keep_status_as_written(cls, given: Any) -> Any:
        """Keeps the status as typed, since the `statuses` setting may give it another meaning."""
        if isinstance(given, dict) and isinstance(given.get("status"), str):
            return given | {"status_as_written": given["status"]}
        return given

    @model_validator(mode="before")
    @classmethod
    def _keep_display_names(cls, given: Any) -> Any:
        """Takes `author_names`, unless given, from authors written as "Name <address>"."""
        authors = given.get("authors") if isinstance(given, dict) else None
        text = ";".join(map(str, authors)) if isinstance(authors, list) else str(authors)
        names = _DISPLAY_NAME.findall(text) if "<" in text or "(" in text else []
        if not names or given.get("author_names"):
            return given
        return given | {"author_names": [name.rpartition("),")[2].strip(' ,"') for name in names]}


class Reviewer(Record):
    model_config = example(id="r1", email="r1@example.org", subjects=["Graphs"], max_load=4)

    id: Id
    name: Text = ""
    email: Address = ""
    aliases: Addresses = Field([], description="Other e-mail addresses.")
    role: Role = "reviewer"
    groups: Texts = []
    subjects: Texts = Field([], description="The first is the primary subject.")
    tracks: Texts = Field([], description="The tracks they review for. Empty means all.")
    institution: Text = ""
    domains: Texts = []
    region: Text = ""
    links: Texts = Field([], description="URLs of pages that list their publications.")
    min_load: Count | None = None
    max_load: Count | None = Field(
        None,
        description="The most papers they take. For a senior area chair, the most area chairs.",
    )
    dropped_out: bool = Field(False, description="They get no papers. Their written reviews stay.")
    publications: int | None = read_only()
    collaborators: Texts = Field(
        [], description="Names, addresses or institutions that they are in conflict with."
    )
    senior_area_chair: Text = Field(
        "",
        description="An area chair's senior, by id, address or name. If empty, matching chooses.",
    )
    due: Deadline = Field("", description="An extension for all their reviews or meta-reviews.")

    @model_validator(mode="after")
    def _loads_agree(self) -> Self:
        if contradiction := load_contradiction(self.min_load, self.max_load):
            raise ValueError(contradiction)
        return self


class Publication(Record):
    """An entry in a reviewer's archive."""

    model_config = example(reviewer="r1", title="Moss Kernels", abstract="We study moss.")

    reviewer: Id
    id: Id | None = Field(None, description="Your own id for it.")
    title: Text = ""
    abstract: Text = ""
    year: Annotated[int, Field(ge=0, le=9999)] | None = None
    authors: Texts = []
    excluded: bool = Field(False, description="It stays in the archive, but scoring ignores it.")
    key: str | None = Field(
        None,
        exclude=True,
        description="To edit a stored publication, the `key` that a reply gave it.",
    )


class Pair(Record):
    """A paper and a reviewer."""

    model_config = example(paper="7", reviewer="r1")

    paper: Id
    reviewer: Id


class Couple(Record):
    """Two reviewers, in any order, who never review the same paper or each other's papers."""

    model_config = example(first="r1", second="r2")

    first: Id
    second: Id


class Bid(Pair):
    model_config = example(paper="7", reviewer="r1", bid="eager")

    bid: Annotated[ScaleValue, AfterValidator(scales.BIDS.check)] = Field(
        description="A platform's label, such as `eager`, or a number from 0 to 1."
    )


class Expertise(Pair):
    model_config = example(paper="7", reviewer="r1", expertise=4)

    expertise: Number = Field(description="Self-assessed, on any numeric scale.")


class Conflict(Pair):
    model_config = example(paper="7", reviewer="r2", reason="advisor")

    reason: Text = ""


class Extension(Pair):
    """A later due date for one seat. A seat that is given shortly before the deadline gets one."""

    model_config = example(paper="7", reviewer="r2", due="2027-03-08")

    due: Deadline = Field(min_length=1, description="Without a time zone, anywhere on earth.")


class Decline(Pair):
    """The reviewer will not take this paper."""

    model_config = example(paper="7", reviewer="r2", reason="outside my field")

    reason: Text = ""
    set_aside: bool = Field(False, description="A review that they have written does not count.")


class Review(Pair):
    """A plain `score`, or answers on IJCNN's form or the conference's own, as labels or numbers."""

    model_config = example(paper="7", reviewer="r1", recommendation="weak accept", novelty="good")

    score: Given | None = None
    recommendation: Given | None = None
    relevance: Given | None = None
    technical: Given | None = None
    novelty: Given | None = None
    presentation: Given | None = None
    award: Given | None = None
    answers: dict[Id, Given] = Field({}, description="Answers to the form's other questions.")
    confidence: Given | None = None
    text: Text = ""
    earlier: dict[Id, Given] = Field(
        {},
        description="By question: the first answer, where it has changed since, as after a "
        "rebuttal. An import that changes an answer fills this in.",
        examples=[{"score": 3}],
    )
    # An old copy of the review, which tells a stored one only what it said at first.
    is_snapshot: SkipJsonSchema[bool] = Field(False, exclude=True)


class MetaReview(Pair):
    model_config = example(paper="7", reviewer="ac1", recommendation="accept")

    recommendation: Given


class Override(Record):
    """A chair's decision on a paper, which replaces the computed decision."""

    model_config = example(paper="7", decision="accept", note="Agreed in discussion", author="PC")

    paper: Id
    decision: Annotated[Literal["accept", "reject"], BeforeValidator(keyword)]
    note: Text = Field(min_length=1)
    author: Id
    tier: Tier | None = Field(
        None, description="An accepted paper's tier. By default it follows from the rank."
    )
    created_at: datetime | None = read_only()
    if_current: IfCurrent = Field(None, exclude=True)  # Checked on arrival, and never stored.

    @model_validator(mode="after")
    def _is_accepted_if_in_a_tier(self) -> Self:
        if self.tier and self.decision != "accept":
            raise ValueError(
                "only an accepted paper has a tier: remove the tier, or accept the paper"
            )
        return self
