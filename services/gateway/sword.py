"""SWORD deposit: version 2.0, which also takes the headers of 1.3. The password is an API key."""

import base64
import hashlib
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.message import Message
from pathlib import PurePosixPath
from typing import Any, Literal
from urllib.parse import unquote

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from peerage.services.gateway import downloads, failures, job_views, templating
from peerage.services.gateway.access import CallerDep, GuardedRoute, ScopeDep, reachable
from peerage.services.gateway.changes import ChangeDep
from peerage.services.gateway.paths import PathId, base_url
from peerage.services.gateway.receiving import receive
from peerage.shared.api.fields import storable
from peerage.shared.errors import BadInputError, NotFoundError
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.keys import Caller
from peerage.shared.service import Backend, BackendDep

Collection = Literal["papers", "reviewers", "bids"]

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ENTRY = "application/atom+xml;type=entry"
_PACKAGINGS = (
    "http://purl.org/net/sword/package/Binary",
    "http://purl.org/net/sword/package/SimpleZip",
)
_ERRORS = {
    405: "MethodNotAllowed",
    412: "ErrorChecksumMismatch",
    413: "MaxUploadSizeExceeded",
    415: "ErrorContent",
}


class _MediationError(Exception):
    pass


class _SwordRoute(GuardedRoute):
    async def secret(self, request: Request) -> str | None:
        scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
        with suppress(ValueError):
            if scheme.lower() == "basic":
                user, _, password = base64.b64decode(encoded).decode().partition(":")
                return password or user
        return await super().secret(request)

    def challenge(self, tried: bool) -> HTTPException:
        return HTTPException(
            401, "Give an API key as the password.", {"WWW-Authenticate": 'Basic realm="peerage"'}
        )

    def refuse(self, request: Request, error: Exception) -> Response:
        problem = failures.problem_of(error)
        status = 400 if problem.status == 422 else problem.status
        name, summary = _ERRORS.get(status, "ErrorBadRequest"), problem.detail
        if isinstance(error, _MediationError):
            status = 412
            name = "MediationNotAllowed"
            summary = "Deposits on behalf of others are not taken."
        elif status == 500:
            raise error
        response = _document(
            request, "error", "application/xml", status, name=name, summary=summary
        )
        response.headers.update(getattr(error, "headers", None) or {})
        return response


router = APIRouter(prefix="/sword", route_class=_SwordRoute, include_in_schema=False)


@router.get("/servicedocument")
def describe_service(request: Request, caller: CallerDep, backend: BackendDep) -> Response:
    with backend.database.read() as tx:
        found = tx.execute(reachable(caller)).all()
    kilobytes = backend.config.max_upload_bytes // 1024
    return _document(
        request,
        "service",
        "application/atomsvc+xml",
        conferences=found,
        kilobytes=kilobytes,
        packagings=_PACKAGINGS,
    )


@router.post("/{conference}/collections/{collection}")
async def deposit(collection: Collection, scope: ScopeDep, change: ChangeDep) -> Response:
    """A PDF, named by its Slug or its file name; a table or a platform's export; or a zip."""
    request, checksum = change.request, hashlib.md5(usedforsecurity=False)
    options = _options(request, collection)
    digest = await receive(request, change.blobs, checksum.update)
    right = checksum.hexdigest(), base64.b64encode(checksum.digest()).decode().lower()
    if request.headers.get("content-md5", right[0]).strip().lower() not in right:
        raise HTTPException(412, "Content-MD5 is not that of what was received.")

    def submit() -> str:
        with change.write() as tx:
            return change.submit(tx, scope, Order(Kind.IMPORT, {"upload": digest, **options})).id

    job = await run_in_threadpool(submit)
    response = await run_in_threadpool(get_receipt, job, request, change.caller, change.backend)
    response.status_code = 200 if options["dry_run"] else 201
    response.headers["Location"] = f"{base_url(request)}/sword/deposits/{job}"
    return response


@router.api_route("/deposits/{job}", methods=["GET", "POST"])
def get_receipt(job: PathId, request: Request, caller: CallerDep, backend: BackendDep) -> Response:
    """An empty POST completes a deposit, which ours always are already."""
    if request.path_params.get("job") and request.headers.get("content-length", "0") != "0":
        raise HTTPException(405, "A deposit cannot be added to; make another.")
    return _document(request, "receipt", _ENTRY, **_deposit(job, caller, backend))


@router.get("/deposits/{job}/statement")
def get_statement(
    job: PathId, request: Request, caller: CallerDep, backend: BackendDep
) -> Response:
    return _document(
        request, "statement", "application/atom+xml;type=feed", **_deposit(job, caller, backend)
    )


@router.get("/deposits/{job}/file")
def get_deposited_file(job: PathId, caller: CallerDep, backend: BackendDep) -> Response:
    digest = _deposit(job, caller, backend)["given"]["upload"]
    blobs = backend.blobs(caller.organisation)
    if not blobs.exists(digest):
        raise NotFoundError("The file is no longer kept.")
    return downloads.attachment("deposit", downloads.blob(digest, backend.database, blobs))


@router.api_route("/deposits/{rest:path}", methods=["PUT", "DELETE"])
def refuse_change() -> None:
    raise HTTPException(405, "A deposit cannot be changed; make another.")


def _options(request: Request, collection: Collection) -> dict[str, Any]:
    def header(name: str) -> str:
        return request.headers.get(name) or request.headers.get(f"x-{name}", "")

    if header("on-behalf-of"):
        raise _MediationError
    kind, described = header("content-type").partition(";")[0].strip().lower(), Message()
    wrapped = kind.startswith(("multipart/", "application/atom"))
    if wrapped or header("packaging") not in ("", *_PACKAGINGS):
        raise HTTPException(415, "Deposit the file itself, with the packaging Binary or SimpleZip.")
    disposition = header("content-disposition")
    described["Content-Disposition"] = (
        disposition if ";" in disposition else f"attachment; {disposition}"
    )
    file = PurePosixPath(storable(unquote(described.get_filename(""))).replace("\\", "/"))
    options = {"dry_run": header("no-op").lower() == "true", "title": file.name or collection}
    if kind == "application/pdf" or file.suffix.lower() == ".pdf":
        owner = storable(unquote(header("slug"))) or (file.stem if collection == "papers" else "")
        if collection == "bids" or not owner:
            raise BadInputError(
                "A PDF goes to papers or to reviewers, with the id of its owner as Slug."
            )
        return options | {collection.removesuffix("s"): owner}
    if kind == "application/zip" or file.suffix.lower() == ".zip":
        return options
    # A platform's file may say by its name which role it is about.
    tells_role = re.search("meta|user", file.name, re.IGNORECASE)
    return options | {"name": file.name if tells_role else f"{collection}.csv"}


def _deposit(job: str, caller: Caller, backend: Backend) -> dict[str, Any]:
    with backend.database.read() as tx:
        row = job_views.find(tx, caller, job)
        if row.kind != Kind.IMPORT:
            raise NotFoundError(f"There is no deposit {job!r}.")
        return {"job": job_views.view(tx, row), "given": row.request}


def _document(
    request: Request, document: str, media_type: str, status: int = 200, **values: Any
) -> Response:
    values |= {"base": base_url(request), "headers": request.headers, "moment": datetime.now(UTC)}
    text = templating.render("sword.xml", document=document, **values)
    return Response(_NOT_XML.sub("", text), status, media_type=media_type)
