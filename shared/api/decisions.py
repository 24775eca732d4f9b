"""Decisions. Scores, quality and bias are on the reviews' own scale, and intervals are 95%."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Final, Literal

from pydantic import BaseModel, Field

from peerage.shared.api.base import Histogram, InputsDigest
from peerage.shared.api.records import Override, Pair, Role
from peerage.shared.api.settings import DecisionSettings
from peerage.shared.domain.fields import Count, Id
from peerage.shared.domain.names import fold
from peerage.shared.domain.statuses import EARLY_REJECTED

UNDECIDED: Final = "undecided"  # Only a chair can decide it, or more reviews.
POSTER = "poster"  # the tier of the accepted papers that are in no other
NEXT_PHASE = "next-phase.csv"

# Two of the reasons for discussing a paper.
AWAITS = "was given more reviewers, and waits for"
DISPLACED = "lost its place to an override"
PROMOTED = "has a place that an override freed"


class PaperDecision(BaseModel):
    paper: str = Field(examples=["7"])
    decision: Literal["accept", "reject", "undecided"] = Field(
        description="An undecided paper is in no export. Its first reason says why it is undecided."
    )
    discuss: bool
    reasons: list[str] = Field(examples=[["its reviewers disagree strongly"]])
    score_index: float = Field(description="0 to 100. Without reviews, 0.")
    calibrated_index: float
    quality: float = Field(description="The posterior mean.")
    accept_probability: float
    quality_low: float
    quality_high: float
    change_probability: float = Field(description="That one more review would turn the outcome.")
    rank: int
    track: str
    review_score: float | None = Field(description="The confidence-weighted mean.")
    meta_score: float | None
    reviews: int
    nominations: int
    agenda: int | None = Field(description="Its place in the discussion, from the most in doubt.")
    override: str | None = Field(description="The chair's note, if the decision is theirs.")
    tier: str | None = Field(None, description="Of an accepted paper, if tiers are set.")
    next_step: str | None = Field(None, description="What settles an undecided paper.")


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

    track: str | None = Field(description="Null for all that have no cap of their own.")
    papers: int = Field(description="With reviews.")
    places: int
    threshold: float | None = Field(description="The lowest index that was accepted by rank.")


def contested(rows: Iterable[PaperDecision], pools: Sequence[Pool]) -> set[str]:
    """Returns the decided papers whose place the reviews of a second phase could still change.

    Each paper that waits for those can take one place, or give one up.
    """
    places = {pool.track and fold(pool.track): pool.places for pool in pools}
    by_pool = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.rank):
        by_pool[fold(row.track) if fold(row.track) in places else None].append(row)
    found: set[str] = set()
    for pool, own in by_pool.items():
        waiting = sum(any(why.startswith(AWAITS) for why in row.reasons) for row in own)
        free = min(places.get(pool, 0) - sum(row.decision == "accept" for row in own), waiting)
        by_rank = [row for row in own if not row.override]
        accepted = [row.paper for row in reversed(by_rank) if row.decision == "accept"]
        rejected = [r.paper for r in by_rank if r.decision == "reject" and r.accept_probability]
        found.update(accepted[: waiting - free], rejected[:free])
    return found


class Demand(BaseModel):
    """A paper's record, to save before a refill."""

    id: str
    reviewers_needed: int


class NextPhase(BaseModel):
    """A plan for `extra_reviews`. next-phase.csv has it paper by paper."""

    reviews: int = Field(description="How many of the budget it spends.")
    papers: int = Field(description="That get any.")
    early_rejections: int = Field(description="Papers that can safely be rejected now.")
    good_papers_lost: float = Field(
        description="How many of those are expected to deserve a place."
    )
    wrong_decisions: tuple[float, float] = Field(description="Expected now, and after the reviews.")


class PlannedPaper(BaseModel):
    """A row of next-phase.csv."""

    paper: Id
    extra_reviews: Count
    early_reject: bool
    reviewers_needed: Count | None = Field(None, description="With the extra reviews, if any.")

    def as_record(self) -> dict[str, Any] | None:
        """Returns the change to the paper that the plan makes, if it makes any."""
        if self.early_reject:
            return {"id": self.paper, "status": EARLY_REJECTED}
        if self.extra_reviews:
            return {"id": self.paper, "reviewers_needed": self.reviewers_needed}
        return None


class SimilarReviews(BaseModel):
    reviews: list[Pair]
    similarity: float = Field(description="The lowest cosine that links them.")


class DecisionsSummary(BaseModel):
    accepted: int
    undecided: int | None = Field(
        None, description="Null for a run from before papers could be undecided."
    )
    ties_broken: int = Field(
        0, description="Papers that tie at the threshold, and that calibration tells apart."
    )
    papers: int
    reviews: int = Field(description="Those that count.")
    discuss: int = Field(description="How many papers are marked for discussion.")
    threshold: float | None = Field(description="The lowest of the pools'.")
    pools: list[Pool]
    variances: Variances
    meta_review_variance: float | None = Field(description="Of meta-reviewers' biases.")
    second_committee: float | None = Field(
        description="The share of accepted papers that another committee would likely reject."
    )
    more_reviews: list[Demand] = Field(description="Where one would most likely turn the outcome.")
    awards: list[str] = Field(description="Accepted papers, by nominations and then by index.")
    similar_reviews: list[SimilarReviews]
    overrides: list[StoredOverride]
    tiers: dict[str, int] = Field({}, description="How many papers each has.")
    next_phase: NextPhase | None = None
    meta_review_range: tuple[float, float] | None = Field(
        None, description="What meta-reviews are scaled over, while they are all on one side."
    )
    solve_seconds: float
    settings: DecisionSettings
    inputs: InputsDigest
    score_indexes: Histogram
    calibrated_scores: Histogram
