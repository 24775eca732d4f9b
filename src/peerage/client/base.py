"""What all the client's methods share: making a request, and reading its reply as a model."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from peerage.client.pending import Pending, Result
from peerage.client.replies import Model, read
from peerage.client.session import Session
from peerage.shared.api.resources import Job


class BaseClient:
    session: Session

    def _start(self, result: type[Result], url: str, **options: Any) -> Pending[Result]:
        return Pending(self.session, self._post(Job, url, **options), result)

    def _get(self, model: type[Model], url: str, **params: str | int) -> Model:
        return read(model, self.session.call("GET", url, params=params))

    def _post(self, model: type[Model], url: str, **options: Any) -> Model:
        return read(model, self.session.call("POST", url, **options))

    def _list(self, model: type[Model], url: str, **filters: str) -> Iterator[Model]:
        return (read(model, item) for item in self.session.items(url, **filters))


def without_none(**params: str | list[str] | None) -> dict[str, Any]:
    return {name: value for name, value in params.items() if value is not None}


def given_fields(record: BaseModel | Mapping[str, Any]) -> Mapping[str, Any]:
    """Returns the fields of a record that were set, as the body of a request has them."""
    if not isinstance(record, BaseModel):
        return record
    # A dump omits read-only fields, but the server needs these to recognise a posted-back record.
    reply_fields = record.model_fields_set & {"key", "pages"}
    return record.model_dump(exclude_unset=True) | {
        name: getattr(record, name) for name in reply_fields
    }
