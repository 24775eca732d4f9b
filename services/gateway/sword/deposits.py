"""Reading a deposit's headers, each of which may have the `X-` prefix of SWORD 1.3."""

import re
from collections.abc import Callable
from email.message import Message
from functools import partial
from pathlib import PurePosixPath
from typing import Any, Literal
from urllib.parse import unquote

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from peerage.shared.domain.fields import storable
from peerage.shared.errors import BadInputError
from peerage.shared.runtime.jobs.requests import (
    ArchiveImport,
    FileImport,
    FolderImport,
    ImportRequest,
    PaperPdfImport,
)

Collection = Literal["papers", "reviewers", "bids"]

PACKAGINGS = (
    "http://purl.org/net/sword/package/Binary",
    "http://purl.org/net/sword/package/SimpleZip",
)


class MediationError(Exception):
    """A deposit was made on behalf of somebody else."""


def read_headers(headers: Headers, collection: Collection) -> Callable[..., ImportRequest]:
    """Returns the import that the deposit asks for, as a function of its `upload`."""

    def header(name: str) -> str:
        return headers.get(name) or headers.get(f"x-{name}", "")

    if header("on-behalf-of"):
        raise MediationError
    media_type = header("content-type").partition(";")[0].strip().lower()
    is_wrapped = media_type.startswith(("multipart/", "application/atom"))
    if is_wrapped or header("packaging") not in ("", *PACKAGINGS):
        raise HTTPException(415, "Deposit the file itself, with the packaging Binary or SimpleZip.")

    file = _file_name(header("content-disposition"))
    options: dict[str, Any] = {
        "dry_run": header("no-op").lower() == "true",
        "title": file.name or collection,
    }
    if media_type == "application/pdf" or file.suffix.lower() == ".pdf":
        owner = storable(unquote(header("slug")))
        if collection == "papers" and (paper := owner or file.stem):
            return partial(PaperPdfImport, paper=paper, **options)
        if collection == "reviewers" and owner:
            return partial(ArchiveImport, reviewer=owner, **options)
        raise BadInputError("Deposit a PDF to papers or reviewers, with their id as the Slug.")
    if media_type == "application/zip" or file.suffix.lower() == ".zip":
        return partial(FolderImport, **options)
    # The name of a platform's export can be the only sign of the role that it lists, so keep it.
    tells_role = re.search("meta|user", file.name, re.IGNORECASE)
    return partial(FileImport, name=file.name if tells_role else f"{collection}.csv", **options)


def _file_name(disposition: str) -> PurePosixPath:
    """Returns the file name in a Content-Disposition header, which may lack its type."""
    message = Message()
    message["Content-Disposition"] = (
        disposition if ";" in disposition else f"attachment; {disposition}"
    )
    return PurePosixPath(storable(unquote(message.get_filename(""))).replace("\\", "/"))
