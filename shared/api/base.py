"""Building blocks of the API's models: field types, OpenAPI helpers, and the base of queries."""

from typing import Annotated, Any, ClassVar, Generic, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from peerage.shared.domain.fields import Id

InputsDigest = Annotated[
    str, Field(description="The SHA-256 of inputs.json, which lists what the run read.")
]
IF_CURRENT = "A run's id. The request is refused with 409 unless that run is the current one."
IfCurrent = Annotated[Id | None, Field(description=IF_CURRENT)]


def example(**values: Any) -> ConfigDict:
    """Returns a model's configuration, with the example that OpenAPI shows."""
    return ConfigDict(json_schema_extra={"examples": [values]})


def read_only() -> Any:
    """Declares a field that only the server sets, so that a reply can be posted back as it is."""
    description = "Set by the server. A request may include it, but it is not saved."
    return Field(None, exclude=True, description=description, json_schema_extra={"readOnly": True})


class _Checked(list[Any]):
    """A long list whose items have all been validated."""


def _in_parts(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Validates a long list in parts, and stops at the first part that has a fault."""
    if isinstance(given, _Checked):
        return given
    if not isinstance(given, list) or len(given) <= _PART:
        return validate(given)
    checked = _Checked()
    for start in range(0, len(given), _PART):
        try:
            checked += validate(given[start : start + _PART])
        except ValidationError:
            validate([*checked, *given[start : start + _PART]])  # For the faults' true indexes.
            raise
    return checked


_PART = 1000
IN_PARTS = WrapValidator(_in_parts)


class Histogram(BaseModel):
    edges: list[float] = Field(examples=[[0, 0.5, 1]])
    counts: list[int] = Field(examples=[[12, 30]])


Reply = TypeVar("Reply", bound=BaseModel)


class ServiceQuery(BaseModel, Generic[Reply]):
    """A request that a service answers while the caller waits. `Reply` is the answer's model."""

    model_config = ConfigDict(extra="forbid")

    service: ClassVar[str]

    @classmethod
    def answer_type(cls) -> type[Reply]:
        """Returns the model of the reply, which a subclass names as its type argument."""
        reply_type: type[Reply] = next(
            arguments[0]
            for base in cls.__mro__
            if (arguments := getattr(base, "__pydantic_generic_metadata__", {}).get("args"))
        )
        return reply_type
