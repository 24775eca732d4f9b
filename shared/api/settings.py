"""A conference's settings. A request's value wins over the stored one, then the default."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from peerage.shared.api.base import example
from peerage.shared.api.extensions import (
    INITIAL_MODELS,
    InitialModel,
    JudgedModel,
    Objective,
    ScoringModel,
)
from peerage.shared.api.records import Role, Tier
from peerage.shared.domain import scales
from peerage.shared.domain.conflicts.evidence import Policy
from peerage.shared.domain.fields import Count, Id, Number, keyword
from peerage.shared.domain.forms import Form
from peerage.shared.domain.statuses import PaperStatus
from peerage.shared.errors import Place, ValidationReport, explain, shown

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"

Seed = Annotated[int, Field(ge=0, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[Number, Field(ge=0)]


def _choices(annotation: Any) -> dict[str, str]:
    """Returns the words that a type allows, by their spelling as keywords."""
    if get_origin(annotation) is Literal:
        return {keyword(word): word for word in get_args(annotation)}
    return {key: word for inner in get_args(annotation) for key, word in _choices(inner).items()}


def _respelled(value: Any, choices: Mapping[str, str]) -> Any:
    if isinstance(value, list):
        return [_respelled(item, choices) for item in value]
    return choices.get(keyword(value), value) if isinstance(value, str) else value


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _with_choices_respelled(cls, given: Any) -> Any:
        """Reads one of a setting's choices in any case, and with spaces, dashes or underscores."""
        if not isinstance(given, dict):
            return given
        return given | {
            name: _respelled(given[name], choices)
            for name, field in cls.model_fields.items()
            if name in given and (choices := _choices(field.annotation))
        }

    def chosen(self) -> dict[str, Any]:
        """Returns only the values that someone gave, without the defaults."""
        return self.model_dump(mode="json", exclude_unset=True)


LmForm = Literal["ratio", "raw", "normalised", "kl"]


class ScoringSettings(Section):
    model_config = example(model="hybrid")

    model: ScoringModel = Field("auto", description="`auto` is the best available.")
    learn_from_bids: bool = Field(False, description="Bids count as self-assessments.")
    encoder: Id = Field(DEFAULT_ENCODER, description="A name on the Hugging Face hub, or a folder.")
    pooling: Literal["mean", "cls"] = Field("mean", description="As the encoder was trained.")
    quick: bool = Field(
        False, description="Embeds sooner and less well: 8-bit weights, and publications cut short."
    )
    lm_form: LmForm = "ratio"
    smoothing: float = Field(2000, gt=0, description="μ of the language model, in words.")
    topics: int = Field(30, ge=2, le=1000, description="Of `lda`.")
    seed: Seed = 0
    expertise_scale: Annotated[list[Number], Field(min_length=2, max_length=2)] | None = Field(
        None,
        description="The lowest and the highest rating in expertise.csv. By default a guess.",
    )

    @model_validator(mode="after")
    def _scale_rises(self) -> Self:
        if self.expertise_scale is None:
            return self
        low, high = self.expertise_scale
        if low >= high:
            raise ValueError("expertise_scale should be the lowest rating, then the highest")
        if high - low < max(1e-9, abs(high) / 10_000):  # Scores are 32-bit floats.
            raise ValueError("expertise_scale has ends that are too close to tell ratings apart")
        return self

    @property
    def learns(self) -> bool:
        """Says whether a self-assessment can change the scores of other pairs than its own."""
        return self.model not in INITIAL_MODELS


class EvaluationSettings(Section):
    model_config = example(models=["hybrid", "lm", "lda"], reference="lm")

    models: list[JudgedModel] | None = Field(
        None, min_length=1, description="By default, all that there is data for."
    )
    reference: InitialModel = Field("lm", description="Whose ranking NDCG compares others with.")


class ElicitationSettings(Section):
    model_config = example(papers_per_reviewer=10, role="area_chair", round="first")

    papers_per_reviewer: int = Field(8, ge=1, le=10_000)
    role: Role = "reviewer"
    round: Literal["only", "first", "second"] = Field(
        "only", description="`first`: the papers that scores are surest of. `second`: the rest."
    )
    confident_share: float = Field(2 / 3, gt=0, lt=1, description="Of papers, in a first round.")
    suggested_by: Id | None = Field(None, description="A signal. Only its pairs above 0 are asked.")


def _bid_label(label: str) -> str:
    if isinstance(checked := scales.BIDS.check(label), str):
        return checked
    raise ValueError(f"got {shown(label)}: only a label can be given a value")


def _one_or_more(value: Any) -> Any:
    return value.lower().replace(",", " ").split() if isinstance(value, str) else value


def _by_dotted_name(value: Any) -> Any:
    """Reads `distinct.region = 0.1`, which TOML takes for a table in a table, as one name."""
    if not isinstance(value, dict):
        return value
    flat: dict[str, Any] = {}
    for name, entry in value.items():
        inner = _by_dotted_name(entry) if isinstance(entry, dict) else {"": entry}
        flat |= {f"{name}.{key}" if key else name: price for key, price in inner.items()}
    return flat


