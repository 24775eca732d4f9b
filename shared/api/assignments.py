"""Assignments: their summaries, the requests that revise them, and questions about them."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import BaseModel, Field, model_validator

from peerage.shared.api.fields import IN_PARTS, IfCurrent, InputsDigest, example
from peerage.shared.api.histograms import Histogram
from peerage.shared.api.questions import Question
from peerage.shared.api.records import Decline, Pair, Record, Role
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.fields import Id, Number
from peerage.shared.domain.seats import PairProblem

CURRENT = "current"
MOST_SWAPS = 1000  # in one request

PROBLEMS: tuple[PairProblem, ...] = get_args(PairProblem)


class AssignedPair(BaseModel):
    paper: str = Field(examples=["7"])
    reviewer: str = Field(examples=["r1"])
    score: float = Field(examples=[0.81])
    role: Role
    kept: bool = Field(description="It had to stay.")
    parts: dict[str, float] = Field(description="Its score in each source, before weighting.")
    problem: PairProblem | None = Field(
        None, description="Why it no longer holds, by today's records. It is then not exported."
    )


class Swap(Record):
    model_config = example(paper="7", remove="r1", add="r2")

    paper: Id
    remove: Id | None = None
    add: Id | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.remove == self.add:
            raise ValueError("name a reviewer to remove, another to add, or both")
        return self


class Fix(BaseModel):
    """A change with which a full assignment was found."""

    description: str = Field(examples=["raise max_load to 4"])
    settings: dict[str, Any] = Field({}, description="Matching settings to run with.")
    papers: list[dict[str, Any]] = Field([], description="Records to save first.")
    reviewers: list[dict[str, Any]] = []


class Shortage(BaseModel):
    """Why there is no full assignment."""

    role: Role
    rule: str = Field(description="The one that binds.", examples=["max_load", "group_max.author"])
    papers: list[str] = Field(examples=[["7"]])
    reviewers: list[str] = Field(examples=[["r1", "r4"]])
    missing: int = Field(description="How many reviews.", examples=[1])
    proven: bool = Field(description="False if the search ended without a proof.")
    explanation: str
    fixes: list[Fix]
    swaps: list[Swap] = Field(
        [], description="After a refill: swaps on the current run that would fill its seats."
    )


class OpenSeats(BaseModel):
    paper: str
    role: Role
    seats: int


class Change(BaseModel):
    change: Literal["added", "removed"]
    paper: str
    reviewer: str
    role: Role
    reason: str = Field("", description="Given in a revision's own `changes`.")


class Breach(BaseModel):
    rule: str = Field(examples=["distinct.institution"])
    message: str
    papers: list[str]
    reviewers: list[str]


class SoftCost(BaseModel):
    """What a soft rule's breaches cost. `breaches.csv` has each."""

    breaches: int
    cost: float


class IntegrityFinding(BaseModel):
    """A pattern that collusion would leave, but that chance and honest bids leave too."""

    finding: Literal["ring", "bids"]
    reviewers: list[str] = Field(examples=[["r1", "r2"]])
    papers: list[str] = Field(examples=[["7", "9"]])
    explanation: str
    evidence: Literal["strong", "some", "weak"]


class AssignmentSummary(BaseModel):
    """The outcome of matching.

    Figures are of the reviewers, without the area chairs, unless they say otherwise.
    """

    status: Literal["optimal", "feasible", "infeasible"]
    total: float | None = Field(None, description="The sum of the assigned pairs' scores.")
    bound: float | None = Field(
        None,
        description="No assignment under these rules and any floor, that pays no more for soft "
        "rules, has a higher total.",
    )
    gap: float | None = Field(None, description="From the objective to its bound, as a share.")
    worst_paper: float | None = Field(None, description="The lowest sum of scores on a paper.")
    expected_total: float | None = Field(None, description="If it is randomised.")
    entropy: float | None = Field(None, description="Of a draw: the sum of −x log x over pairs.")
    probabilities: Literal["exact", "approximate"] | None = Field(
        None, description="Those of probabilities.csv are approximate if draws may be mended."
    )
    mended_share: float | None = Field(
        None, description="Of a draw's seats, on average, that are changed to keep the rules."
    )
    most_over_cap: float | None = Field(
        None, description="No pair's true chance passes max_probability by more."
    )
    solve_seconds: float
    time_limit_hit: bool = Field(False, description="If so, another run may differ.")
    shortage: Shortage | None = None
    open_seats: list[OpenSeats] = []
    held_back: dict[str, str] = Field(
        {}, description="By paper: why its panel goes to no platform until a chair has settled it."
    )
    base: str | None = Field(None, description="The run that this one revises.")
    changes: list[Change] = Field([], description="Since `base`, in every role.")

    settings: MatchingSettings
    inputs: InputsDigest
    weights: dict[str, float] = Field(description="Each source's share of a pair's score.")
    papers: int
    reviewers: int
    pairs: int
    conflicts: int = Field(description="Pairs that were ruled out as conflicts.")
    scores: Histogram = Field(description="Of the assigned pairs' scores.")
    loads: dict[int, int] = Field(description="How many reviewers have each load.")
    area_chair_loads: dict[int, int] = {}
    seniors: dict[str, str] = Field({}, description="Each area chair's senior area chair.")
    platform_seats: int = Field(0, description="Seats that the platform had, and that were kept.")
    bids: dict[str, tuple[int, int]] = Field(
        description="By bid: how many were assigned, and made."
    )
    costs: dict[str, float] = Field(
        {}, description="What the total loses to each rule alone, to all, and to the objective."
    )
    soft_rules: dict[str, SoftCost] = {}
    uncovered_subjects: int = Field(0, description="Of papers, that nobody on their panel has.")
    mutual_reviewing: list[Breach]
    integrity: list[IntegrityFinding] = Field(
        [], description="The first few of integrity.csv, which has the strongest first."
    )
    warnings: list[str]


