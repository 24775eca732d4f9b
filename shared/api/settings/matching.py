"""The settings for assigning reviewers and area chairs to papers."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from peerage.shared.api.base import example
from peerage.shared.api.extensions import Objective
from peerage.shared.api.sections import Section, Seed
from peerage.shared.domain import scales
from peerage.shared.domain.fields import Count, Id, Number
from peerage.shared.errors import Place, ValidationReport, shown

Weight = Annotated[Number, Field(ge=0)]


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