def _ring_length(length: int) -> int:
    if length == 1:  # as `true` is read
        raise ValueError("should be the number of reviewers in the longest ring: 2, 3 or 4")
    return length


def _soft_rule(name: str) -> str:
    kind, _, what = name.partition(".")
    is_of_group = kind in ("group_max", "group_min") and what
    if not (is_of_group or name in _SOFT_RULES):
        known = ", ".join([*_SOFT_RULES, "group_max.GROUP"])
        raise ValueError(f"got {shown(name)}: should be one of {known} or group_min.GROUP")
    return name


Distinction = Literal["institution", "region", "coauthors"]
Price = Annotated[float, Field(ge=0, le=1e6)]
_SOFT_RULES = (
    *(f"distinct.{d}" for d in get_args(Distinction)),
    "no_mutual_reviewing",
    "forbid_rings",
)


class MatchingSettings(Section):
    model_config = example(reviewers_per_paper=4, max_load=6, group_max={"author": 1})

    weights: dict[Id, Weight] = Field(
        {"text": 0.3, "subjects": 0.5, "bids": 0.2},
        description="Of each source in a pair's score. A source that is not named has none.",
    )
    bid_values: dict[Annotated[str, AfterValidator(_bid_label)], Number] = Field(
        {}, description="By label, where they differ from the defaults."
    )

    unordered_subjects: bool | None = Field(
        None,
        description="No subject is primary. By default that holds for HotCRP's and EasyChair's.",
    )
    platform_has_no_primary_subject: bool = Field(False, description="An import sets this.")

    reviewers_per_paper: Count = 3
    min_load: Count = 0
    max_load: Count | None = Field(None, description="By default the average, rounded up, plus 1.")
    group_max: dict[Id, Count] = Field({}, description="Members of each group on a paper.")
    group_min: dict[Id, Count] = {}
    distinct: Annotated[list[Distinction], BeforeValidator(_one_or_more)] = []
    no_mutual_reviewing: bool = False
    forbid_rings: Annotated[int, AfterValidator(_ring_length)] = Field(
        0, ge=0, le=4, description="No ring of so many or fewer who review each other's papers."
    )
    soft: Annotated[
        dict[Annotated[Id, AfterValidator(_soft_rule)], Price], BeforeValidator(_by_dotted_name)
    ] = Field({}, description="The price of each breach, by the name of a rule that is set.")
    cover_subjects: Price = Field(0, description="For each subject that a paper's panel has.")
    min_positive_bids: Count = Field(0, description="With fewer, a reviewer's are ignored.")
    reserve_group: Id | None = Field(None, description="Its members are kept for refills.")
    reserve_share: float = Field(0, ge=0, lt=1, description="Of all capacity, kept for refills.")
    keep_proposed: bool = Field(True, description="The seats that the platform has already stay.")
    allow_shortfall: bool = Field(False, description="Return the best partial assignment.")

    objective: Objective = "total"
    min_paper_score: Number | None = Field(None, description="A floor on each paper's sum.")
    max_probability: float = Field(1, ge=0.01, le=1, description="Below 1, it is randomised.")
    spread: float = Field(0, ge=0, le=0.5, description="Above 0, more pairs have a chance.")
    seed: Seed | None = Field(None, description="By default a draw takes a secret one.")
    gap: float = Field(0.001, ge=0, le=1, description="A large search ends this near its bound.")
    time_limit: float = Field(600, gt=0, le=86_400, description="Of a search, in seconds.")

    area_chairs_per_paper: Count = Field(1, description="If the committee has any.")
    area_chair_min_load: Count = 0
    area_chair_max_load: Count | None = None
    senior_area_chair_max_load: Annotated[Count, Field(ge=1)] | None = Field(
        None, description="Of area chairs. By default the average, rounded up, plus 1."
    )
    alternates: int = Field(5, ge=0, le=100, description="Listed for each paper.")

    @model_validator(mode="after")
    def _agree(self) -> Self:
        """Refuses a minimum above its maximum, and objectives that cannot be combined."""
        limits = {
            ("min_load", "max_load"): (self.min_load, self.max_load),
            ("area_chair_min_load", "area_chair_max_load"): (
                self.area_chair_min_load,
                self.area_chair_max_load,
            ),
            **{
                (f"group_min.{group}", f"group_max.{group}"): (least, self.group_max.get(group))
                for group, least in self.group_min.items()
                if self.soft.keys().isdisjoint((f"group_min.{group}", f"group_max.{group}"))
            },
        }
        for (lower, upper), (least, most) in limits.items():
            if most is not None and least > most:
                raise ValueError(f"{lower} ({least}) is above {upper} ({most})")
        aims = {
            "max_probability" if self.max_probability < 1 else "spread": self.is_drawn,
            f"objective {self.objective}": self.objective != "total",
            "min_paper_score": self.min_paper_score is not None,
        }
        if len(chosen := [name for name, is_chosen in aims.items() if is_chosen]) > 1:
            raise ValueError(f"{chosen[0]} cannot be combined with {chosen[1]}")
        return self

    @property
    def is_drawn(self) -> bool:
        return self.max_probability < 1 or self.spread > 0

    @property
    def has_primary_subjects(self) -> bool:
        chosen = self.unordered_subjects
        return not (self.platform_has_no_primary_subject if chosen is None else chosen)

    def require_soft_rules_set(self) -> None:
        """Refuses a price on a rule that is off. Only the settings in force can show that."""
        rules = {
            *(f"distinct.{field}" for field in self.distinct),
            *(f"group_max.{group}" for group in self.group_max),
            *(f"group_min.{group}" for group in self.group_min),
            *(["no_mutual_reviewing"] if self.no_mutual_reviewing else []),
            *(["forbid_rings"] if self.forbid_rings > 1 else []),
        }
        report = ValidationReport()
        for name in sorted(self.soft.keys() - rules):
            setting = name.partition(".")[0]
            message = f"gives a price to {name}, which is not set: set it in matching.{setting} too"
            report.fault(Place(), "matching.soft", message)
        report.raise_faults()


