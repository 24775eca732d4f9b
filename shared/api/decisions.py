"""Decisions. Scores, quality and bias are on the reviews' own scale, and intervals are 95%."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Final, Literal

from pydantic import BaseModel, Field

from peerage.shared.api.base import Histogram, InputsDigest
from peerage.shared.api.records import Override, Pair, Role
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain.fields import Count, Id
from peerage.shared.domain.names import fold
from peerage.shared.domain.statuses import EARLY_REJECTED

UNDECIDED: Final = "undecided"  # The paper needs a chair's override, or more reviews.
POSTER = "poster"  # the tier of accepted papers that reach no other tier
NEXT_PHASE = "next-phase.csv"

# Reasons for discussing a paper, which other code looks for in `PaperDecision.reasons`.
DISPLACED = "lost its place to an override"
PROMOTED = "has a place that an override freed"


class PaperDecision(BaseModel):
    paper: str = Field(examples=["7"])
    decision: Literal["accept", "reject", "undecided"] = Field(
        description="An undecided paper is never exported. The first of its `reasons` says why."
    )
    discuss: bool
    reasons: list[str] = Field(examples=[["its reviewers disagree strongly"]])
    score_index: float = Field(description="From 0 to 100. It is 0 for a paper without reviews.")
    calibrated_index: float
    quality: float = Field(description="The posterior mean of the paper's quality.")
    accept_probability: float
    quality_low: float
    quality_high: float
    change_probability: float = Field(
        description="The chance that one more review would change the decision."
    )
    rank: int
    track: str
    review_score: float | None = Field(description="The confidence-weighted mean of its reviews.")
    meta_score: float | None
    reviews: int
    nominations: int
    agenda: int | None = Field(
        description="Its place on the discussion agenda, most doubtful first."
    )
    override: str | None = Field(description="The chair's note, if a chair overrode the decision.")
    tier: str | None = Field(None, description="An accepted paper's tier, if tiers are set.")
    next_step: str | None = Field(None, description="What would get an undecided paper decided.")


class CalibratedReview(BaseModel):
    paper: str
    reviewer: str
    role: Role = Field(description="`area_chair` for a meta-review.")
    score: float
    confidence: float
    dequantized: float
    calibrated: float


class ReviewerBias(BaseModel):
    reviewer: str
    role: Role
    reviews: int
    bias: float
    bias_low: float
    bias_high: float


class StoredOverride(Override):
    created_at: datetime


class Variances(BaseModel):
    paper: float
    reviewer: float
    noise: float


class Pool(BaseModel):
    """Papers that compete for the same places."""

    track: str | None = Field(
        description="Null for the pool of all tracks without a cap of their own."
    )
    papers: int = Field(description="How many of the pool's papers have reviews.")
    places: int
    threshold: float | None = Field(description="The lowest score index accepted by rank.")


def contested(rows: Iterable[PaperDecision], run: "DecisionsSummary") -> set[str]:
    """Returns the decided papers whose decision a second phase's reviews could still change.

    Each paper that awaits such reviews can take one place, or give one up.
    """
    places = {pool.track and fold(pool.track): pool.places for pool in run.pools}
    awaiting = set(run.awaiting_reviews)
    by_pool = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.rank):
        by_pool[fold(row.track) if fold(row.track) in places else None].append(row)
    found: set[str] = set()
    for pool, own in by_pool.items():
        waiting = sum(row.paper in awaiting for row in own)
        free = min(places.get(pool, 0) - sum(row.decision == "accept" for row in own), waiting)
        by_rank = [row for row in own if not row.override]
        accepted = [row.paper for row in reversed(by_rank) if row.decision == "accept"]
        rejected = [r.paper for r in by_rank if r.decision == "reject" and r.accept_probability]
        found.update(accepted[: waiting - free], rejected[:free])
    return found


class Demand(BaseModel):
    """A paper with a raised `reviewers_needed`, as a record to save before a refill."""

    id: str
    reviewers_needed: int


class NextPhase(BaseModel):
    """A plan for spending `extra_reviews`. next-phase.csv lists it paper by paper."""

    reviews: int = Field(description="How many of the budgeted reviews the plan uses.")
    papers: int = Field(description="How many papers get extra reviews.")
    early_rejections: int = Field(description="Papers that can safely be rejected now.")
    good_papers_lost: float = Field(
        description="The expected number of early rejections that deserve acceptance."
    )
    wrong_decisions: tuple[float, float] = Field(
        description="The expected number of wrong decisions: now, and after the extra reviews."
    )


class PlannedPaper(BaseModel):
    """A row of next-phase.csv."""

    paper: Id
    extra_reviews: Count
    early_reject: bool
    reviewers_needed: Count | None = Field(
        None, description="The new total, if it gets extra reviews."
    )

    def as_record(self) -> dict[str, Any] | None:
        """Returns the change to the paper that the plan makes, if it makes any."""
        if self.early_reject:
            return {"id": self.paper, "status": EARLY_REJECTED}
        if self.extra_reviews:
            return {"id": self.paper, "reviewers_needed": self.reviewers_needed}
        return None


class SimilarReviews(BaseModel):
    """Reviews with nearly the same text. The findings of the check `copied` have the evidence."""

    reviews: list[Pair]
    similarity: float = Field(
        description="The lowest share of text in common that links these reviews."
    )


class DecisionsSummary(BaseModel):
    accepted: int
    undecided: int | None = Field(
        None, description="Null for old runs, made before papers could be undecided."
    )
    awaiting_reviews: list[str] = Field(
        [], description="The undecided papers that wait for the reviews of a second phase."
    )
    ties_broken: int = Field(
        0, description="How many papers tied at the threshold and were ordered by calibration."
    )
    papers: int
    reviews: int = Field(description="How many reviews counted towards the decisions.")
    discuss: int = Field(description="How many papers are marked for discussion.")
    threshold: float | None = Field(description="The lowest of the pools' thresholds.")
    pools: list[Pool]
    variances: Variances
    meta_review_variance: float | None = Field(
        description="The variance of meta-reviewers' biases."
    )
    second_committee: float | None = Field(
        description="The share of accepted papers that another committee would likely reject."
    )
    more_reviews: list[Demand] = Field(
        description="The papers whose decision one more review would most likely change."
    )
    awards: list[str] = Field(
        description="Accepted papers, ordered by nominations and then by index."
    )
    similar_reviews: list[SimilarReviews]
    overrides: list[StoredOverride]
    tiers: dict[str, int] = Field({}, description="How many papers each tier has.")
    next_phase: NextPhase | None = None
    meta_review_range: tuple[float, float] | None = Field(
        None,
        description="The range that meta-reviews are scaled over, if all lie on one side of its "
        "middle.",
    )
    solve_seconds: float
    settings: DecisionSettings
    inputs: InputsDigest
    score_indexes: Histogram
    calibrated_scores: Histogram
