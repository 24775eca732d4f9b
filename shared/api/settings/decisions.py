"""The settings for deciding on papers, and for exporting the decisions."""

import math
from typing import Annotated, Literal

from pydantic import Field, field_validator

from peerage.shared.api.base import example
from peerage.shared.api.records import Tier
from peerage.shared.api.sections import Section, Seed
from peerage.shared.domain.fields import Count, Id
from peerage.shared.domain.forms import Form

Share = Annotated[float, Field(ge=0, le=1)]


class DecisionSettings(Section):
    model_config = example(acceptance_rate=0.25)

    form: Form | None = Field(None, description="By default IJCNN's form, or a plain score.")
    lower_is_better: bool = False
    confidence_is_scale: bool | None = Field(
        None,
        description="If true, confidences 1 to 5 give reviews the weights 0.8 to 1.2. If false, "
        "the confidence is the weight. By default true if all are whole numbers.",
    )

    acceptance_rate: Share = 0.4
    acceptance_count: Count | None = Field(None, description="Overrides `acceptance_rate`.")
    per_track: bool = Field(False, description="Apply the rate or count to each track separately.")
    track_rates: dict[Id, Share] = Field({}, description="Tracks with their own acceptance rate.")
    track_counts: dict[Id, Count] = Field({})
    tiers: dict[Tier, Share] = Field(
        {},
        description="Each tier's share of the accepted papers, best first. The rest are `poster`.",
    )
    extra_reviews: int = Field(
        0,
        ge=0,
        le=10_000_000,
        description="A budget of further reviews. Above 0, the run plans a next phase.",
    )

    dequantize: bool | None = Field(None, description="By default on for a form with a step.")
    dequantization: Literal["exact", "clipped"] = Field(
        "exact", description="`clipped` is equation 9 of the IJCNN 2025 chairs' report."
    )
    dequantization_lambda: float = Field(100, gt=0)
    sample: Literal["quality", "scores"] = Field(
        "quality",
        description="What acceptance probabilities are sampled from. IJCNN's report uses `scores`.",
    )
    draws: int = Field(2000, ge=100, le=1_000_000)
    seed: Seed = 0

    min_reviews: Count = Field(
        2, description="A paper with fewer reviews is marked for discussion."
    )
    disagreement: Share = Field(
        0.5, description="Discuss a paper whose reviews differ by this share of the scores' range."
    )
    similarity: float = Field(
        0.8,
        ge=0.5,
        le=1,
        description="The share of its text that a review must have in common with another to be "
        "listed in `similar_reviews`. The findings of the check `copied` do not depend on it.",
    )

    @field_validator("tiers")
    @classmethod
    def _tiers_fit(cls, tiers: dict[str, float]) -> dict[str, float]:
        if (total := math.fsum(tiers.values())) > 1 + 1e-9:
            raise ValueError(f"the shares add up to {total:g}, which is more than 1")
        if taken := tiers.keys() & {"accept", "reject"}:
            raise ValueError(f"a tier cannot be named {min(taken)}")
        return tiers


class ExportSettings(Section):
    decision_names: dict[Tier, Id] = Field(
        {}, description="The platform's name for `accept`, `reject` and each tier."
    )
