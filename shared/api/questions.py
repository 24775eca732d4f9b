"""The form of a question that a service answers while the caller waits."""

from typing import ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

Reply = TypeVar("Reply", bound=BaseModel)


class Question(BaseModel, Generic[Reply]):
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
