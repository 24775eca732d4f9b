"""The settings for scoring expertise, comparing models, and asking for self-assessments."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from peerage.shared.api.base import example
from peerage.shared.api.extensions import INITIAL_MODELS, InitialModel, JudgedModel, ScoringModel
from peerage.shared.api.records import Role
from peerage.shared.api.sections import Section, Seed
from peerage.shared.domain.fields import Id, Number

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"

LmForm = Literal["ratio", "raw", "normalised", "kl"]


class ScoringSettings(Section):
    model_config = example(model="hybrid")

    model: ScoringModel = Field("auto", description="`auto` picks the best available model.")
    learn_from_bids: bool = Field(False, description="Bids count as self-assessments.")
    encoder: Id = Field(DEFAULT_ENCODER, description="A name on the Hugging Face hub, or a folder.")
    pooling: Literal["mean", "cls"] = Field(
        "mean", description="Must match the encoder's training."
    )
    encoder_documents: int = Field(
        2000,
        ge=1,
        description="The encoder embeds all papers, and publications up to this many documents in "
        "all. A student that is fitted on those embeds the other publications. With more papers "
        "than this, the default encoder uses its 8-bit weights.",
    )
    quick: bool = Field(
        False,
        description="With more papers than `encoder_documents`, the student embeds the papers too. "
        "That is sooner, and less accurate.",
    )
    lm_form: LmForm = "ratio"
    smoothing: float = Field(2000, gt=0, description="μ of the language model, in words.")
    topics: int = Field(30, ge=2, le=1000, description="How many topics `lda` fits.")
    seed: Seed = 0
    expertise_scale: Annotated[list[Number], Field(min_length=2, max_length=2)] | None = Field(
        None,
        description="The lowest and highest rating of expertise.csv's scale. By default a guess.",
    )

    @model_validator(mode="after")
    def _scale_rises(self) -> Self:
        if self.expertise_scale is None:
            return self
        low, high = self.expertise_scale
        if low >= high:
            raise ValueError("`expertise_scale` should be the lowest rating, then the highest")
        if high - low < max(1e-9, abs(high) / 10_000):  # Scores are 32-bit floats.
            raise ValueError("the ends of `expertise_scale` are too close to tell ratings apart")
        return self

    @property
    def learns(self) -> bool:
        """Whether the model learns, so that one self-assessment can change other pairs' scores."""
        return self.model not in INITIAL_MODELS


class EvaluationSettings(Section):
    model_config = example(models=["hybrid", "lm", "lda"], reference="lm")

    models: list[JudgedModel] | None = Field(
        None, min_length=1, description="By default, every model that there is data for."
    )
    reference: InitialModel = Field("lm", description="The model whose ranking NDCG takes as true.")


class ElicitationSettings(Section):
    model_config = example(papers_per_reviewer=10, role="area_chair", round="first")

    papers_per_reviewer: int = Field(8, ge=1, le=10_000)
    role: Role = "reviewer"
    round: Literal["only", "first", "second"] = Field(
        "only", description="`first` covers the papers with the surest scores, `second` the rest."
    )
    confident_share: float = Field(
        2 / 3, gt=0, lt=1, description="The share of papers in a first round."
    )
    suggested_by: Id | None = Field(
        None, description="The name of uploaded scores. Only pairs above 0 in them are asked about."
    )
