"""Models of conferences, imports, harvests, exports, jobs and paged lists."""

from datetime import datetime
from typing import Annotated, Generic, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, Field, model_validator

from peerage.shared.api.base import IN_PARTS, example, read_only
from peerage.shared.api.extensions import Platform as Platform
from peerage.shared.api.jobs import Kind
from peerage.shared.api.notices import WithNotices
from peerage.shared.api.problems import Problem
from peerage.shared.api.records import Pair, Paper, Publication, Record, Reviewer, Role
from peerage.shared.api.settings import Settings
from peerage.shared.domain.fields import Encoding, Id, Text
from peerage.shared.errors import UntoldTable, shown

Item = TypeVar("Item", bound=BaseModel)

LONGEST_JOB_NAME = 200
JobState = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = Field(description="The next page's `cursor`. Null on the last page.")


class NewConference(Record):
    model_config = example(name="Moss 2027", settings={"matching": {"reviewers_per_paper": 4}})

    name: Id
    settings: Settings = Settings()
    id: str | None = read_only()
    created_at: datetime | None = read_only()


class ConferenceChange(Record):
    """A change to a conference. Fields and settings that are left out keep their values."""

    model_config = example(settings={"decisions": {"acceptance_rate": 0.25}})

    name: Id | None = None
    settings: Settings = Settings()
    id: str | None = read_only()
    created_at: datetime | None = read_only()


class Conference(BaseModel):
    id: str = Field(examples=["conf_0664a1b2c3d4e5f60718293a"])
    name: str = Field(examples=["Moss 2027"])
    settings: Settings
    created_at: datetime


class Inventory(BaseModel):
    """What a conference holds, and so which stages it is ready for."""

    counts: dict[str, int] = Field(examples=[{"papers": 120, "reviewers": 150, "reviews": 0}])
    signals: list[str] = Field(
        description="The names of uploaded scores. Scores named `text` replace scoring.",
        examples=[["suggestions"]],
    )
    stages: list[Literal["scoring", "matching", "decisions"]]
    can_be_checked: bool = Field(False, description="It has PDFs, authors or texts to check.")


class StoredPaper(Paper):
    pages: int | None = Field(description="The page count of its PDF, if it has one.")


class StoredReviewer(Reviewer):
    publications: int

    @model_validator(mode="after")
    def _loads_agree(self) -> Self:
        """Skips the check for requests: stored loads may contradict, and must still be readable."""
        return self


class StoredPublication(Publication):
    key: str = Field(description="Identifies it within the archive, by its content.")


class Changes(BaseModel):
    added: int = Field(0, examples=[120])
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    details: list[str] = Field(
        [], description="The first changed records, each with its changed fields."
    )


class Written(BaseModel):
    changes: dict[str, Changes] = Field(description="What changed, by kind of record.")


class Saved(Written, WithNotices):
    """What a request changed."""


class FileOptions(BaseModel):
    encoding: Encoding | None = Field(
        None,
        description="The encoding of text files that are not Unicode. By default it is detected.",
        examples=["cp1250"],
    )


def _mapping(text: str) -> str:
    if not text.rpartition("=")[0].strip():
        raise ValueError(f"got {shown(text)}: should be HEADING=COLUMN, as in 'Paper no=paper'")
    return text


class ImportOptions(FileOptions):
    model_config = example(column=["Paper no=paper"])

    column: list[Annotated[Text, AfterValidator(_mapping)]] = Field(
        [],
        max_length=100,
        description="HEADING=COLUMN reads a heading as that column. HEADING= ignores it.",
        examples=[["Paper no=paper"]],
    )
    dry_run: bool = Field(False, description="Check everything and report, but change nothing.")
    replace: bool = Field(
        False,
        description="For each kind of pair in the files, remove the stored pairs that they lack.",
    )
    sync: bool = Field(
        False,
        description="Each uploaded table replaces the stored table, papers and reviewers too.",
    )
    prepare: bool = Field(True, description="Count words and embed new documents afterwards.")
    check: bool = Field(True, description="Check new submissions and reviews afterwards.")

    @property
    def mapping(self) -> dict[str, str]:
        """The column that each heading means."""
        parts = (each.rpartition("=") for each in self.column)
        return {heading: name for heading, _, name in parts}


