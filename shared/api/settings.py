"""A conference's settings. A request's value beats the stored value, which beats the default."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from peerage.shared.api.base import example
from peerage.shared.api.calendar_settings import DateSettings, LetterSettings, MeetingSettings
from peerage.shared.api.extensions import (
    INITIAL_MODELS,
    InitialModel,
    JudgedModel,
    Objective,
    ScoringModel,
)
from peerage.shared.api.records import Role, Tier
from peerage.shared.api.recruiting import RecruitingSettings
from peerage.shared.api.sections import Section, between_commas
from peerage.shared.domain import scales
from peerage.shared.domain.conflicts.evidence import Policy
from peerage.shared.domain.fields import Count, Id, Number, Text, keyword
from peerage.shared.domain.forms import Form
from peerage.shared.domain.statuses import PaperStatus
from peerage.shared.errors import Place, ValidationReport, explain, shown

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"

Seed = Annotated[int, Field(ge=0, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[Number, Field(ge=0)]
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


def _bid_label(label: str) -> str:
    if isinstance(checked := scales.BIDS.check(label), str):
        return checked
    raise ValueError(
        f"got {shown(label)}: should be a bid's label, such as eager, and not a number"
    )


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
    if length == 1:  # Pydantic reads `true` as 1.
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
        description="Each source's weight in a pair's score. An unlisted source has weight 0.",
    )
    bid_values: dict[Annotated[str, AfterValidator(_bid_label)], Number] = Field(
        {}, description="The value of a bid label, where it differs from the default."
    )

    unordered_subjects: bool | None = Field(
        None, description="Treat no subject as primary. By default true for HotCRP and EasyChair."
    )
    platform_has_no_primary_subject: bool = Field(False, description="An import sets this.")

    reviewers_per_paper: Count = 3
    min_load: Count = 0
    max_load: Count | None = Field(
        None, description="By default the average load, rounded up, plus 1."
    )
    group_max: dict[Id, Count] = Field({}, description="The most members of each group on a paper.")
    group_min: dict[Id, Count] = Field({})
    distinct: Annotated[list[Distinction], BeforeValidator(_one_or_more)] = Field([])
    no_mutual_reviewing: bool = False
    forbid_rings: Annotated[int, AfterValidator(_ring_length)] = Field(
        0,
        ge=0,
        le=4,
        description="Forbid rings of up to this many people, each reviewing the next one's paper.",
    )
    soft: Annotated[
        dict[Annotated[Id, AfterValidator(_soft_rule)], Price], BeforeValidator(_by_dotted_name)
    ] = Field(
        {}, description="Rules that are set but may be broken, with the price of each breach."
    )
    cover_subjects: Price = Field(
        0, description="The reward for each subject of a paper that one of its reviewers has."
    )
    min_positive_bids: Count = Field(
        0, description="Ignore the positive bids of a reviewer who made fewer than this."
    )
    reserve_group: Id | None = Field(None, description="A group that is kept free for refills.")
    reserve_share: float = Field(
        0, ge=0, lt=1, description="The share of capacity kept for refills."
    )
    keep_proposed: bool = Field(True, description="Keep the pairs that the platform already has.")
    allow_shortfall: bool = Field(False, description="Return the best partial assignment.")

    objective: Objective = "total"
    min_paper_score: Number | None = Field(
        None, description="The lowest total score a paper may get."
    )
    max_probability: float = Field(
        1,
        ge=0.01,
        le=1,
        description="The cap on any pair's probability. Below 1, the assignment is randomised.",
    )
    spread: float = Field(
        0,
        ge=0,
        le=0.5,
        description="Above 0, the assignment is randomised so that more pairs have a chance.",
    )
    seed: Seed | None = Field(None, description="By default a random draw uses a secret seed.")
    gap: float = Field(
        0.001, ge=0, le=1, description="A large search stops within this relative gap of its bound."
    )
    time_limit: float = Field(600, gt=0, le=86_400, description="Seconds that a search may take.")

    area_chairs_per_paper: Count = Field(1, description="Applies if there are area chairs.")
    area_chair_min_load: Count = 0
    area_chair_max_load: Count | None = None
    senior_area_chair_max_load: Annotated[Count, Field(ge=1)] | None = Field(
        None,
        description="The most area chairs per senior. By default the average, rounded up, plus 1.",
    )
    alternates: int = Field(5, ge=0, le=100, description="Backup reviewers listed per paper.")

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
                raise ValueError(f"`{lower}` ({least}) is above `{upper}` ({most})")
        aims = {
            "`max_probability`" if self.max_probability < 1 else "`spread`": self.is_drawn,
            f"`objective` {self.objective}": self.objective != "total",
            "`min_paper_score`": self.min_paper_score is not None,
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
        """Refuses a price on a rule that is off. Call it once all layers of settings are merged."""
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
            message = f"gives a price to `{name}`, which is not set: set `matching.{setting}` too"
            report.fault(Place(), "matching.soft", message)
        report.raise_faults()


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


Headings = Annotated[list[Id], BeforeValidator(between_commas), Field(max_length=100)]


class CheckSettings(Section):
    model_config = example(max_pages=9, required_sections=["Limitations"])

    max_pages: Annotated[Count, Field(ge=1)] | None = Field(
        None, description="The most pages of main text."
    )
    anonymous: bool = Field(True, description="Whether submissions must not name their authors.")
    required_sections: Headings = Field([], description="Headings that every paper must have.")
    exempt_sections: Headings = Field(
        [
            *("References", "Bibliography", "Acknowledgements", "Ethics", "Reproducibility"),
            *("Limitations", "Impact", "Appendix", "Supplementary material", "Checklist"),
            *("Use of LLMs", "Author contributions", "Funding", "Competing interests"),
            *("Data availability", "Code availability"),
        ],
        description="The headings at which the main text ends.",
    )
    max_submissions_per_author: Annotated[Count, Field(ge=1)] | None = None
    template_paper: Id | None = Field(
        None,
        description="A paper whose layout is right. By default the commonest layout is taken.",
    )
    other_conferences: bool = Field(
        False, description="Also look for duplicates in the organisation's other conferences."
    )


class Settings(Section):
    checks: CheckSettings = CheckSettings()
    conflicts: ConflictSettings = ConflictSettings()
    scoring: ScoringSettings = ScoringSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    elicitation: ElicitationSettings = ElicitationSettings()
    matching: MatchingSettings = MatchingSettings()
    decisions: DecisionSettings = DecisionSettings()
    recruiting: RecruitingSettings = RecruitingSettings()
    meeting: MeetingSettings = MeetingSettings()
    dates: DateSettings = DateSettings()
    letters: LetterSettings = LetterSettings()
    export: ExportSettings = ExportSettings()
    statuses: StatusSettings = StatusSettings()
    tables: TableSettings = TableSettings()


def layered(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """Merges two layers of settings. `upper` wins, and replaces a table-valued setting whole."""
    return {name: {**lower.get(name, {}), **upper.get(name, {})} for name in {*lower, *upper}}


def checked(values: Mapping[str, Any], report: ValidationReport, place: Place) -> Settings:
    """Validates settings. If any are invalid, reports a fault for each and returns the defaults."""
    try:
        return Settings.model_validate(values)
    except ValidationError as invalid:
        for field, message in _explanations(invalid):
            report.fault(place, field, message)
        return Settings()


def resolved(stored: Mapping[str, Any], request: Mapping[str, Any]) -> Settings:
    """Returns the settings in force: the request's, laid over the stored settings.

    Raises BadInputError if they are invalid, as two valid layers can still contradict each other.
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
            message = (
                f"there is no such setting; choose from {', '.join(type(parent).model_fields)}"
            )
        yield ".".join(path), message