class Comparison(BaseModel):
    """What it takes to get from one run to another."""

    before: str
    after: str
    changes: list[Change]
    unchanged: int
    total: tuple[float | None, float | None]
    worst_paper: tuple[float | None, float | None]
    settings: dict[str, tuple[Any, Any]] = Field(description="Those that differ.")


class Swaps(Record):
    """Swaps that are made together, so that two papers can exchange reviewers."""

    model_config = example(swaps=[{"paper": "7", "remove": "r1", "add": "r2"}])

    swaps: list[Swap] = Field(min_length=1, max_length=MOST_SWAPS)
    base: Id = CURRENT
    if_current: IfCurrent = None
    raise_need: bool = Field(
        False, description="Raise the reviewers_needed of a paper that would have too many."
    )


class SwapVerdict(BaseModel):
    allowed: bool
    breaches: list[Breach] = Field(description="Those that the swaps would add.")


class SwapCheck(Swaps, Question[SwapVerdict]):
    service: ClassVar = "matching"


class EarlierPair(Pair):
    """A pair of an assignment that is not stored here."""

    role: Role | None = Field(None, description="By default the reviewer's own.")
    score: Number | None = Field(
        None, description="Of too high a load, the lowest go first, and those without one last."
    )


class Refill(Record):
    model_config = example(declines=[{"paper": "7", "reviewer": "r1"}], group="reserve")

    declines: Annotated[list[Decline], IN_PARTS] = Field([], description="They are saved first.")
    dropouts: Annotated[list[Id], IN_PARTS] = Field(
        [], description="These members are marked as dropped out first."
    )
    group: Id | None = Field(None, description="Fill reviewers' seats only from this group.")
    settings: MatchingSettings = Field(MatchingSettings(), description="Over the base run's.")
    base: Id = CURRENT
    if_current: IfCurrent = None
    pairs: Annotated[list[EarlierPair], IN_PARTS] | None = Field(
        None, description="Start from these and the conference's settings, and from no run."
    )
    taken_off: Annotated[list[Pair], IN_PARTS] = Field(
        [], description="Pairs that are not to be brought back."
    )
    seniors: dict[Id, Id] = Field(
        {}, description="With `pairs`: area chairs' seniors, where the pairs are not to tell them."
    )

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if self.pairs is not None and self.base != CURRENT:
            raise ValueError("give pairs or a base, not both")
        if self.seniors and self.pairs is None:
            raise ValueError("seniors go with pairs; else set an area chair's senior_area_chair")
        return self


class Restore(Record):
    model_config = example(if_current="job_0664a1b2c3d4e5f60718293a")

    if_current: IfCurrent = None


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Any]]


class RunTable(Question[Table]):
    """One of a run's files that a revision does not store, as it takes long to work out."""

    service: ClassVar = "matching"

    run: Id
    name: Literal["alternates.csv", "integrity.csv"]


class Candidate(BaseModel):
    reviewer: str = Field(examples=["r2"])
    score: float
    parts: dict[str, float]
    load: int
    max_load: int
    breaks: list[str] = Field(description="The rules that choosing them would break.")


class Candidates(BaseModel):
    open_seats: int = Field(description="On the paper, without the one who is being replaced.")
    items: list[Candidate] = Field(description="Those who break no rule first, then by score.")


class CandidatesQuery(Question[Candidates]):
    service: ClassVar = "matching"

    run: Id
    paper: Id
    replacing: Id | None = None
    limit: int = 10
    under: list[Id] | None = None  # If given, the seniors whose area chairs alone are offered.
    only: Id | None = None  # If given, this one member, with all that speaks against them.


class Audit(Record):
    model_config = example(pairs=[{"paper": "7", "reviewer": "r1"}])

    pairs: Annotated[list[Pair], IN_PARTS] | None = Field(
        None, description="By default, the records in `proposed`."
    )
    settings: MatchingSettings = MatchingSettings()


class AuditSummary(BaseModel):
    """The outcome of an audit. Totals are of the reviewers, without the area chairs."""

    breaches: list[Breach]
    pairs: int
    total: float
    worst_paper: float | None
    best_total: float | None = Field(description="Null if no assignment obeys the rules.")
    bound: float | None
    settings: MatchingSettings
    inputs: InputsDigest
    warnings: list[str]