class Difference(BaseModel):
    """A record that is added or removed, or one value of a record that changes."""

    kind: str = Field(description="The kind of record, or `settings`.", examples=["papers"])
    change: Literal["added", "removed", "changed"]
    paper: str = ""
    reviewer: str = ""
    field: str = Field(
        "",
        description="The changed field. For a publication, it starts with the title.",
        examples=["status"],
    )
    old: str = Field("", examples=["withdrawn"])
    new: str = Field("", examples=["active"])


class Imported(Written):
    dry_run: bool
    recognised: dict[str, list[str]] = Field(
        description="By format: the first files that were recognised."
    )
    file_counts: dict[str, int] = Field({}, description="How many files each format has.")
    unrecognised: list[str]
    untold: list[UntoldTable] = Field([], description="The tables among the unrecognised files.")
    columns: dict[str, dict[str, str]] = Field(
        {}, description="By table: the column that each heading was read as. Empty if unused."
    )
    differences: list[Difference] = Field(
        [],
        description="The first differences of each kind. After a dry run or a sync, "
        "import-changes.csv lists all.",
    )


class Link(Record):
    reviewer: Id
    url: Id = Field(examples=["https://dblp.org/pid/00/0000"])


class HarvestRequest(Record):
    model_config = example(links=[{"reviewer": "r1", "url": "https://university.example/~r1"}])

    links: Annotated[list[Link], IN_PARTS] | None = Field(
        None, description="By default, all reviewers' own `links`, and everybody in DBLP's dump."
    )


class Visit(Link):
    publications: int
    notes: list[str] = Field(description="What stopped or limited the visit to the link.")


class DblpNamesake(BaseModel):
    """Somebody in DBLP who has a member's name. To say that it is the member, harvest the `url`."""

    name: str = Field(examples=["Ada Quill 0002"])
    url: str
    affiliations: list[str]
    publications: int
    latest_titles: list[str]
    is_confirmed: bool = Field(description="Whether the archive has this person's publications.")


class Harvested(Written):
    visits: list[Visit]


class Exclusion(Record):
    model_config = example(excluded=True)

    excluded: bool


class ExportedSeat(Pair):
    role: Role = "reviewer"
    address: Text = Field("", description="The reviewer's address when it was exported.")


class ExportRequest(Record):
    model_config = example(platform="cmt")

    platform: Platform
    assignment: Id | None = Field(None, description="A run's id. By default the current one.")
    changes_since: Id | None = Field(
        None,
        description="Export only the changes since this export, this assignment, or `proposed`.",
    )
    decisions: Id | None = Field(None, description="A run's id. By default the latest.")
    only_early_rejections: bool = Field(
        False, description="Export no decisions but early rejections."
    )
    exported_before: list[ExportedSeat] = Field(
        [],
        description="Seats that another peerage store exported earlier. The export removes any "
        "that are no longer assigned.",
    )


class JobChange(Record):
    model_config = example(name="With four reviewers")

    name: Text = Field(max_length=LONGEST_JOB_NAME)


class Job(BaseModel):
    id: str = Field(examples=["job_0664a1b2c3d4e5f60718293a"])
    conference: str
    kind: Kind
    name: str = Field("", description="What a chair has called the job, and so its run.")
    state: JobState
    progress: float = Field(ge=0, le=1, examples=[0.4])
    step: str = Field(description="What it is doing now.", examples=["Reading PDFs"])
    error: Problem | None
    result: str | None = Field(description="The URL of the result, once it has succeeded.")
    parent: str | None = Field(description="The job that started it, if any.")
    failures: int = Field(description="How many attempts crashed or were refused.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def finished(self) -> bool:
        return self.finished_at is not None or self.state in ("succeeded", "failed", "cancelled")


class Invited(WithNotices):
    """What came of inviting prospects."""

    invited: int = Field(description="How many had not been invited before.")
    job: Job | None = Field(
        description="It drafts the letters, unless the platform invites or `draft` is false."
    )
