"""A conference's settings. A request's value beats the stored value, which beats the default."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from peerage.shared.api.recruiting import RecruitingSettings
from peerage.shared.api.sections import Section
from peerage.shared.api.settings.calendar import DateSettings, LetterSettings, MeetingSettings
from peerage.shared.api.settings.checks import CheckSettings
from peerage.shared.api.settings.decisions import DecisionSettings, ExportSettings
from peerage.shared.api.settings.inputs import ConflictSettings, StatusSettings, TableSettings
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.api.settings.scoring import (
    ElicitationSettings,
    EvaluationSettings,
    ScoringSettings,
)
from peerage.shared.errors import Place, ValidationReport, explain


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
