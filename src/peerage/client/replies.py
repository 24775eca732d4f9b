"""Parsing replies leniently, since a newer server may send fields and values that are new.

The models also validate requests, so they are strict. In a reply, an unknown field is dropped,
and a value that the model would refuse, such as a new status, is kept as it came.
"""

from contextlib import suppress
from functools import cache
from inspect import isclass
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError

from peerage.shared.errors import PeerageError

Model = TypeVar("Model", bound=BaseModel)


def read(model: type[Model], reply: Any) -> Model:
    """Converts a reply to its model, tolerating fields and values that the model does not know."""
    with suppress(ValidationError):
        return model.model_validate(reply, extra="ignore")
    fields = model.model_fields
    required = [name for name, field in fields.items() if field.is_required()]
    if not isinstance(reply, dict) or any(name not in reply for name in required):
        raise PeerageError(f"The server's reply is not a {model.__name__}; is it a peerage server?")
    values: dict[str, Any] = {
        name: _read_value(field.annotation, reply[name])
        for name, field in fields.items()
        if name in reply
    }
    return model.model_construct(**values)


def _read_value(annotation: Any, value: Any) -> Any:
    """Converts as much of a value as its annotation fits."""
    with suppress(ValidationError):
        return _adapter(annotation).validate_python(value, extra="ignore")
    for option in _union_members(annotation):
        if isinstance(value, dict) and isclass(option) and issubclass(option, BaseModel):
            return read(option, value)
        if isinstance(value, dict) and get_origin(option) is dict:
            return {key: _read_value(get_args(option)[1], item) for key, item in value.items()}
        if isinstance(value, list) and get_origin(option) is list:
            return [_read_value(get_args(option)[0], item) for item in value]
    return value


def _union_members(annotation: Any) -> list[Any]:
    """Returns the members of a union, or else the one type."""
    if get_origin(annotation) is Annotated:
        return _union_members(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [option for member in get_args(annotation) for option in _union_members(member)]
    return [annotation]


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)