class DecisionSettings(Section):
    model_config = example(acceptance_rate=0.25)

    form: Form | None = Field(None, description="By default IJCNN's, or a plain score.")
    lower_is_better: bool = False
    confidence_is_scale: bool | None = Field(
        None,
        description="A confidence of 1 to 5 weighs 0.8 to 1.2, and not 1 to 5. By default that "
        "holds where every confidence is a whole number.",
    )

    acceptance_rate: Share = 0.4
    acceptance_count: Count | None = Field(None, description="In place of the rate.")
    per_track: bool = Field(False, description="The rate or the count holds in each track.")
    track_rates: dict[Id, Share] = Field({}, description="These tracks have their own cap.")
    track_counts: dict[Id, Count] = {}
    tiers: dict[Tier, Share] = Field(
        {}, description="Shares of the accepted papers, from the top. The rest are `poster`."
    )
    extra_reviews: int = Field(
        0,
        ge=0,
        le=10_000_000,
        description="A budget of further reviews, to plan a next phase with.",
    )

    dequantize: bool | None = Field(None, description="By default on for a form with a step.")
    dequantization: Literal["exact", "clipped"] = Field("exact", description="Or equation 9.")
    dequantization_lambda: float = Field(100, gt=0)
    sample: Literal["quality", "scores"] = Field("quality", description="`scores` is the paper's.")
    draws: int = Field(2000, ge=100, le=1_000_000)
    seed: Seed = 0

    min_reviews: Count = Field(2, description="A paper with fewer is marked for discussion.")
    disagreement: Share = Field(0.5, description="Of the scores' range, between a paper's reviews.")
    similarity: float = Field(0.8, ge=0.5, le=1, description="The cosine of near-duplicate texts.")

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
        {}, description="The platform's names, by `accept`, `reject` or a tier."
    )


class StatusSettings(Section):
    """What the chair's own words for a paper's status mean."""

    model_config = ConfigDict(extra="allow")

    __pydantic_extra__: dict[str, Annotated[PaperStatus, BeforeValidator(keyword)]]


class ConflictSettings(Section):
    coauthor_years: int = Field(
        4, ge=0, le=1000, description="Before the conference's. 0 for none."
    )
    suspected: Policy = Field(
        "avoid", description="`avoid` assigns a suspected pair only if it must; `block` never."
    )


class Settings(Section):
    conflicts: ConflictSettings = ConflictSettings()
    scoring: ScoringSettings = ScoringSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    elicitation: ElicitationSettings = ElicitationSettings()
    matching: MatchingSettings = MatchingSettings()
    decisions: DecisionSettings = DecisionSettings()
    export: ExportSettings = ExportSettings()
    statuses: StatusSettings = StatusSettings()


def layered(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """Merges two layers of settings, of which `upper` wins.

    A setting that is a table is replaced whole.
    """
    return {name: {**lower.get(name, {}), **upper.get(name, {})} for name in {*lower, *upper}}


def checked(values: Mapping[str, Any], findings: ValidationReport, place: Place) -> Settings:
    """Validates settings.

    If some are wrong, it reports a fault for each and returns the defaults.
    """
    try:
        return Settings.model_validate(values)
    except ValidationError as invalid:
        for field, message in _explanations(invalid):
            findings.fault(place, field, message)
        return Settings()


def resolved(stored: Mapping[str, Any], request: Mapping[str, Any]) -> Settings:
    """Returns the settings in force: the request's over the stored ones.

    It raises BadInputError if need be, as two layers that are each valid can still contradict each
    other.
    """
    report = ValidationReport()
    settings = checked(layered(stored, request), report, Place())
    report.raise_faults()
    return settings


def _explanations(invalid: ValidationError) -> Iterator[tuple[str, str]]:
    """Yields the name of each setting that is wrong, with what is wrong with it."""
    for error in invalid.errors():
        path = [str(part) for part in error["loc"]]
        message = explain(error)
        if error["type"] == "extra_forbidden" and len(path) <= 2:
            parent: Any = getattr(Settings(), path[0]) if len(path) > 1 else Settings()
            message = f"there is no such setting; there are {', '.join(type(parent).model_fields)}"
        yield ".".join(path), message
