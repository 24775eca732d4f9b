"""Assignments: their summaries, the requests that revise them, and queries about them."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import BaseModel, Field, model_validator

from peerage.shared.api.base import (
    IN_PARTS,
    Histogram,
    IfCurrent,
    InputsDigest,
    ServiceQuery,
    example,
)
from peerage.shared.api.records import Decline, Pair, Record, Role
from peerage.shared.api.settings.matching import MatchingSettings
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
    kept: bool = Field(description="The pair had to stay in the assignment, as a pinned pair does.")
    parts: dict[str, float] = Field(
        description="The pair's score from each source, before weighting."
    )
    problem: PairProblem | None = Field(
        None, description="Why today's records rule the pair out. Such a pair is not exported."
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
    """A change to the settings or records that makes a full assignment possible."""

    description: str = Field(examples=["raise max_load to 4"])
    settings: dict[str, Any] = Field({}, description="Matching settings to run with.")
    papers: list[dict[str, Any]] = Field(
        [], description="Changes to papers, to save before matching again."
    )
    reviewers: list[dict[str, Any]] = []


class Shortage(BaseModel):
    """Why some papers cannot get all the reviewers that they need."""

    role: Role
    rule: str = Field(
        description="The rule that causes the shortage.", examples=["max_load", "group_max.author"]
    )
    papers: list[str] = Field(examples=[["7"]])
    reviewers: list[str] = Field(examples=[["r1", "r4"]])
    missing: int = Field(description="How many reviews are missing.", examples=[1])
    proven: bool = Field(description="False if the search stopped without proving the shortage.")
    explanation: str
    fixes: list[Fix]
    swaps: list[Swap] = Field(
        [], description="After a refill: swaps on the current run that would fill the open seats."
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
    reason: str = Field(
        "", description="Why the pair changed. Only a revision's own `changes` give it."
    )


class Breach(BaseModel):
    rule: str = Field(examples=["distinct.institution"])
    message: str
    papers: list[str]
    reviewers: list[str]


class SoftCost(BaseModel):
    """How often a soft rule is broken, and at what total price. `breaches.csv` lists each case."""

    breaches: int
    cost: float


class IntegrityFinding(BaseModel):
    """A pattern that may indicate collusion. Chance and honest bids can also produce it."""

    finding: Literal["ring", "bids"]
    reviewers: list[str] = Field(examples=[["r1", "r2"]])
    papers: list[str] = Field(examples=[["7", "9"]])
    explanation: str
    evidence: Literal["strong", "some", "weak"]


class AssignmentSummary(BaseModel):
    """The outcome of matching.

    Figures cover reviewers and leave out area chairs, unless a description says otherwise.
    """

    status: Literal["optimal", "feasible", "infeasible"]
    total: float | None = Field(None, description="The sum of the assigned pairs' scores.")
    bound: float | None = Field(
        None,
        description="An upper bound on `total`, over the assignments that obey the same rules and "
        "any floor on a paper's score, and pay no more for breaking soft rules.",
    )
    gap: float | None = Field(
        None, description="The relative gap between the objective and its bound."
    )
    worst_paper: float | None = Field(
        None, description="The lowest total score of any paper's reviewers."
    )
    weakest_fit: float | None = Field(
        None, description="The lowest mean score of any paper's reviewers. Old runs lack it."
    )
    expected_total: float | None = Field(
        None, description="The expected `total` of a randomised assignment."
    )
    entropy: float | None = Field(
        None, description="If randomised: the sum of −x log x over the pairs' probabilities."
    )
    probabilities: Literal["exact", "approximate"] | None = Field(
        None,
        description="probabilities.csv is approximate if a draw may need repair to obey the rules.",
    )
    mended_share: float | None = Field(
        None, description="The average share of a draw's seats that are changed to obey the rules."
    )
    most_over_cap: float | None = Field(
        None, description="The most by which any pair's true probability exceeds `max_probability`."
    )
    solve_seconds: float
    time_limit_hit: bool = Field(False, description="If true, a rerun may give another result.")
    shortage: Shortage | None = None
    open_seats: list[OpenSeats] = []
    held_back: dict[str, str] = Field(
        {}, description="By paper: why its reviewers are not exported until a chair steps in."
    )
    base: str | None = Field(None, description="The run that this one revises.")
    changes: list[Change] = Field(
        [], description="Pairs added or removed since `base`, in all roles."
    )

    settings: MatchingSettings
    inputs: InputsDigest
    weights: dict[str, float] = Field(description="Each source's share of a pair's score.")
    papers: int
    reviewers: int
    pairs: int
    conflicts: int = Field(description="How many pairs a conflict of interest ruled out.")
    scores: Histogram = Field(description="The distribution of the assigned pairs' scores.")
    loads: dict[int, int] = Field(description="How many reviewers have each load.")
    area_chair_loads: dict[int, int] = {}
    seniors: dict[str, str] = Field({}, description="Each area chair's senior area chair.")
    platform_seats: int = Field(
        0, description="How many of the platform's existing pairs were kept."
    )
    bids: dict[str, tuple[int, int]] = Field(
        description="For each kind of bid: how many were assigned, and how many were made."
    )
    costs: dict[str, float] = Field(
        {}, description="How much total score each rule, all rules, and the objective cost."
    )
    soft_rules: dict[str, SoftCost] = {}
    uncovered_subjects: int = Field(
        0, description="How many of the papers' subjects none of their reviewers has."
    )
    mutual_reviewing: list[Breach]
    integrity: list[IntegrityFinding] = Field(
        [], description="The first rows of integrity.csv, strongest evidence first."
    )

    @property
    def has_seats(self) -> bool:
        return self.status != "infeasible"

    @property
    def fit(self) -> float | None:
        """The mean score of the reviewers' seats."""
        return self.total / self.pairs if self.pairs and self.total is not None else None


