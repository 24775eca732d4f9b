"""What every section of a conference's settings has in common."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, model_validator

from peerage.shared.domain.fields import keyword

Seed = Annotated[int, Field(ge=0, lt=2**63)]


def _choices(annotation: Any) -> dict[str, str]:
    """Returns the Literal choices in a type annotation, keyed by their spelling as keywords."""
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
        """Accepts a setting's choices in any case, and with spaces, dashes or underscores."""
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


def between_commas(value: Any) -> Any:
    """Reads a list that was typed as one text, or as its only item."""
    if isinstance(value, int):
        return [value]
    if not isinstance(value, str):
        return value
    return [part.strip() for part in value.split(",") if part.strip()]
