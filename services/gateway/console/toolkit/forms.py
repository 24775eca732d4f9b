"""Reading a posted form: its CSRF token is checked, and a form sent twice is carried out once."""

import json
import secrets
import time
from collections.abc import AsyncIterator, Iterable
from functools import partial
from typing import Annotated

from fastapi import Depends, Request, Response
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from peerage.services.gateway.actions import receipts
from peerage.services.gateway.console.toolkit.rendering import csrf_token
from peerage.shared.domain.fields import storable
from peerage.shared.errors import NotCurrentError
from peerage.shared.identity import keys
from peerage.shared.runtime.service import BackendDep

_MOST_FILES = 50_000
_SECONDS_TO_WAIT = 10  # for an earlier submission of the same form to finish


class AlreadyDone(Exception):  # noqa: N818 (It is no error.)
    """The form was submitted before, and `location` is the page that it led to."""

    def __init__(self, location: str) -> None:
        self.location = location


def field(form: FormData, name: str) -> str:
    """Returns a form's field as text that can be stored. It is empty if the field is missing."""
    return storable(str(form.get(name, ""))).replace("\r\n", "\n")


def files(form: FormData) -> list[tuple[str, Iterable[bytes]]]:
    """Returns the name and the content of each file that was chosen in the field `files`."""
    return [
        (storable(part.filename), iter(partial(part.file.read, 2**20), b""))
        for part in form.getlist("files")
        if isinstance(part, UploadFile) and part.filename
    ]


async def _form(request: Request) -> AsyncIterator[FormData]:
    """Yields the posted form, having checked its CSRF token if the sender is logged in."""
    if request.method == "GET":
        yield FormData()
        return
    async with request.form(max_files=_MOST_FILES) as form:
        sent = str(form.get("token", "")).encode(errors="replace")
        if request.state.account and not secrets.compare_digest(sent, csrf_token(request).encode()):
            raise HTTPException(403, "This form is out of date. Reload the page, and try again.")
        yield form


FormDep = Annotated[FormData, Depends(_form)]


def _open_receipt(request: Request, form: FormDep, backend: BackendDep) -> str | None:
    """Returns the id of a form's receipt, or raises AlreadyDone if the form is a repeat.

    A repeat has the same content. The field `once` differs each time that the page is rendered.
    """
    if "once" not in form:
        return None
    content = [
        [name, [value.filename, value.size] if isinstance(value, UploadFile) else value]
        for name, value in form.multi_items()
    ]
    receipt = keys.digest(json.dumps([request.scope["path"], content]))[:24]
    deadline = time.monotonic() + _SECONDS_TO_WAIT
    while earlier := receipts.claim(backend.database, request.state.account.id, receipt):
        if earlier.location:
            raise AlreadyDone(earlier.location)
        if time.monotonic() > deadline:
            raise NotCurrentError(
                "This form was sent before. Reload the page to see whether it took effect."
            )
        time.sleep(0.1)
    request.state.receipt = receipt
    return receipt


ReceiptDep = Annotated[str | None, Depends(_open_receipt)]


def close_receipt(request: Request, response: Response) -> None:
    """Records where a form led. A server error leaves the outcome unknown and unrecorded."""
    database, state = request.app.state.backend.database, request.state
    if response.status_code >= 500:
        return
    location = response.headers.get("location") or getattr(state, "repeat_at", None)
    if location is None:
        receipts.release(database, state.receipt)
    else:
        conference, notice = request.path_params.get("conference"), getattr(state, "notice", None)
        receipts.settle(database, state.receipt, conference, location, notice)