class TrialSummary(AssignmentSummary):
    beside: str = Field(description="The assignment run that was current when the trial was made.")


class Comparison(BaseModel):
    """The differences between two assignment runs."""

    before: str
    after: str
    changes: list[Change]
    unchanged: int = Field(description="How many seats both have, of all roles.")
    unchanged_by_role: dict[Role, int]
    swaps_undone: list[Change] = Field(
        description="The changes made by hand in `before` that `after` takes back."
    )
    total: tuple[float | None, float | None]
    worst_paper: tuple[float | None, float | None]
    fit: tuple[float | None, float | None] = Field(description="The mean score of a seat.")
    weakest_fit: tuple[float | None, float | None] = Field(description="The lowest of a panel.")
    concerns: dict[str, tuple[int, int]] = Field(
        description="How many panels have each kind of concern, by today's records."
    )
    settings: dict[str, tuple[Any, Any]] = Field(
        description="The settings that differ: before, after."
    )


class Swaps(Record):
    """Swaps that are made together, so that two papers can exchange reviewers."""

    model_config = example(swaps=[{"paper": "7", "remove": "r1", "add": "r2"}])

    swaps: list[Swap] = Field(min_length=1, max_length=MOST_SWAPS)
    base: Id = CURRENT
    if_current: IfCurrent = None
    raise_need: bool = Field(
        False, description="If a paper would get too many reviewers, raise its `reviewers_needed`."
    )


class SwapVerdict(BaseModel):
    allowed: bool
    breaches: list[Breach] = Field(
        description="The new breaches of rules that the swaps would cause."
    )


class SwapCheck(Swaps, ServiceQuery[SwapVerdict]):
    service: ClassVar = "matching"

    hidden: frozenset[str] = frozenset()  # the papers whose seats must not bear on the answer


class EarlierPair(Pair):
    """A pair from an assignment that this server has not stored."""

    role: Role | None = Field(None, description="By default, the member's role on the committee.")
    score: Number | None = Field(
        None,
        description="An overloaded reviewer loses the lowest scores first, unscored pairs last.",
    )


class Refill(Record):
    model_config = example(declines=[{"paper": "7", "reviewer": "r1"}], group="reserve")

    declines: Annotated[list[Decline], IN_PARTS] = Field(
        [], description="Declines to save before refilling."
    )
    dropouts: Annotated[list[Id], IN_PARTS] = Field(
        [], description="Members to mark as dropped out before refilling."
    )
    group: Id | None = Field(None, description="Fill reviewers' seats only from this group.")
    settings: MatchingSettings = Field(MatchingSettings(), description="Overrides the base run's.")
    base: Id = CURRENT
    if_current: IfCurrent = None
    pairs: Annotated[list[EarlierPair], IN_PARTS] | None = Field(
        None, description="Start from these pairs and the conference's settings instead of a run."
    )
    taken_off: Annotated[list[Pair], IN_PARTS] = Field(
        [], description="Pairs that the refill must not assign again."
    )
    seniors: dict[Id, Id] = Field(
        {}, description="With `pairs`: each area chair's senior, instead of inferring it from them."
    )

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if self.pairs is not None and self.base != CURRENT:
            raise ValueError("give either `pairs` or `base`, not both")
        if self.seniors and self.pairs is None:
            raise ValueError(
                "`seniors` needs `pairs`; otherwise set each area chair's `senior_area_chair`"
            )
        return self


class Restore(Record):
    model_config = example(if_current="job_0664a1b2c3d4e5f60718293a")

    if_current: IfCurrent = None


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Any]]


class RunTable(ServiceQuery[Table]):
    """Asks for a result file that revisions do not store, because it is slow to compute."""

    service: ClassVar = "matching"

    run: Id
    name: Literal["alternates.csv", "integrity.csv"]


class Candidate(BaseModel):
    reviewer: str = Field(examples=["r2"])
    score: float
    parts: dict[str, float]
    is_estimated: bool = Field(
        False, description="The part `text` has no evidence, and is estimated."
    )
    is_suspected: bool = Field(False, description="A conflict with the paper is suspected.")
    load: int
    max_load: int
    breaks: list[str] = Field(description="The rules that assigning this reviewer would break.")


class Candidates(BaseModel):
    open_seats: int = Field(
        description="The paper's open seats, once the replaced reviewer is off it."
    )
    items: list[Candidate] = Field(description="Reviewers who break no rule first, then by score.")
    estimated_seats: list[str] = Field(
        [], description="The members of the paper's panel whose part `text` is estimated."
    )


class CandidatesQuery(ServiceQuery[Candidates]):
    service: ClassVar = "matching"

    run: Id
    paper: Id
    replacing: Id | None = None
    limit: int = 10
    under: list[Id] | None = None  # If given, offer only the area chairs under these seniors.
    only: Id | None = None  # If given, return only this member, with every rule they would break.
    hidden: frozenset[str] = frozenset()  # the papers whose seats must not bear on the answer


class Audit(Record):
    model_config = example(pairs=[{"paper": "7", "reviewer": "r1"}])

    pairs: Annotated[list[Pair], IN_PARTS] | None = Field(
        None, description="The assignment to audit. By default, the `proposed` records."
    )
    settings: MatchingSettings = MatchingSettings()


class AuditSummary(BaseModel):
    """The outcome of an audit. Totals cover reviewers and leave out area chairs."""

    breaches: list[Breach]
    pairs: int
    total: float
    worst_paper: float | None
    best_total: float | None = Field(description="Null if no assignment obeys the rules.")
    bound: float | None
    settings: MatchingSettings
    inputs: InputsDigest
